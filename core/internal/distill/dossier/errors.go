package dossier

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// mostErrors is far more than a request has room for.
const mostErrors = 300

// errors returns an item for each distinct error. One failure prints many causes, and is shown under at most two.
func (b builder) errors() []Item {
	failures, roots := failuresOf(b.Project)
	answered := map[string]int{}
	for _, f := range b.Findings {
		if f.Guard == "" && f.Kind == domain.Fix {
			answered[f.Cause] = 1
		}
	}
	causes := slices.Sorted(maps.Keys(failures))
	clarities := make(map[string]int, len(causes))
	for _, cause := range causes {
		clarities[cause] = clarity(cause)
	}
	slices.SortStableFunc(causes, func(x, y string) int {
		return cmp.Or(answered[y]-answered[x], len(roots[y])-len(roots[x]), clarities[y]-clarities[x])
	})
	harmless := b.Project.Printers(causes)
	var items []Item
	shownUnder, quoted := map[*observe.Call][]string{}, map[string]bool{}
	for _, cause := range causes {
		calls := failures[cause]
		isError := 2*len(harmless[cause]) < len(calls) && (printed.HasErrorWord(cause) || len(calls[0].Lines()) <= 4 && !culprit(calls[0], cause).Inspects())
		// A hook or a runner ends many failures with the same words. One that recurs behind them is shown, unless an example has it.
		isHidden := len(roots[cause]) > 1 && !quoted[cause]
		if answered[cause] == 0 && (!isError || !isHidden && isShown(calls, shownUnder, roots, cause)) || b.Instructs(cause) {
			continue
		}
		isDetail := answered[cause] == 0 && !slices.ContainsFunc(calls, func(c *observe.Call) bool { return len(shownUnder[c]) == 0 })
		if isDetail && !printed.HasErrorWord(cause) {
			continue
		}
		item, examples := b.error(cause, calls, isDetail)
		if len(examples) == 0 {
			continue
		}
		for _, c := range calls {
			shownUnder[c] = append(shownUnder[c], cause)
		}
		for _, e := range examples {
			for _, printed := range e.failed.Call.Causes {
				quoted[printed] = true
			}
		}
		item.rank += float64(answered[cause])
		if items = append(items, item); len(items) == mostErrors {
			break
		}
	}
	return items
}

// failuresOf returns the calls that failed with each cause, and their roots. It leaves out those of an agent that was only doing as it was told.
func failuresOf(p *observe.Project) (map[string][]*observe.Call, observe.Tally) {
	failures, roots := map[string][]*observe.Call{}, observe.Tally{}
	for _, s := range p.Sessions {
		for _, c := range s.Calls {
			for _, cause := range c.Causes {
				if !c.Guided {
					failures[cause] = append(failures[cause], c)
					roots.Add(cause, c.Moment)
				}
			}
		}
	}
	return failures, roots
}

// isShown reports whether most of a cause's failures are under another already. A cause that is
// far rarer than that one may be the real reason behind a general message, so it is shown as well.
func isShown(calls []*observe.Call, shownUnder map[*observe.Call][]string, roots observe.Tally, cause string) bool {
	shown := 0
	for _, c := range calls {
		if under := shownUnder[c]; len(under) > 1 || len(under) == 1 && (len(roots[cause]) == 1 || 2*len(roots[cause]) > len(roots[under[0]])) {
			shown++
		}
	}
	return 2*shown >= len(calls)
}

// clarity prefers a cause that says much, in one piece.
func clarity(cause string) int {
	score := 20*min(printed.Telling(cause), 6) - 15*strings.Count(cause, printed.Gap) - len(cause)/3
	if printed.HasErrorWord(cause) {
		score += 40
	}
	return score
}

// ofMachine matches the errors of a sandbox, a shell or a system's own utilities.
var ofMachine = lazy.MustCompile(`(?i)operation not permitted|read-only file system|sandbox|no matches found|(?:illegal|invalid) option --|^sed: \d`)

// error returns the item of a cause and the episodes that it shows, or none if the error is not worth a place.
// A detail is a cause whose failures are all shown under another too.
func (b builder) error(cause string, calls []*observe.Call, isDetail bool) (Item, []episode) {
	var episodes []episode
	var moments []observe.Moment
	outcomes := map[outcome]observe.Roots{}
	for _, c := range calls {
		e := follow(c, cause)
		if episodes, moments = append(episodes, e), append(moments, c.Moment); outcomes[e.outcome] == nil {
			outcomes[e.outcome] = observe.Roots{}
		}
		outcomes[e.outcome][c.Session.Family()] = true
	}
	item := newItem(Error, cause, moments)
	item.Cause, item.Machine = cause, ofMachine.MatchString(cause) || 2*len(outcomes[approved]) >= item.Sessions
	for _, e := range episodes {
		item.Failures = append(item.Failures, e.failed)
	}
	// An error that edits cure is mostly the agent's own bug.
	telling := len(outcomes[changed]) + len(outcomes[prepared]) + len(outcomes[approved])
	ordinary := len(outcomes[edited]) > telling
	// The error of a single session earns a place by its cure, or by coming back when no code was at fault.
	if item.Sessions == 1 && telling == 0 && (ordinary || len(calls) < 3) {
		return item, nil
	}
	if item.rank = float64(item.Sessions) + float64(min(telling, item.Sessions))/2; ordinary {
		item.rank = 0.6 * float64(item.Sessions)
	} else if item.Sessions > 1 {
		item.Weight = min(domain.RewriteWeight, 2+4*telling)
	}
	var tally []string
	for _, o := range slices.Sorted(maps.Keys(outcomes)) {
		if o != uncured && item.Sessions > 1 {
			tally = append(tally, fmt.Sprintf("%s in %d", outcomeWords[o], len(outcomes[o])))
		}
	}
	text := fmt.Sprintf("`%s` (%s", b.brief(cause, 160), item.support())
	if len(tally) > 0 {
		text += "; went away " + strings.Join(tally, ", ")
	}
	text += b.since(episodes[len(episodes)-1].failed) + ")"
	shown := 2
	if ordinary || isDetail || item.Sessions == 1 {
		shown = 1
	}
	if isDetail {
		item.rank *= 0.6
	}
	examples := mostTelling(episodes, shown)
	parts := []string{text}
	for i, e := range examples {
		parts = append(parts, b.episode(e, cause, i == 0, &item))
	}
	item.Text = strings.Join(parts, "")
	return item, examples
}

// since says how often the very command that failed last has passed in later sessions, which shows whether the error is past.
func (b builder) since(failed *observe.Step) string {
	later := observe.Roots{}
	for _, s := range b.Project.Like(failed) {
		if c := s.Call; s.Passed() && !c.Escalated && c.Session.Root != failed.Call.Session.Root && c.Time.After(failed.Call.Time) {
			later[c.Session.Family()] = true
		}
	}
	if len(later) < 2 {
		return ""
	}
	return "; since then the same command passed in " + sessions(len(later))
}

// mostTelling returns episodes of different sessions: the latest of the commonest cure, and then the latest of another.
func mostTelling(episodes []episode, n int) []episode {
	cures := observe.Tally{}
	for _, e := range episodes {
		cures.Add(e.cure(), e.failed.Call.Moment)
	}
	episodes = slices.Clone(episodes)
	slices.Reverse(episodes)
	slices.SortStableFunc(episodes, func(a, b episode) int {
		return cmp.Or(cmp.Compare(max(a.outcome, prepared), max(b.outcome, prepared)), len(cures[b.cure()])-len(cures[a.cure()]))
	})
	picked := episodes[:1:1]
	for _, otherCure := range []bool{true, false} {
		for _, e := range episodes {
			if len(picked) < n && e.failed.Call.Session.Root != picked[0].failed.Call.Session.Root && (e.cure() != picked[0].cure()) == otherCure &&
				(e.outcome <= prepared || picked[0].outcome > prepared) {
				picked = append(picked, e)
			}
		}
	}
	return picked
}
