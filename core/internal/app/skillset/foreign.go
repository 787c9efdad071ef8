package skillset

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// ImportRisks says why what differs from the live version needs approval.
func ImportRisks(rev, live domain.Revision) (reasons []string) {
	for _, path := range slices.Sorted(maps.Keys(rev.Files)) {
		if was, ok := live.Files[path]; !ok || !bytes.Equal(was, rev.Files[path]) {
			reasons = append(reasons, Details(verify.Foreign(path, string(rev.Files[path])), verify.Review)...)
		}
	}
	for _, l := range rev.Imported.Lessons {
		if !bytes.Contains(rev.Files[domain.SkillFile], []byte(l.Text)) {
			continue
		}
		for _, f := range Risks(l, live.Lessons) {
			if !slices.ContainsFunc(reasons, func(reason string) bool { return strings.HasSuffix(reason, f.Detail) }) {
				reasons = append(reasons, f.Detail)
			}
		}
	}
	return reasons
}

// ImportedRevision returns a skill as it arrived, without the lessons that are not allowed and their lines.
func ImportedRevision(origin *domain.Imported, allowed func(domain.Lesson) bool) domain.Revision {
	rev := domain.Revision{Files: map[string][]byte{}, Provenance: domain.Provenance{Topic: domain.OwnTopic, Imported: origin}}
	for path, text := range origin.Files {
		rev.Files[path] = []byte(text)
	}
	for _, l := range origin.Lessons {
		if allowed(l) {
			rev.Lessons = append(rev.Lessons, l)
		} else {
			rev.Files = WithoutLine(rev.Files, l)
		}
	}
	return rev
}

// IsImported reports whether a whole version is from another library. A mined skill that only took a change from there is not.
func (v Version) IsImported() bool { return v.Imported != nil && v.Topic == domain.OwnTopic }

// ImportWaits reports whether the version in review came from an import. It must not be dropped, since no pass could write it again.
func (s Skill) ImportWaits() bool {
	waiting, live := s[domain.Review], s[domain.Main]
	if waiting.Imported == nil || waiting.IsImported() || live.Commit == "" {
		return waiting.IsImported()
	}
	return live.Imported == nil || !maps.Equal(waiting.Imported.Files, live.Imported.Files)
}

// FromHub reports whether a skill is live in a version of the team's hub.
func (s Skill) FromHub() bool { return s[domain.Main].Upstream != nil }
