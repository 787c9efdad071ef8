package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// Recurring returns the causes that several roots met, with those of the lessons that answer each.
// A failure prints many causes, and counts for one: a lesson's, or else the commonest and clearest.
func (m *Miner) Recurring(lessons []domain.Lesson) []domain.Recurring {
	var found []domain.Recurring
	for _, e := range m.distinctErrors(map[*observe.Call]bool{}, func(cause string) (int, bool) {
		if len(answers(lessons, cause, m.episodes[cause])) > 0 {
			return 1, true
		}
		return 0, m.isObstacle(cause, m.episodes[cause])
	}) {
		last := latest(failuresOf(e.episodes)).Call
		found = append(found, domain.Recurring{
			Cause: e.cause, Sessions: rootsOf(e.episodes), Seconds: int(m.cost(e.cause, e.episodes).Seconds()),
			Latest: failureAt(last), Command: last.Script, Time: last.Time, Lessons: answers(lessons, e.cause, e.episodes),
		})
	}
	return found
}

// distinctError is a cause with the episodes that count for it and for no other.
type distinctError struct {
	cause    string
	episodes []episode
}

// distinctErrors gives each failure that is not yet counted to one of its wanted causes: that of the highest
// priority, or else the commonest and clearest. It returns the causes that are left with several roots.
func (m *Miner) distinctErrors(counted map[*observe.Call]bool, want func(cause string) (priority int, wanted bool)) []distinctError {
	type rank struct{ priority, roots, clarity int }
	ranks := map[string]rank{}
	for cause, episodes := range m.episodes {
		if priority, wanted := want(cause); wanted {
			ranks[cause] = rank{priority, rootsOf(episodes), clarityOf(cause)}
		}
	}
	var found []distinctError
	for _, cause := range slices.SortedFunc(maps.Keys(ranks), func(a, b string) int {
		x, y := ranks[a], ranks[b]
		return cmp.Or(cmp.Compare(y.priority, x.priority), cmp.Compare(y.roots, x.roots), cmp.Compare(y.clarity, x.clarity), cmp.Compare(a, b))
	}) {
		episodes := slices.DeleteFunc(slices.Clone(m.episodes[cause]), func(e episode) bool { return counted[e.failed.Call] })
		if rootsOf(episodes) < threshold.Sessions {
			continue
		}
		for _, e := range episodes {
			counted[e.failed.Call] = true
		}
		found = append(found, distinctError{cause, episodes})
	}
	return found
}

// isObstacle reports whether a cause that no lesson vouches for is more than
// a line that failures happen to print, or the ordinary work of editing.
func (m *Miner) isObstacle(cause string, episodes []episode) bool {
	return isTelling(cause) && !isEditLoop(episodes) && m.meansFailure(cause, len(episodes), observe.EndOfTime)
}

// isTelling reports whether a cause reads as an error, and says what went wrong.
func isTelling(cause string) bool {
	return observe.HasErrorWord(cause) && observe.Telling(cause) >= threshold.FixTelling
}

// isEditLoop reports whether it was mostly edits that got agents past an error.
func isEditLoop(episodes []episode) bool {
	passed, mended := 0, 0
	for _, e := range episodes {
		if e.later != nil && !e.survived {
			if passed++; e.edited {
				mended++
			}
		}
	}
	return mended > 0 && threshold.Reaches(mended, passed, threshold.EditLoop)
}

func rootsOf(episodes []episode) int {
	roots := map[string]bool{}
	for _, e := range episodes {
		roots[e.failed.Call.Session.Root] = true
	}
	return len(roots)
}

func failureAt(c *observe.Call) domain.Evidence {
	return domain.Evidence{Role: domain.Failure, Agent: c.Session.Agent, Trajectory: c.Session.ID, Event: c.Event}
}

// answers returns the IDs of the lessons that quote the cause, or that rest on its failures and quote more or less of it.
func answers(lessons []domain.Lesson, cause string, episodes []episode) (ids []string) {
	for _, l := range lessons {
		cites := func(e episode) bool { return slices.Contains(l.Evidence, failureAt(e.failed.Call)) }
		overlaps := l.Cause != "" && (strings.Contains(cause, l.Cause) || strings.Contains(l.Cause, cause))
		if l.Cause == cause || (l.Kind == domain.Pitfall && overlaps && slices.ContainsFunc(episodes, cites)) {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

// cost sums the time from each failure to its cure. A run of failures with one cure is paid for once.
func (m *Miner) cost(cause string, episodes []episode) (total time.Duration) {
	spentUpTo := map[*observe.Session]int{}
	for _, e := range episodes {
		c := e.failed.Call
		if c.Index < spentUpTo[c.Session] {
			continue
		}
		if cure := m.cure(cause, e); cure != nil {
			total += elapsed(c.Session.Calls, c.Index, cure.Index)
			spentUpTo[c.Session] = cure.Index
		}
	}
	return total
}

// cure returns the call that got past the cause, or nil.
func (m *Miner) cure(cause string, e episode) *observe.Call {
	for followed := true; followed; e, followed = m.episodeOf(cause, e.later.Call) {
		if e.later != nil && !e.survived {
			return e.later.Call
		}
		if i := slices.IndexFunc(e.tried, func(t trial) bool { return t.cured }); i >= 0 {
			return e.tried[i].step.Call
		}
		if e.later == nil {
			break
		}
	}
	return nil
}
