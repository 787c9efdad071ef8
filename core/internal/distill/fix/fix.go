// Package fix mines what to do about a failure: the change to a command, or the
// command to run first or instead, that got agents past the same error.
package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/form"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// Miner holds the failures of a project whose causes recur. It is not safe for concurrent use.
type Miner struct {
	project    *observe.Project
	objections objection.List
	// episodes holds each cause's, in the order of their sessions.
	episodes map[string][]*episode
	// quoted holds the episodes of other causes, once a written lesson has given them.
	quoted map[string][]*episode
	// places holds where the episode of each failed call is among its cause's.
	places map[failure]int
	// firstUses holds when each root first ran a head, in order, once that has been asked for.
	firstUses map[string][]time.Time
	// given holds the results of [Miner.givings].
	given map[[2]string][]giving
	// chosen gives the fixes that all sessions bear out, and the rest.
	chosen func() (kept, dropped []fix)
	// harmless gives the passing calls that printed each cause.
	harmless func() map[string][]*observe.Call
}

// failure is a call and one of its causes.
type failure struct {
	call  *observe.Call
	cause string
}

// NewMiner follows up each failure whose cause was seen in more than one root.
func NewMiner(p *observe.Project, objections objection.List) *Miner {
	m := &Miner{project: p, objections: objections, episodes: map[string][]*episode{}, quoted: map[string][]*episode{}, places: map[failure]int{}, firstUses: map[string][]time.Time{}}
	m.given = map[[2]string][]giving{}
	m.harmless = sync.OnceValue(func() map[string][]*observe.Call { return p.Printers(m.causes()) })
	m.chosen = sync.OnceValues(func() (kept, dropped []fix) {
		var all []fix
		for _, cause := range m.causes() {
			all = append(all, m.fixes(cause, observe.EndOfTime)...)
		}
		return choose(all)
	})
	failures, roots := map[string][]*observe.Call{}, observe.Tally{}
	for _, s := range p.Sessions {
		for _, c := range s.Calls {
			for _, cause := range c.Causes {
				failures[cause] = append(failures[cause], c)
				roots.Add(cause, c.Moment)
			}
		}
	}
	for cause, calls := range failures {
		if len(roots[cause]) < threshold.Sessions {
			continue
		}
		if episodes := m.followAll(calls, cause); len(episodes) > 0 {
			m.episodes[cause] = episodes
		}
	}
	return m
}

// followAll finds out what came of each call that failed with a cause.
func (m *Miner) followAll(calls []*observe.Call, cause string) []*episode {
	var episodes []*episode
	for _, step := range culprits(calls, cause) {
		m.places[failure{step.Call, cause}] = len(episodes)
		e := recallEpisode(step, cause)
		e.end = e.endMoment()
		e.warned = step.Call.Guided || e.end.WasTold(cause)
		episodes = append(episodes, e)
	}
	return episodes
}

func (m *Miner) causes() []string { return slices.Sorted(maps.Keys(m.episodes)) }

// culprits picks the step of each call that printed the cause: the one that the
// error names, or else the one whose head goes with this cause most.
func culprits(calls []*observe.Call, cause string) []*observe.Step {
	_, isQuirk := quirkOf(cause)
	suspects := func(c *observe.Call) []*observe.Step {
		if isQuirk {
			return c.Steps[:1]
		}
		if i := slices.IndexFunc(c.Steps, func(s *observe.Step) bool {
			return s.NamedIn(cause) != "" && (!s.Reads() || observe.Mentions(cause, s.Program()))
		}); i >= 0 {
			return []*observe.Step{c.Steps[i]}
		}
		return slices.DeleteFunc(slices.Clone(c.Work()), (*observe.Step).Asks)
	}
	blame := map[string]float64{}
	suspected := make([][]*observe.Step, len(calls))
	for i, c := range calls {
		suspected[i] = suspects(c)
		for _, s := range suspected[i] {
			blame[s.Head] += 1 / float64(len(suspected[i]))
		}
	}
	var steps []*observe.Step
	for _, all := range suspected {
		if len(all) > 0 {
			slices.Reverse(all) // in a tie the last is likeliest, since those before it let it run
			steps = append(steps, slices.MaxFunc(all, func(a, b *observe.Step) int { return cmp.Compare(blame[a.Head], blame[b.Head]) }))
		}
	}
	return steps
}

// fix is a remedy for a cause, with its evidence and no wording.
type fix struct {
	cause string
	remedy.Remedy
	// subject is the head that the failures have, or the words that their heads start with.
	subject string
	// apart says that a commoner command needs another value of the same variable for the same cause.
	apart bool
	// episodes are those that the fix cured or speaks of, failures their steps, and cured those of the steps that it cured.
	episodes        []*episode
	failures, cured []*observe.Step
	// met are the failures that count as evidence: no skill or hint had spoken of them.
	met []observe.Moment
	// failed holds all steps that failed with the cause, by their calls.
	failed map[*observe.Call]*observe.Step
	// shown are the steps that had the remedy in its cures, and passes are steps that had it and passed.
	shown, passes []*observe.Step
	// along are the other remedies that were in every cure.
	along   []remedy.Remedy
	support observe.Support
	cures   int // roots
	// told are the failures at or soon after which the agent was given the fix, as by a hint.
	told map[*observe.Step]bool

	// guard is the first one that drops the fix. The rest is only for a fix that has none.
	guard domain.Guard
	// example is the command that shows the fix.
	example func() form.Form
	// paths, if there are any, are the only ones that the fix is right for.
	paths  func() []string
	lesson func() domain.Lesson
}

// fixes returns each remedy of a cause with the guard that drops it, if any, going by what happened before a time.
func (m *Miner) fixes(cause string, before time.Time) []fix {
	episodes := slices.DeleteFunc(slices.Clone(observe.Until(before, m.episodesOf(cause))), func(e *episode) bool { return !e.ended().Before(before) })
	fixes := m.candidates(cause, episodes, before)
	for i := 0; i < len(fixes); i++ {
		f := fixes[i]
		f.example = sync.OnceValue(func() form.Form { return m.exampleOf(f) })
		f.paths = sync.OnceValue(func() []string { return m.pathsOf(f, before) })
		f.lesson = sync.OnceValue(func() domain.Lesson { return m.lesson(f) })
		if f.guard = m.hear(f, before); f.guard == guard.ValueChanged {
			fixes = append(fixes, m.updated(f, before))
		}
		fixes[i] = f
	}
	return fixes
}

// compare puts the better of two fixes first.
func compare(a, b fix) int {
	if order := cmp.Or(cmp.Compare(b.cures, a.cures), cmp.Compare(a.Kind, b.Kind), cmp.Compare(len(a.Detail), len(b.Detail))); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.clarity(), a.clarity()), cmp.Compare(b.support.Roots, a.support.Roots))
}

// ended returns the time of the episode's last step.
func (e *episode) ended() time.Time {
	last := e.failed.Call.Time
	if e.later != nil && e.later.Call.Time.After(last) {
		last = e.later.Call.Time
	}
	for _, t := range e.tried {
		if t.step.Call.Time.After(last) {
			last = t.step.Call.Time
		}
	}
	return last
}

// clarity prefers a clear cause that points at the remedy.
func (f fix) clarity() int {
	if observe.Mentions(f.cause, strings.TrimLeft(f.Token(), "+")) {
		return clarityOf(f.cause) + 20
	}
	return clarityOf(f.cause)
}

// clarityOf prefers a cause that says much, in one piece and in few words.
func clarityOf(cause string) int {
	const enough = 5
	score := 20*min(printed.Telling(cause), enough) - 15*strings.Count(cause, printed.Gap) - 10*strings.Count(cause, "[") - len(cause)/2
	if printed.HasErrorWord(cause) {
		score += 40
	}
	if strings.HasSuffix(cause, "] No such file or directory") {
		score -= 40 // the file comes next
	}
	return score
}
