package fix

import (
	"maps"
	"path"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// holds decides whether the evidence from before a time bears a fix out.
func (m *Miner) holds(f fix, episodes []episode, before time.Time) bool {
	if !f.support.Stands || f.cures == 0 || len(f.passes) == 0 || f.isCommonKnowledge() || f.cured[0].Outside || path.IsAbs(f.cured[0].Words[0].Text) ||
		m.objections.Against(before, f.token()) {
		return false
	}
	unaided, survived := against(f, episodes)
	if f.cures == 1 && (len(unaided)+len(survived) > 0 || !f.isPlain(episodes)) {
		return false
	}
	// Agents move on to other commands for many reasons, so most must have made this same move.
	if f.kind == substitute && 2*f.cures < f.support.Roots && !f.isMissing() {
		return false
	}
	// What one session hit upon and none came back to was a dead end.
	if f.kind == substitute && m.usersBefore(f.passes[0].Head, before) < 2 {
		return false
	}
	// A check that can be repaired by a command can be repaired by hand too.
	if !f.isRepair() && observe.CountRoots(unaided) >= f.cures {
		return false
	}
	if observe.CountRoots(survived) >= f.cures || !m.meansFailure(f, before) {
		return false
	}
	if f.kind == runFirst && !f.statedIn(f.cured[0].Call) && !m.followsFailure(f, before) {
		return false
	}
	return !f.errorReturned(survived) && !m.isUnneeded(f, before)
}

// against returns the failures that count against a fix. Its cures are no evidence for it
// where it was given to the agent, so there its failures count only once they are as many.
func against(f fix, episodes []episode) (unaided, survived []observe.Moment) {
	if followed := f.followed(episodes); followed.Worked > followed.Failed {
		episodes = slices.DeleteFunc(slices.Clone(episodes), func(e episode) bool { return f.told[e.failed] })
	}
	return f.misses(episodes)
}

// followed counts the roots that were given the fix and then tried it.
func (f fix) followed(episodes []episode) domain.Followed {
	_, survived := f.misses(slices.DeleteFunc(slices.Clone(episodes), func(e episode) bool { return !f.told[e.failed] }))
	cured := slices.DeleteFunc(slices.Clone(f.cured), func(s *observe.Step) bool { return !f.told[s] })
	return domain.Followed{Worked: observe.CountRoots(observe.Moments(cured)), Failed: observe.CountRoots(survived)}
}

// misses returns the failures that went away without any remedy, and those that the remedy did not cure.
func (f fix) misses(episodes []episode) (unaided, survived []observe.Moment) {
	cured := observe.Roots{}
	for _, s := range f.cured {
		cured[s.Call.Session.Root] = true
	}
	for _, e := range episodes {
		tried := e.survived && slices.ContainsFunc(e.tried, func(t trial) bool { return t.remedy == f.remedy && !t.cured })
		switch {
		case e.unaided():
			unaided = append(unaided, e.failed.Call.Moment)
		case (tried || f.appliedIn(e.failed)) && !cured[e.failed.Call.Session.Root]:
			survived = append(survived, e.failed.Call.Moment)
		}
	}
	return unaided, survived
}

// appliedIn reports whether a step is the failed command with the fix made to it.
func (f fix) appliedIn(s *observe.Step) bool {
	return f.sameValueIn(s) || (!slices.Contains([]kind{runFirst, substitute, respell, setVariable}, f.kind) && f.in(s))
}

// sameValueIn reports whether a step sets the fix's variable as the fix does.
func (f fix) sameValueIn(s *observe.Step) bool {
	if f.kind != setVariable || len(f.passes) == 0 {
		return false
	}
	for _, v := range f.passes[0].Env {
		if v.Name == f.name {
			return slices.Contains(s.Env, v)
		}
	}
	return false
}

// isPlain reports whether a single cure leaves no doubt: the error names the
// remedy, or it was the only change and the command then passed.
func (f fix) isPlain(episodes []episode) bool {
	return slices.ContainsFunc(episodes, func(e episode) bool {
		i := slices.IndexFunc(e.tried, func(t trial) bool { return t.remedy == f.remedy && t.cured })
		if i < 0 {
			return false
		}
		if f.kind == substitute {
			return f.isMissing() && !notInstalled.MatchString(f.cause) && observe.TaskOf(e.failed.Head) == observe.TaskOf(f.name)
		}
		stated := f.namedBy(f.cause) || (f.kind != dropFlag && f.kind != changeDir && f.statedIn(e.failed.Call))
		alone := len(e.tried) == 1 && !e.edited && e.later.Passed() && f.kind != addFlag && f.kind != dropFlag
		return stated || alone || f.kind == escalate
	})
}

// isMissing reports whether the cause is that the program or the task does not exist.
func (f fix) isMissing() bool {
	return missingProgram.MatchString(f.cause) && f.cured[0].NamedIn(f.cause) != ""
}

// isSandbox reports whether the cause is the agent's sandbox.
func (f fix) isSandbox() bool { return f.kind == escalate || forbidden.MatchString(f.cause) }

func (f fix) isRepair() bool { return f.kind == runFirst && repairs(f.shown[0], f.cured[0]) }

// isCommonKnowledge reports whether the fix is one that git or a shell utility spells out for itself.
func (f fix) isCommonKnowledge() bool {
	failed := f.cured[0]
	if f.kind == respell || f.kind == escalate || f.kind == dropOperand || f.isMissing() {
		return false
	}
	return observe.Utilities[failed.Program()] || (f.kind == dropFlag && failed.Inspects()) || (failed.Program() == "git" && f.kind != runFirst && (f.kind != addFlag || f.name == "" || f.statedIn(failed.Call)))
}

// meansFailure reports whether most calls that print the cause fail. Passing tests print errors too.
func (m *Miner) meansFailure(f fix, before time.Time) bool {
	harmless := 0
	for _, c := range m.harmless()[f.cause] {
		if c.Time.Before(before) {
			harmless++
		}
	}
	return 10*len(f.failures) >= 7*(len(f.failures)+harmless)
}

// followsFailure reports whether what is run first is more than a habit: it
// cured the failure with nothing else done, or much of its use follows such failures.
func (m *Miner) followsFailure(f fix, before time.Time) bool {
	if !f.isRepair() {
		return true
	}
	return 10*f.cures >= 4*m.usersBefore(f.passes[0].Head, before)
}

// usersBefore counts the roots that had run a head before a time.
func (m *Miner) usersBefore(head string, before time.Time) int {
	if _, known := m.firstUses[head]; !known {
		first := map[string]time.Time{}
		for _, s := range m.project.Steps(head) {
			if at, used := first[s.Call.Session.Root]; !used || s.Call.Time.Before(at) {
				first[s.Call.Session.Root] = s.Call.Time
			}
		}
		m.firstUses[head] = slices.SortedFunc(maps.Values(first), time.Time.Compare)
	}
	n, _ := slices.BinarySearchFunc(m.firstUses[head], before, time.Time.Compare)
	return n
}
