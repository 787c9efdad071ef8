package fix

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
)

// candidates gathers the evidence for each remedy that cured the cause at least once.
func (m *Miner) candidates(cause string, episodes []*episode, before time.Time) []fix {
	var fixes []fix
	failed := make(map[*observe.Call]*observe.Step, len(episodes))
	curedBy := map[remedy.Remedy][]*episode{}
	var remedies []remedy.Remedy
	for _, e := range episodes {
		failed[e.failed.Call] = e.failed
		for _, t := range e.tried {
			if t.cured {
				if curedBy[t.Remedy] == nil {
					remedies = append(remedies, t.Remedy)
				}
				curedBy[t.Remedy] = append(curedBy[t.Remedy], e)
			}
		}
	}
	for _, r := range remedies {
		for i, cured := range byCommand(r, curedBy[r]) {
			f := gatherCures(cause, r, cured, before)
			f.apart = i > 0
			fixes = append(fixes, f)
		}
	}
	for _, f := range m.refusals(cause, episodes, before) {
		fixes = append(slices.DeleteFunc(fixes, func(other fix) bool { return other.Remedy == f.Remedy }), f)
	}
	for i := range fixes {
		f := &fixes[i]
		f.failed, f.subject = failed, subjectOf(*f, episodes)
		m.weigh(f, episodes)
		if len(f.passes) == 0 {
			f.passes = m.passesElsewhere(*f, before)
		}
	}
	return fixes
}

// byCommand splits the cures of a variable by their command, if each command needs a value of its own. The commonest comes first.
func byCommand(r remedy.Remedy, cured []*episode) [][]*episode {
	if r.Kind != remedy.SetVariable {
		return [][]*episode{cured}
	}
	groups, values := map[string][]*episode{}, map[string]string{}
	for _, e := range cured {
		head := e.failed.Head
		value, _ := valueIn(e.later, r.Name)
		if known, ok := values[head]; ok && known != value {
			return [][]*episode{cured}
		}
		groups[head], values[head] = append(groups[head], e), value
	}
	if distinct := slices.Compact(slices.Sorted(maps.Values(values))); len(distinct) < len(values) {
		return [][]*episode{cured}
	}
	first := commonHead(failuresOf(cured))
	split := [][]*episode{groups[first]}
	for _, head := range slices.Sorted(maps.Keys(groups)) {
		if head != first {
			split = append(split, groups[head])
		}
	}
	return split
}

func failuresOf(episodes []*episode) []*observe.Step {
	failures := make([]*observe.Step, len(episodes))
	for i, e := range episodes {
		failures[i] = e.failed
	}
	return failures
}

func gatherCures(cause string, r remedy.Remedy, cured []*episode, before time.Time) fix {
	f := fix{cause: cause, Remedy: r, cured: failuresOf(cured), along: cured[0].besides(r)}
	for _, e := range cured {
		t := e.tried[slices.IndexFunc(e.tried, func(t trial) bool { return t.Remedy == r && t.cured })]
		f.shown = append(f.shown, t.step)
		f.along = slices.DeleteFunc(f.along, func(other remedy.Remedy) bool { return !e.curedBy(other) })
		if pass := passOf(e, t, before); pass != nil {
			f.passes = append(f.passes, pass)
		}
	}
	return f
}

// weigh gives a fix the episodes that it cured or speaks of, and counts their sessions.
// Another command may fail with the same words for another reason.
func (m *Miner) weigh(f *fix, episodes []*episode) {
	cured, missing := make(map[*observe.Step]bool, len(f.cured)), f.isMissing()
	for _, s := range f.cured {
		cured[s] = true
	}
	var met []observe.Moment
	f.told = map[*observe.Step]bool{}
	for _, e := range episodes {
		if !cured[e.failed] && !f.isAbout(e.failed) && !missing {
			continue
		}
		f.episodes, f.failures = append(f.episodes, e), append(f.failures, e.failed)
		if e.warned || e.end.WasTold(f.Token()) {
			f.told[e.failed] = true
		}
		// A skill holds for the whole session. A file that names the command takes away the cure, but the failure was real.
		if !f.told[e.failed] || (!e.warned && !e.failed.Call.Session.End.WasTold(f.Token())) {
			met = append(met, e.failed.Call.Moment)
		}
	}
	f.met, f.support, f.cures = met, m.project.Support(met), observe.CountRoots(f.untold(f.cured))
}

// untold returns the moments of the steps at which the agent had not been given the remedy.
func (f fix) untold(steps []*observe.Step) []observe.Moment {
	return observe.Moments(slices.DeleteFunc(slices.Clone(steps), func(s *observe.Step) bool { return f.told[s] }))
}

// works reports whether a step shows that its command works. To print its help or its version does not.
func works(s *observe.Step) bool { return s.Proven() && !s.Asks() }

// passOf returns the step that shows the remedy to work, or nil. That a cause
// vanished is not enough: the command may have failed earlier, for another reason.
func passOf(e *episode, t trial, before time.Time) *observe.Step {
	first := t.step
	if t.Kind == remedy.RunFirst {
		first = e.later
	}
	for _, c := range first.Call.Session.Calls[first.Call.Index:] {
		for _, s := range c.Steps {
			switch {
			case s.Head != first.Head || !c.Time.Before(before):
			case t.Kind == remedy.Respell && s == first:
				return s // the shell would have complained, whatever became of the output
			case !works(s):
			case t.Kind == remedy.RunFirst && t.step.Passed():
				return t.step
			case t.Kind != remedy.RunFirst && t.In(s):
				return s
			}
		}
	}
	return nil
}

// passesElsewhere returns the passing runs of a cure that, in its own session, went on to fail for another reason.
func (m *Miner) passesElsewhere(f fix, before time.Time) []*observe.Step {
	var passes []*observe.Step
	for i, cure := range f.shown {
		if slices.ContainsFunc(f.shown[:i], func(s *observe.Step) bool {
			return s.Signature == cure.Signature && s.Call.Escalated == cure.Call.Escalated
		}) {
			continue
		}
		for _, s := range observe.Until(before, m.project.Like(cure)) {
			if works(s) && s.Call.Time.Before(before) && s.Call.Escalated == cure.Call.Escalated {
				passes = append(passes, s)
			}
		}
	}
	return passes
}

// isAbout reports whether the fix speaks of a step's command. One about the shell speaks of any.
func (f fix) isAbout(s *observe.Step) bool {
	return f.Kind == remedy.Respell || speaksOf(f.subject, s)
}

// subjectOf returns the head that a fix mostly cured. If the error is spread over the sub-commands of a program,
// and none of them was cured in another way, it returns the program or the words that the cured ones start with.
func subjectOf(f fix, episodes []*episode) string {
	head := commonHead(f.cured)
	program, _, _ := strings.Cut(head, " ")
	switch {
	case f.isOtherVersion():
		return program
	case f.Kind == remedy.SetVariable, f.Kind == remedy.Relocate:
	case f.Kind == remedy.RunFirst, f.Kind == remedy.Wrap:
		if program = commonStart(f.cured); program == "" {
			return head
		}
	default:
		return head
	}
	heads, all := observe.Roots{}, observe.Roots{}
	for _, e := range episodes {
		root := e.failed.Session().Family()
		switch {
		case e.failed.Head == head:
			heads[root], all[root] = true, true
		case !speaksOf(program, e.failed):
		case e.hasCure() && !slices.Contains(f.cured, e.failed) && !slices.ContainsFunc(e.tried, func(t trial) bool { return t.Kind == remedy.Escalate }):
			return head
		default:
			all[root] = true
		}
	}
	if threshold.Reaches(len(heads), len(all), threshold.FixWholeProgram) {
		return head
	}
	return program
}

// commonStart returns the words that the heads of all the steps start with.
func commonStart(steps []*observe.Step) string {
	words := strings.Fields(steps[0].Head)
	for _, s := range steps {
		for len(words) > 0 && !speaksOf(strings.Join(words, " "), s) {
			words = words[:len(words)-1]
		}
	}
	return strings.Join(words, " ")
}

func commonHead(steps []*observe.Step) string {
	if len(steps) > 0 && !slices.ContainsFunc(steps, func(s *observe.Step) bool { return s.Head != steps[0].Head }) {
		return steps[0].Head
	}
	heads := observe.Tally{}
	for _, s := range steps {
		heads.Add(s.Head, s.Call.Moment)
	}
	head, _ := heads.Top()
	return head
}

// isMissing reports whether the cause is that the program or the task does not exist.
func (f fix) isMissing() bool { return isMissing(f.cured[0], f.cause) }

func isMissing(failed *observe.Step, cause string) bool {
	return failed.NamedIn(cause) != "" && missingProgram.MatchString(cause)
}

// isSandbox reports whether the cause is the agent's sandbox.
func (f fix) isSandbox() bool { return f.Kind == remedy.Escalate || forbidden.MatchString(f.cause) }

// isRepair reports whether the fix is to run a formatter, or the like, for a check that failed.
func (f fix) isRepair() bool { return f.Kind == remedy.RunFirst && repairs(f.shown[0], f.cured[0]) }
