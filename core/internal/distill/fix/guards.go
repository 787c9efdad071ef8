package fix

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// hearing is a fix as the guards see it: with only what happened before a time.
type hearing struct {
	*Miner
	fix
	before time.Time
	// against returns the sessions in which the error went away without the fix, and those in which it stayed in spite of it.
	against func() (unaided, survived int)
}

// guards are the tests that a fix must pass, in order. Each may rely on those before it.
var guards = []struct {
	name  domain.Guard
	drops func(h hearing) bool
}{
	{guard.TooFewSessions, func(h hearing) bool { return !h.support.Stands }},
	{guard.OnlyFollowed, func(h hearing) bool { return h.cures == 0 }},
	{guard.NotSeenToPass, func(h hearing) bool { return len(h.passes) == 0 }},
	{guard.OutsideProject, hearing.isOutside},
	{guard.Objected, func(h hearing) bool { return h.objections.Against(h.before, h.Token()) }},
	{guard.CommonKnowledge, hearing.isCommonKnowledge},
	{guard.DoesLess, hearing.doesLess},
	{guard.ValueChanged, func(h hearing) bool { return len(h.latestValue(h.fix, h.before)) > 0 }},
	{guard.OneCure, func(h hearing) bool { return h.cures < threshold.FixCures && !h.isPlain() }},
	{guard.ErrorReturned, hearing.errorReturned},
	{guard.PassesUnaided, hearing.passesUnaided},
	{guard.InnocentFlag, hearing.blamesInnocentFlag},
	{guard.OftenFails, func(h hearing) bool { _, survived := h.against(); return survived >= h.cures }},
	{guard.FewTookIt, hearing.fewTookIt},
	{guard.HarmlessError, func(h hearing) bool { return !h.meansFailure(h.cause, len(h.failed), h.before) }},
	{guard.Habit, hearing.isHabit},
	{guard.SeveralCures, hearing.hasRivals},
	{guard.VagueError, hearing.isVague},
	{guard.NoLongerNeeded, func(h hearing) bool { return h.isUnneeded(h.fix, h.before) }},
	{guard.UnclearCommand, hearing.isUnclear},
	{guard.RareSlip, hearing.isRareSlip},
}

// hear returns the first guard that drops a fix, going by what happened before a time, or "".
func (m *Miner) hear(f fix, before time.Time) domain.Guard {
	h := hearing{m, f, before, sync.OnceValues(func() (int, int) {
		episodes := f.episodes
		// Its cures are no evidence where the agent was given the fix, so there its failures count only once they are as many.
		if followed := f.followed(); followed.Worked > followed.Failed {
			episodes = slices.DeleteFunc(slices.Clone(episodes), func(e *episode) bool { return f.told[e.failed] })
		}
		unaided, survived := f.misses(episodes)
		return observe.CountRoots(unaided), observe.CountRoots(survived)
	})}
	for _, g := range guards {
		if g.drops(h) {
			return g.name
		}
	}
	return ""
}

// isNamed reports whether the error names the remedy, and not just a word of the command that failed.
func (f fix) isNamed() bool {
	return namedBy(f.Remedy, f.cause) && ((f.Kind != remedy.RunFirst && f.Kind != remedy.Substitute) || !observe.Mentions(f.cured[0].Head, f.Name))
}

func (f fix) isOutside() bool {
	return !slices.ContainsFunc(f.cured, func(s *observe.Step) bool { return !s.Outside && !shell.IsAbs(s.Words[0].Text) })
}

// isCommonKnowledge reports whether the fix is one that git or a shell utility spells out for itself.
func (f fix) isCommonKnowledge() bool {
	failed := f.cured[0]
	switch {
	case f.Kind == remedy.Respell, f.Kind == remedy.Escalate, f.Kind == remedy.DropOperand, f.isMissing():
		return false
	case failed.Program() != "git":
		return observe.Utilities[failed.Program()] || (f.Kind == remedy.DropFlag && failed.Inspects())
	case f.Kind == remedy.AddFlag:
		return f.Name == "" || (f.StatedIn(failed.Call) && !f.Overrides())
	}
	return f.Kind != remedy.RunFirst && (f.Kind != remedy.ChangeDir || f.Name != "")
}

var (
	// excuses are the flags that make a command pass whatever it finds.
	excuses = observe.Set(`--exit-zero --passWithNoTests`)
	// selects are the flags by which test runners and linters leave some of their work out.
	selects = observe.Set(`-k -m -t -g -run -skip --grep --skip --deselect --ignore --exclude --testNamePattern --testPathPattern --tests --lf`)
)

// doesLess reports whether the change made the command do something else, or skip the part that failed.
func (f fix) doesLess() bool {
	failed := f.cured[0]
	switch {
	case f.Kind == remedy.AddFlag && (excuses[f.Name] || strings.Count(f.Detail, " ") > 1 || strings.Contains(f.Detail, "\n")):
		return true // a message or a query is one task's
	case f.isNamed() && f.Kind != remedy.DropOperand:
		return false
	case f.Kind == remedy.DropOperand:
		return failed.Task().Checks()
	case f.Kind == remedy.AddFlag && f.Name == "":
		return failed.Task().Checks() || len(remedy.Operands(failed)) > 0
	}
	return f.Kind == remedy.AddFlag && selects[f.Name] && failed.Task().Checks() && !f.StatedIn(failed.Call)
}

func (h hearing) passesUnaided() bool {
	share := threshold.FixUnaided
	if h.Kind == remedy.RunFirst {
		share = threshold.FixFirstUnaided
	}
	// A check that a command can repair can be repaired by hand too.
	unaided, _ := h.against()
	return threshold.Reaches(unaided, h.cures, share) && (!h.isRepair() || h.cures < threshold.FixCures)
}

// isPlain reports whether a single cure leaves no doubt: the error names the
// remedy, or it was the only change and the command then passed.
func (f fix) isPlain() bool {
	// An error that names nothing, and that another command cured elsewhere, has several causes.
	namesNothing := !slices.ContainsFunc(strings.Fields(f.cause), func(word string) bool { return identifier.MatchString(strings.Trim(word, "`'\":")) })
	if f.Kind == remedy.RunFirst && namesNothing && slices.ContainsFunc(f.episodes, func(e *episode) bool {
		return !e.curedBy(f.Remedy) && slices.ContainsFunc(e.tried, func(t trial) bool { return t.Kind == remedy.RunFirst && e.curedBy(t.Remedy) })
	}) {
		return false
	}
	return slices.ContainsFunc(f.episodes, func(e *episode) bool {
		switch {
		case !e.curedBy(f.Remedy):
			return false
		case f.Kind == remedy.Substitute:
			return f.isMissing() && !notInstalled.MatchString(f.cause) && e.failed.Task() == observe.TaskOf(f.Name)
		case f.Kind == remedy.Escalate, f.isNamed(), f.Kind != remedy.DropFlag && f.Kind != remedy.ChangeDir && f.StatedIn(e.failed.Call):
			return true
		case f.Kind == remedy.RunFirst && !prepares(f.shown[0]):
			return false
		}
		return len(e.tried) == 1 && !e.edited && e.later.Proven() && f.Kind != remedy.AddFlag && f.Kind != remedy.DropFlag
	})
}

// fewTookIt reports whether a substitute may be only what some agents did next. They move on for many reasons,
// so most must have made this same move; and what one session hit upon and none came back to was a dead end.
func (h hearing) fewTookIt() bool {
	return h.Kind == remedy.Substitute && !h.isOtherVersion() && ((!h.isMissing() && !threshold.Reaches(h.cures, h.support.Roots, threshold.FixTaken)) ||
		h.usersBefore(h.passes[0].Head, h.before) < threshold.FixUsers)
}

// meansFailure reports whether most calls that print the cause fail. Passing tests print errors too.
func (m *Miner) meansFailure(cause string, failures int, before time.Time) bool {
	printed := failures
	for _, c := range m.harmless()[cause] {
		if c.Time.Before(before) {
			printed++
		}
	}
	return threshold.Reaches(failures, printed, threshold.FixFailing)
}

// isAdvised reports whether an error that the fix cured gives it as advice.
func (f fix) isAdvised() bool {
	return slices.ContainsFunc(f.cured, func(s *observe.Step) bool { return f.StatedIn(s.Call) })
}

// isHabit reports whether what is run first is mostly run with no such failure. One that installs or builds
// is run for many reasons, and is believed because it makes what the failed command needs.
func (h hearing) isHabit() bool {
	if h.Kind != remedy.RunFirst || (prepares(h.shown[0]) && !h.isRepair()) || h.isAdvised() {
		return false
	}
	return !threshold.Reaches(h.cures, h.usersBefore(h.passes[0].Head, h.before), threshold.FixNoHabit)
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

// hasRivals reports whether a command to run first was never the only one that could have been the cure.
func (f fix) hasRivals() bool {
	return f.Kind == remedy.RunFirst && !f.isRepair() && !slices.ContainsFunc(f.episodes, func(e *episode) bool {
		return e.curedBy(f.Remedy) && len(e.besides(f.Remedy)) == 0
	})
}

// identifier matches a name from a program or the system, such as openPort, EPERM or tides.json.
var identifier = lazy.MustCompile(`^(?:[a-z]+[A-Z]\w*|[A-Z]{4,}|[\w/.…-]+[./_]\w+)$`)

// isVague reports whether nothing ties the fix to its error, which any failure of the command might print.
func (f fix) isVague() bool {
	if f.Kind == remedy.Respell || f.Kind == remedy.Escalate || f.isNamed() || missingProgram.MatchString(f.cause) || f.isRefusal() || f.isRepair() || f.isAdvised() {
		return false
	}
	// An error may advise one sub-command of a tool, and the cure be another.
	if words := strings.Fields(f.Name); f.Kind == remedy.RunFirst && len(words) > 2 {
		if tool := (remedy.Remedy{Name: strings.Join(words[:len(words)-1], " ")}); tool.StatedIn(f.cured[0].Call) && !speaksOf(tool.Name, f.cured[0]) {
			return false
		}
	}
	telling := 0
	for word := range strings.FieldsSeq(f.cause) {
		switch word = strings.Trim(word, "`'\":"); {
		case observe.Mentions(f.cured[0].Head, word) || printed.Telling(word) == 0:
		case identifier.MatchString(word) && !printed.HasErrorWord(word):
			return false
		default:
			telling++
		}
	}
	// A change to the command itself is tied to the error by the retry, and needs less.
	return telling == 0 || (telling < threshold.FixTelling && (f.Kind == remedy.RunFirst || f.Kind == remedy.Substitute))
}

// isUnclear reports whether the command that the line would show is mostly parameters.
func (f fix) isUnclear() bool {
	_, shown := f.action()
	return shown && f.example().Parameters > threshold.FixParameters
}

// isRareSlip reports whether the fix only mends a wrong guess at a flag, a folder or a command, and few sessions made that guess.
// The error tells an agent what it got wrong, so a line is worth its room only if the guess is common.
func (h hearing) isRareSlip() bool {
	isSlip := slices.Contains([]remedy.Kind{remedy.Relocate, remedy.ChangeDir, remedy.OneOperand, remedy.DropItem, remedy.ReplaceWord, remedy.DropFlag, remedy.DropOperand, remedy.Substitute}, h.Kind)
	return isSlip && !h.project.Recurs(h.met, threshold.SlipSessionsPer, threshold.SlipSessionsAtMost)
}

// blamesInnocentFlag reports whether a flag that the error does not name has also been in a run that passed.
// To drop it then only hid the error, or came along with the real cure.
func (h hearing) blamesInnocentFlag() bool {
	return h.Kind == remedy.DropFlag && !namedBy(h.Remedy, h.cause) && slices.ContainsFunc(observe.Until(h.before, h.project.Steps(h.cured[0].Head)), func(s *observe.Step) bool {
		return s.Has(h.Name) && s.Passed() && !s.Outside && s.Dir == h.cured[0].Dir && s.Call.Time.Before(h.before)
	})
}
