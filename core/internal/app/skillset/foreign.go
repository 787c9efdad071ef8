package skillset

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// FileRisks says why the files and modes that differ from the live version need approval.
// Checked holds the findings of the files that have been checked as they are, and may be nil.
func FileRisks(rev, live domain.Revision, checked map[string]verify.Findings) (reasons []string) {
	for _, path := range slices.Sorted(maps.Keys(rev.Files)) {
		if was, ok := live.Files[path]; ok && bytes.Equal(was, rev.Files[path]) {
			continue
		}
		findings, ok := checked[path]
		if !ok {
			findings = verify.ForeignFile(path, rev.Files[path])
		}
		reasons = append(reasons, Details(findings, verify.Review)...)
	}
	return append(reasons, ExecutableRisks(NewExecutables(rev, live))...)
}

// NewExecutables returns the executable files of a revision that the live version lacks, or has with another content or mode.
func NewExecutables(rev, live domain.Revision) domain.Executables {
	return slices.DeleteFunc(slices.Clone(rev.Executable), func(path string) bool {
		return live.Executable.Has(path) && bytes.Equal(live.Files[path], rev.Files[path])
	})
}

// ExecutableRisks says of each file that it is executable.
func ExecutableRisks(paths domain.Executables) (reasons []string) {
	for _, path := range paths {
		reasons = append(reasons, verify.Cite(path)+" is executable")
	}
	return reasons
}

// ImportRisks is [FileRisks] with the risks of an imported revision's lessons.
func ImportRisks(rev, live domain.Revision, checked map[string]verify.Findings) []string {
	reasons := FileRisks(rev, live, checked)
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
// Only the hash of a binary file is on record. Its content comes from the first of the sources that has it, or else stays the hash.
func ImportedRevision(origin *domain.Imported, allowed func(domain.Lesson) bool, sources ...map[string][]byte) domain.Revision {
	rev := domain.Revision{Files: map[string][]byte{}, Provenance: domain.Provenance{Topic: domain.OwnTopic, Imported: origin, Executable: origin.Executable}}
	for path, text := range origin.Files {
		rev.Files[path] = []byte(text)
		if i := slices.IndexFunc(sources, func(files map[string][]byte) bool { return domain.Recorded(files[path]) == text }); i >= 0 && text != "" {
			rev.Files[path] = sources[i][path]
		}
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

// ImportWaits reports whether the version in review came from an import or from the team's hub. It must not be dropped, since no pass could write it again.
func (s Skill) ImportWaits() bool {
	waiting, live := s[domain.Review], s[domain.Main]
	if waiting.Upstream != nil {
		return live.Upstream == nil || waiting.Upstream.Commit != live.Upstream.Commit || len(NewExecutables(waiting.Revision, live.Revision)) > 0
	}
	if waiting.Imported == nil || waiting.IsImported() || live.Commit == "" {
		return waiting.IsImported()
	}
	return !waiting.Imported.SameVersion(live.Imported)
}

// OfferWaits reports whether the import in review holds lines from a checkout. It gives way to any other version, since
// each pass can find those lines again.
func (s Skill) OfferWaits() bool {
	origin := s[domain.Review].Imported
	return origin != nil && origin.FromCheckout && s.ImportWaits()
}

// ImportBlocks reports whether an import waits that no other version may replace.
func (s Skill) ImportBlocks() bool { return s.ImportWaits() && !s.OfferWaits() }

// FromHub reports whether a skill is live in a version of the team's hub.
func (s Skill) FromHub() bool { return s[domain.Main].Upstream != nil }
