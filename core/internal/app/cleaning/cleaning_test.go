package cleaning

import (
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
)

func TestBuiltInRulesSpareWhatAPersonWrote(t *testing.T) {
	const head = "---\nname: acme-1\ndescription: acme-1 is a product\n---\n"
	const written, typed = "- Run `DB_PW=Wren4-basalt-Fig make`.\n", "- Try `DB_PW=Sample9-value-Here make` on acme-2.\n"
	rev := domain.Revision{Files: map[string][]byte{domain.SkillFile: []byte(head + written + typed)}, Provenance: domain.Provenance{Written: head + written}}
	own := redact.Only(regexp.MustCompile(`acme-\d`))
	edit, changes := SkillEdit("acme-1", []domain.Revision{rev}, own, own.WithRules())
	got := edit.Revision(rev)
	const want = "---\nname: acme-1\ndescription: REDACTED is a product\n---\n- Run `DB_PW=REDACTED make`.\n- Try `DB_PW=Sample9-value-Here make` on REDACTED.\n"
	if text := string(got.Files[domain.SkillFile]); !changes || text != want {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
	if _, changes := SkillEdit("acme-1", []domain.Revision{got}, own, own.WithRules()); changes {
		t.Error("a second cleaning changes it again")
	}
}

func TestMemberHasASayOnlyOverWhatCameFromTheirSession(t *testing.T) {
	lesson := domain.Lesson{Text: "Run make with ACME-12345678.", Evidence: []domain.Evidence{{Agent: "codex", Trajectory: "cited"}}}
	const typed = "Never run make in production, or with ACME-12345678."
	rev := domain.Revision{Provenance: domain.Provenance{Lessons: []domain.Lesson{lesson}}}
	if _, _, bears := (Withdrawn{"codex/other": {"ACME-12345678"}}).Redactors([]domain.Revision{rev}); bears {
		t.Error("a session that the skill does not cite bears on it")
	}
	everywhere, distilled, _ := Withdrawn{"codex/cited": {"ACME-12345678", "make", "production"}}.Redactors([]domain.Revision{rev})
	got := []string{distilled.InSkill(lesson.Text), everywhere.InSkill(typed)}
	if want := []string{"Run REDACTED with REDACTED.", "Never run make in production, or with REDACTED."}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRemovedFrom(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"use Project Falcon now", "use [REDACTED] now", []string{"Project Falcon"}},
		{"a=one b=two", "a=[REDACTED] b=[REDACTED]", []string{"one", "two"}},
		{"a=[REDACTED] b=two", "a=[REDACTED] b=[REDACTED]", []string{"two"}},
		{"a=one", "now a=[REDACTED]", []string{"one"}},
		{"", "a=[REDACTED]", nil},
		{"a=one", "a=two", nil},
	} {
		if got := removedFrom([]domain.Event{{ID: "1", Text: c.before}}, []domain.Event{{ID: "1", Text: c.after}}, false); !slices.Equal(got, c.want) {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestLargeShare(t *testing.T) {
	for _, c := range []struct {
		matched, words int
		large          bool
	}{{0, 0, false}, {24, 100, false}, {25, 100, true}, {999, 10000, false}, {1000, 100000, true}, {1000, 100001, false}} {
		if got := (&tally{words: c.words, matched: []int{c.matched}}).isLarge(0); got != c.large {
			t.Errorf("%d of %d words: got %v", c.matched, c.words, got)
		}
	}
	for pattern, want := range map[string]int{`e`: 2, `.+`: 4, `x*`: 0, `o t`: 2, `\d`: 1} {
		if got := touched(regexp.MustCompile(pattern), "one two three 44"); got != want {
			t.Errorf("%s touches %d words, want %d", pattern, got, want)
		}
	}
}
