package recipe

import (
	"path"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// changeRecord matches a changelog, or a folder with a file for each change.
var changeRecord = lazy.MustCompile(`(?i)^(?:docs?/)?(?:(?:changelog|changes|history|news|release[-_]?notes)(?:\.\w+)?$|(?:\.changeset|changelog\.d|changes|newsfragments)/)`)

// A project's changelog is written with each change, or for each release.
const (
	withChange = "with each change that users would notice."
	atRelease  = "alone in an ordinary change: it is written at release time, from what was merged since the last tag."
)

// changelog finds the file in which changes are recorded, and when that is done.
func changelog(p *observe.Project) []domain.Finding {
	changing, records := observe.Roots{}, observe.Tally{}
	var beside, releasing []observe.Moment
	for _, s := range p.Sessions {
		// Once a skill says when, neither doing it nor leaving it is evidence.
		if n := len(s.Edits); n == 0 || s.Edits[n-1].WasTold(withChange) || s.Edits[n-1].WasTold(atRelease) {
			continue
		}
		changesCode := slices.ContainsFunc(s.Edits, func(e observe.Edit) bool { return path.Ext(e.Path) != ".md" && !path.IsAbs(e.Path) })
		releases := sync.OnceValue(func() bool { return looksAtTags(s) || setsVersion(s) })
		if changesCode {
			changing[s.Family()] = true
		}
		for _, e := range s.Edits {
			record := changeRecord.FindString(e.Path)
			if record == "" {
				continue
			}
			if records.Add(record, e.Moment); releases() {
				releasing = append(releasing, e.Moment)
			} else if changesCode {
				beside = append(beside, e.Moment)
			}
		}
	}
	record, roots := records.Top()
	found, text := custom{subject: "git commit", way: record, moments: beside}, "Add an entry to "+skillmd.Code(record)+" "+withChange
	switch n := observe.CountRoots(beside); {
	case n >= threshold.CustomSessions && threshold.Reaches(n, len(changing), threshold.ChangelogKept):
	case threshold.Reaches(observe.CountRoots(releasing), roots, threshold.ChangelogAtRelease) &&
		len(changing)-observe.CountRoots(releasing) >= threshold.Sessions && !threshold.Reaches(n, len(changing), threshold.ChangelogStray):
		found.moments, text = releasing, "Leave "+skillmd.Code(record)+" "+atRelease
	default:
		found.guard = guard.NotTheUsual
	}
	found.support = p.Support(found.moments)
	return found.finding(text, "changelog", text)
}

var sinceTag = lazy.MustCompile(`\bgit (?:tag|describe|log [^|;&]*\d\.\d+\.\.)`)

func looksAtTags(s *observe.Session) bool {
	return slices.ContainsFunc(s.Calls, func(c *observe.Call) bool { return sinceTag.MatchString(c.Script) })
}

// setsVersion reports whether a session gave the project a new version, outside its documents.
func setsVersion(s *observe.Session) bool {
	return slices.ContainsFunc(versionEdits(s), func(i int) bool { return path.Ext(s.Edits[i].Path) != ".md" })
}

// versionEdits returns the indexes of a session's edits that add a line with a new version.
func versionEdits(s *observe.Session) []int {
	return observe.Recall(s, codec.ListOf(codec.Int[int]), func() (found []int) {
		events := s.Events()
		for i, e := range s.Edits {
			if slices.ContainsFunc(observe.Added(events[e.Position()].Diff), newVersion.MatchString) {
				found = append(found, i)
			}
		}
		return found
	}, "version edits")
}
