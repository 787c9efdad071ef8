package erasure_test

import (
	"testing"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
)

func TestOnlyErasedLinesLeaveAMembersText(t *testing.T) {
	rule := domain.Lesson{ID: domain.RememberedID("Use uv"), Text: "Use uv"}
	mined := domain.Lesson{ID: "test", Text: "Run `make test`"}
	s := erasure.New(erasure.Project{
		Revisions:   []domain.Revision{{Provenance: domain.Provenance{Lessons: []domain.Lesson{rule, mined}, Upstream: &domain.Upstream{}}}},
		ErasedByHub: []string{erasure.Digest(rule.Text), erasure.Digest(mined.Text)},
		Offered:     []string{erasure.Digest("Run `make test` before a push")},
		Unblock:     func(l domain.Lesson) domain.Lesson { return l },
		Lines:       func(_ domain.Revision, l domain.Lesson) (string, string) { return l.Text, l.Text },
	})
	for line, erased := range map[string]bool{
		"- Use uv":                        true,
		"     7\t- Use uv":                true,
		"     7→- Use uv":                 true,
		`{"text":"# Rules\n- Use uv\n"}`:  true,
		"- Use uv, never pip":             false,
		"- Run `make test`, says Cyd":     true,
		"- Run `make test` before a push": false,
	} {
		if got := s.Text(line) == ""; got != erased {
			t.Errorf("%q erased: got %v, want %v", line, got, erased)
		}
	}
}
