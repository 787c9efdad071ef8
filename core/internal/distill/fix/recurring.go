package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// Repeat is a cause of failure that several roots met.
type Repeat struct {
	Cause string
	// Lessons holds the IDs of the lessons that answer it.
	Lessons  []string
	Failures []Failure
}

// Failure is a failed call, and what came of it.
type Failure struct {
	Call *observe.Call
	// Next is the call that got past the cause or met it again, or nil if there was none.
	Next *observe.Call
	// Cured says that Next, or an attempt after it, got past the cause.
	Cured bool
}

// Recurring returns the causes that several roots met, with those of the lessons that answer each.
// A failure prints many causes, and counts for one: a lesson's, or else the commonest and clearest.
func (m *Miner) Recurring(lessons []domain.Lesson) []Repeat {
	var found []Repeat
	for _, e := range m.distinctErrors(map[*observe.Call]bool{}, func(cause string) (int, bool) {
		if len(answers(lessons, cause, m.episodes[cause])) > 0 {
			return 1, true
		}
		return 0, m.isObstacle(cause, m.episodes[cause])
	}) {
		repeat := Repeat{Cause: e.cause, Lessons: answers(lessons, e.cause, e.episodes)}
		for _, episode := range e.episodes {
			repeat.Failures = append(repeat.Failures, m.outcome(e.cause, episode))
		}
		found = append(found, repeat)
	}
	return found
}

// distinctError is a cause with the episodes that count for it and for no other.
type distinctError struct {
	cause    string
	episodes []*episode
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
		episodes := slices.DeleteFunc(slices.Clone(m.episodes[cause]), func(e *episode) bool { return counted[e.failed.Call] })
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
func (m *Miner) isObstacle(cause string, episodes []*episode) bool {
	return isTelling(cause) && !isEditLoop(episodes) && !isOrdinary(cause, episodes) && m.meansFailure(cause, len(episodes), observe.EndOfTime)
}

// isTelling reports whether a cause reads as an error, and says what went wrong.
func isTelling(cause string) bool {
	return printed.HasErrorWord(cause) && printed.Telling(cause) >= threshold.FixTelling
}

// isEditLoop reports whether it was mostly edits that got agents past an error.
func isEditLoop(episodes []*episode) bool {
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

// isOrdinary reports whether an error that was seldom seen to go away is that of code under way. Either agents mostly
// answered it with an edit, or just two sessions happened on the same words as they tried out their own changes.
func isOrdinary(cause string, episodes []*episode) bool {
	if notInstalled.MatchString(cause) || forbidden.MatchString(cause) {
		return false
	}
	answered, tryingOut := 0, 0
	for _, e := range episodes {
		// What a failing test prints comes and goes by itself, so there only a remedy shows a cure.
		if _, cured := e.next(); cured && !e.edited && (e.hasCure() || e.failed.Task() != observe.Test) {
			continue
		}
		if e.edited || (runsOwnCode(e.failed) && isFollowedByEdit(e.failed.Call)) {
			answered++
		}
		if e.failed.Call.Changes > 0 && runsOwnCode(e.failed) {
			tryingOut++
		}
	}
	return 2*answered > len(episodes) || (rootsOf(episodes) == threshold.Sessions && 2*tryingOut >= len(episodes))
}

// isFollowedByEdit reports whether a file was edited after a call, before any more work was done.
func isFollowedByEdit(c *observe.Call) bool {
	rest, edits := c.Session.Calls[c.Index+1:], len(c.Session.Edits)
	if i := slices.IndexFunc(rest, func(later *observe.Call) bool { return len(later.Work()) > 0 }); i >= 0 {
		edits = rest[i].Edits
	}
	return edits > c.Edits
}

// runsOwnCode reports whether a step checks, builds or starts the project's code.
func runsOwnCode(s *observe.Step) bool {
	task := s.Task()
	return task.Checks() || task == observe.Build || task == observe.Generate || observe.IsInterpreter(s.Program()) ||
		strings.Contains(s.Words[0].Text, "/") || (task == observe.Tool && slices.Contains(strings.Fields(s.Head), "run") && !s.Inspects())
}

func rootsOf(episodes []*episode) int {
	roots := observe.Roots{}
	for _, e := range episodes {
		roots[e.failed.Call.Session.Family()] = true
	}
	return len(roots)
}

func failureAt(c *observe.Call) domain.Evidence {
	return domain.Evidence{Role: domain.Failure, Agent: c.Session.Agent, Trajectory: c.Session.ID, Event: c.Event}
}

// answers returns the IDs of the lessons that quote the cause, or that rest on its failures and quote more or less of it.
func answers(lessons []domain.Lesson, cause string, episodes []*episode) (ids []string) {
	for _, l := range lessons {
		cites := func(e *episode) bool { return slices.Contains(l.Evidence, failureAt(e.failed.Call)) }
		overlaps := l.Cause != "" && (strings.Contains(cause, l.Cause) || strings.Contains(l.Cause, cause))
		if l.Cause == cause || (l.Kind == domain.Pitfall && overlaps && slices.ContainsFunc(episodes, cites)) {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

// outcome follows a failure through the attempts that met its cause again.
func (m *Miner) outcome(cause string, e *episode) Failure {
	f := Failure{Call: e.failed.Call}
	f.Next, f.Cured = e.next()
	for next := f.Next; next != nil && !f.Cured; {
		again, followed := m.episodeOf(cause, next)
		if !followed {
			break
		}
		next, f.Cured = again.next()
	}
	return f
}

// next returns the first call that got past the episode's cause, or else the attempt that met it again, if any.
func (e *episode) next() (_ *observe.Call, cured bool) {
	if e.later != nil && !e.survived {
		return e.later.Call, true
	}
	if i := slices.IndexFunc(e.tried, func(t trial) bool { return t.cured }); i >= 0 {
		return e.tried[i].step.Call, true
	}
	if e.later != nil {
		return e.later.Call, false
	}
	return nil, false
}
