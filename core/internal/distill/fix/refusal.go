package fix

import (
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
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
func (m *Miner) refusals(cause string, episodes []episode, before time.Time) []fix {
	if len(episodes) == 0 || !mayRefuse(cause) {
		return nil
	}
	failures := failuresOf(episodes)
	head := commonHead(failures)
	failures = slices.DeleteFunc(failures, func(s *observe.Step) bool { return s.Head != head })
	if isOwnProgram(failures[0]) {
		return nil // agents give it bad arguments on purpose, to try it out
	}
	var remedies []remedy
	if flag := failures[0].NamedIn(cause); refusesFlag.MatchString(cause) && strings.HasPrefix(flag, "-") {
		remedies = append(remedies, remedy{kind: dropFlag, name: flag})
	}
	if item := itemNamed(failures[0], cause); item != "" && refusesItem.MatchString(cause) {
		remedies = append(remedies, remedy{kind: dropItem, name: item})
	}
	if refusesMore.MatchString(cause) && m.takesOneOperand(head, len(failures), before) {
		remedies = append(remedies, remedy{kind: oneOperand})
	}
	var fixes []fix
	for _, r := range remedies {
		f := fix{cause: cause, remedy: r, cured: slices.DeleteFunc(slices.Clone(failures), r.in)}
		for _, s := range m.project.Steps(head) {
			if works(s) && f.in(s) && s.Call.Time.Before(before) {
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
	return f.kind == dropItem || f.kind == oneOperand || (f.kind == dropFlag && f.namedBy(f.cause))
}

// isOwnProgram reports whether a step runs what the project builds.
func isOwnProgram(s *observe.Step) bool {
	built := slices.ContainsFunc([]string{"target/", "dist/", "build/", "/tmp/"}, func(folder string) bool { return strings.Contains(s.Words[0].Text, folder) })
	return built || speaksOf("go run", s) || speaksOf("cargo run", s)
}

// items returns the parts of the lists, such as a,b,c, that a step gives to its flags.
func items(s *observe.Step) []string {
	var all []string
	for _, a := range s.Args {
		if strings.Contains(a.Value.Text, ",") && !strings.Contains(a.Value.Text, " ") {
			all = append(all, strings.Split(a.Value.Text, ",")...)
		}
	}
	return all
}

// itemNamed returns the item of a step's lists that a cause quotes, or "".
func itemNamed(s *observe.Step, cause string) string {
	quoted := strings.FieldsFunc(cause+" ", func(r rune) bool { return strings.ContainsRune("'\"`", r) })
	for _, item := range items(s) {
		if slices.Contains(quoted, item) {
			return item
		}
	}
	return ""
}

// operands returns a step's operands up to any "--", after which they are another program's.
func operands(s *observe.Step) []observe.Arg {
	var found []observe.Arg
	for _, a := range s.Args {
		if a.Flag == "--" {
			break
		} else if a.IsOperand() {
			found = append(found, a)
		}
	}
	return found
}

// takesOneOperand reports whether a head has passed with one operand, and has nearly always failed with more.
func (m *Miner) takesOneOperand(head string, failures int, before time.Time) bool {
	one, more := 0, 0
	for _, s := range m.project.Steps(head) {
		switch n := len(operands(s)); {
		case !works(s) || !s.Call.Time.Before(before):
		case n == 1:
			one++
		case n > 1:
			more++
		}
	}
	return one > 0 && threshold.Reaches(failures, failures+more, threshold.FixFailing)
}
