package fix

import (
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
)

var (
	refusesFlag = observe.MustCompile(`(?i)(?:unknown|unrecogni[sz]ed|unexpected|invalid|no such|illegal) (?:flag|option|argument)|flag provided but not defined`)
	refusesItem = observe.MustCompile(`(?i)(?:unknown|unrecogni[sz]ed|unsupported|invalid|no such) (?:\w+ )?\w+:? ['"` + "`" + `]\w[\w.-]*['"` + "`" + `]`)
	refusesMore = observe.MustCompile(`(?i)(?:unexpected|unrecogni[sz]ed|too many|extra) (?:positional )?(?:argument|operand)|accepts (?:at most )?\S+ arg`)
)

// mayRefuse reports whether a cause could be one of those that have a fix with no retry.
func mayRefuse(cause string) bool {
	return refusesFlag.MatchString(cause) || refusesItem.MatchString(cause) || refusesMore.MatchString(cause)
}

// refusals finds the fixes that need no retry: the error says that the command does not take a flag,
// an item of a list or a second operand, and the command passes without it.
func (m *Miner) refusals(cause string, episodes []*episode, before time.Time) []fix {
	if len(episodes) == 0 || !mayRefuse(cause) {
		return nil
	}
	failures := failuresOf(episodes)
	head := commonHead(failures)
	failures = slices.DeleteFunc(failures, func(s *observe.Step) bool { return s.Head != head })
	if isOwnProgram(failures[0]) {
		return nil // agents give it bad arguments on purpose, to try it out
	}
	var remedies []remedy.Remedy
	if flag := failures[0].NamedIn(cause); refusesFlag.MatchString(cause) && strings.HasPrefix(flag, "-") {
		remedies = append(remedies, remedy.Remedy{Kind: remedy.DropFlag, Name: flag})
	}
	if item := itemNamed(failures[0], cause); item != "" && refusesItem.MatchString(cause) {
		remedies = append(remedies, remedy.Remedy{Kind: remedy.DropItem, Name: item})
	}
	if refusesMore.MatchString(cause) && m.takesOneOperand(head, len(failures), before) {
		remedies = append(remedies, remedy.Remedy{Kind: remedy.OneOperand})
	}
	var fixes []fix
	for _, r := range remedies {
		f := fix{cause: cause, Remedy: r, cured: slices.DeleteFunc(slices.Clone(failures), r.In)}
		for _, s := range observe.Until(before, m.project.Steps(head)) {
			if works(s) && f.In(s) && s.Call.Time.Before(before) {
				f.passes = append(f.passes, s)
			}
		}
		if len(f.cured) > 0 {
			fixes = append(fixes, f)
		}
	}
	return fixes
}

// isRefusal reports whether the fix is to leave out what its error refuses.
func (f fix) isRefusal() bool {
	return f.Kind == remedy.DropItem || f.Kind == remedy.OneOperand || (f.Kind == remedy.DropFlag && namedBy(f.Remedy, f.cause))
}

// isOwnProgram reports whether a step runs what the project builds.
func isOwnProgram(s *observe.Step) bool {
	built := slices.ContainsFunc([]string{"target/", "dist/", "build/", "/tmp/"}, func(folder string) bool { return strings.Contains(s.Words[0].Text, folder) })
	return built || speaksOf("go run", s) || speaksOf("cargo run", s)
}

// itemNamed returns the item of a step's lists that a cause quotes, or "".
func itemNamed(s *observe.Step, cause string) string {
	quoted := strings.FieldsFunc(cause+" ", func(r rune) bool { return strings.ContainsRune("'\"`", r) })
	for _, item := range remedy.Items(s) {
		if slices.Contains(quoted, item) {
			return item
		}
	}
	return ""
}

// takesOneOperand reports whether a head has passed with one operand, and has nearly always failed with more.
func (m *Miner) takesOneOperand(head string, failures int, before time.Time) bool {
	one, more := 0, 0
	for _, s := range observe.Until(before, m.project.Steps(head)) {
		switch n := len(remedy.Operands(s)); {
		case !works(s) || !s.Call.Time.Before(before):
		case n == 1:
			one++
		case n > 1:
			more++
		}
	}
	return one > 0 && threshold.Reaches(failures, failures+more, threshold.FixFailing)
}
