package check

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

var (
	// commandLike matches the start of a command: variables, and then a script's path or a program with an argument.
	commandLike = lazy.MustCompile(`^(?:[A-Za-z_]\w*=\S*\s+)*(?:\.{0,2}/[\w./-]+\.(?:sh|py|[mc]?[jt]s|rb)$|[a-z./~][\w./+@~-]*\s+[^\s=:({])`)
	// setting matches flags and variables with no command.
	setting      = lazy.MustCompile(`^(?:export )?(?:--?[A-Za-z]|[A-Z_][A-Z0-9_]*=)`)
	saysRun      = lazy.MustCompile(`(?i)\b(?:run|re-?run|execute):? $`)
	variableName = lazy.MustCompile(`^[A-Z_][A-Z0-9_]+$`)
)

// checkSpans tests each code span that the line does not warn against, and gathers its commands.
func (c *Checker) checkSpans(d *draft) error {
	before := strings.Split(d.prose, "\x00")
	for i, span := range d.spans {
		ordered := span.Stance == skillmd.Ordered || c.isIntroduced(before[i], span.Code)
		ok := true
		switch code := span.Code; {
		case span.Stance == skillmd.Warned:
			if c.isBlameless(d, code) {
				d.doubt(guard.NeverFailed)
			}
		case c.isOnlyNoted(d, code, ordered, saysRun.MatchString(before[i])):
			d.holdUntried(code, !setting.MatchString(code) && ordered || c.isProgram(code))
		case !strings.Contains(code, " ") && saysRun.MatchString(before[i]):
			ok = c.checkCommand(d, code, true)
		case commandLike.MatchString(code), len(c.steps()[path.Base(code)]) > 0 && (ordered && strings.Contains(code, "/") || strings.HasPrefix(code, "./")):
			given := len(d.Commands)
			// "Before `git push`, lint" names a moment, and gives no such command.
			if ok = c.checkCommand(d, code, ordered); strings.HasSuffix(strings.ToLower(before[i]), "before ") {
				d.Commands = d.Commands[:given]
			}
		case setting.MatchString(code):
			ok = c.checkSetting(d, strings.TrimPrefix(code, "export "), ordered)
		case variableName.MatchString(code):
			tried := c.stepsWith(func(s *observe.Step) bool { return sets(s, shell.Variable{Name: code, Value: shell.Word{Text: gap}}) })
			ok = len(tried) == 0 || len(passed(tried)) > 0
		case strings.Contains(code, "://"):
			ok = c.isQuoted(d, code, ordered) || len(passed(c.stepsWith(func(s *observe.Step) bool { return holds(s.Call.Script, code) }))) > 0
		}
		if !ok {
			return Refusal{guard.NeverPassed, skillmd.Code(span.Code) + d.lacks}
		}
	}
	if d.failure != nil && len(d.passes) > 0 && !cures(slices.Concat(d.passes...), d.failure.Failures) {
		d.doubt(guard.CureNotShown)
	}
	return nil
}

// isIntroduced reports whether the prose before a span presents it as something to run, although no verb says so, as "Tests:" does.
// After "It fails:" comes an error, which starts with no program.
func (c *Checker) isIntroduced(before, code string) bool {
	return strings.HasSuffix(strings.TrimSpace(before), ":") && (c.isProgram(code) || !printed.HasErrorWord(code) && !strings.Contains(code, printed.Gap))
}

// isBlameless reports whether a command that a line warns against has only ever passed, and no cited item speaks against it.
func (c *Checker) isBlameless(d *draft, code string) bool {
	patterns := patternsOf(code)
	if len(patterns) != 1 || !commandLike.MatchString(code) || d.cites(dossier.Statement) || d.cites(dossier.Line) {
		return false
	}
	runs := c.runsOf(patterns[0])
	return len(runs) > 0 && len(passed(runs)) == len(runs)
}

func (c *Checker) stepsWith(has func(*observe.Step) bool) []*observe.Step {
	var found []*observe.Step
	for _, s := range c.Project.Sessions {
		for _, call := range s.Calls {
			for _, step := range call.Steps {
				if has(step) {
					found = append(found, step)
				}
			}
		}
	}
	return found
}

// checkCommand reports whether a span that looks like a command was seen to pass, or is only a quotation.
func (c *Checker) checkCommand(d *draft, code string, ordered bool) bool {
	patterns := patternsOf(code)
	// The command that fails is named to say what the fix is for. It is no command of the lesson, or its failure would get no hint.
	isSubject := len(patterns) == 1 && d.failure != nil && slices.ContainsFunc(d.failure.Failures, patterns[0].matches)
	if isSubject && !ordered {
		return true
	}
	var passes [][]*observe.Step
	pieced := false
	for _, p := range patterns {
		runs := c.runsOf(p)
		switch {
		case len(passed(runs)) > 0:
			if name := p.missingVariable(runs); name != "" && (ordered || d.Kind == domain.Recipe) && !strings.Contains(d.Text, name) {
				d.lacks = ", which passed only with " + skillmd.Code(name)
				return false
			}
			passes = append(passes, passed(runs))
		case len(p.pieces()) > 0 && !slices.ContainsFunc(runs, func(s *observe.Step) bool { return s.Call.Failed }) &&
			!slices.ContainsFunc(p.pieces(), func(piece pattern) bool { return len(passed(c.runsOf(piece))) == 0 }):
			passes, pieced = append(passes, passed(c.runsOf(p.pieces()[0]))), true
		default:
			return len(runs) > 0 && !ordered && d.Kind != domain.Recipe && len(patterns) == 1 || c.isQuoted(d, code, ordered)
		}
	}
	if len(passes) == 0 {
		return c.isQuoted(d, code, ordered)
	}
	if !writesAsSeen(code, slices.Concat(passes...)) {
		return false
	}
	if pieced {
		d.doubt(guard.PiecedUp)
	}
	for _, steps := range passes {
		last := steps[len(steps)-1]
		d.cite(last.Call.Evidence(domain.Pass))
		if d.Program == "" {
			d.Program = last.Head
		}
	}
	if d.passes = append(d.passes, passes...); !isSubject && !d.Runs(code) {
		d.Commands = append(d.Commands, code)
	}
	return true
}

// checkSetting reports whether flags or variables were part of a command that passed, or are only quoted.
func (c *Checker) checkSetting(d *draft, code string, ordered bool) bool {
	script := "program " + code
	if code[0] != '-' {
		script = code + " program"
	}
	patterns := patternsOf(script)
	if len(patterns) != 1 {
		return c.isQuoted(d, code, ordered)
	}
	p := patterns[0]
	tried := c.stepsWith(func(s *observe.Step) bool {
		p.program = s.Words[0].Text
		return p.matches(s)
	})
	if passes := passed(tried); len(passes) > 0 {
		d.passes = append(d.passes, passes)
		return true
	}
	isInError := d.failure != nil && !ordered && code[0] == '-' && slices.ContainsFunc(tried, func(s *observe.Step) bool { return slices.Contains(d.failure.Failures, s) })
	// What a person typed or a program printed is no quotation once it has been tried, and has never passed.
	return isInError || len(tried) == 0 && c.isQuoted(d, code, ordered)
}

// isQuoted reports whether a span is the words of a person, of the project's instructions or of its code. It may
// also be those of a cited item or its output, unless the line orders it: no instruction is taken from a program's output.
func (c *Checker) isQuoted(d *draft, code string, ordered bool) bool {
	for _, item := range d.cited {
		if item.Kind == dossier.Note {
			continue
		}
		for _, said := range item.Said {
			if holds(strings.Join(said.Sentences, " "), code) {
				return true
			}
		}
		if holds(item.Cause, code) && (!ordered || !c.isProgram(code)) && holds(code, item.Cause) {
			return true
		}
		if !ordered && (holds(item.Text, code) || slices.ContainsFunc(item.Failures, func(s *observe.Step) bool { return holds(s.Call.Output(), code) })) {
			return true
		}
	}
	if c.isProgram(code) || setting.MatchString(code) {
		return !ordered && holds(c.Documented, code)
	}
	// What looks like a command of no known program may be a flag's value, such as `iPhone 17 Pro`, or code, such as `import type`.
	isValue := func(s *observe.Step) bool {
		return s.Passed() && slices.ContainsFunc(s.Args, func(a observe.Arg) bool {
			return a.Value.Text == code && a.Flag != "-m" && a.Flag != "-c" || strings.HasSuffix(a.Value.Text, "="+code)
		})
	}
	return len(c.stepsWith(isValue)) > 0 || slices.ContainsFunc(c.Project.Sessions, func(s *observe.Session) bool {
		// Edit.Diff would have the digests keep every diff.
		return slices.ContainsFunc(s.Edits, func(e observe.Edit) bool {
			return !isProse(e.Path) && strings.Contains(s.Events()[e.Position()].Diff, code)
		})
	})
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".txt", ".rst"}, path.Ext(file))
}

// isProgram reports whether a span starts with a program that the project's sessions ran.
func (c *Checker) isProgram(code string) bool {
	patterns := patternsOf(code)
	return len(patterns) > 0 && len(c.steps()[path.Base(patterns[0].program)]) > 0
}
