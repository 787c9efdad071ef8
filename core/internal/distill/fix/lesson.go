package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// The tasks of the lessons that go to the person's own skills.
const (
	Sandbox = "sandbox"
	Shell   = "shell"
)

var (
	forbidden    = lazy.MustCompile(`(?i)not permitted|read-only file system|sandbox`)
	installedAt  = lazy.MustCompile(`(?:^|[(:])(?:~|\$HOME|/usr|/opt|/Library|/Applications|/nix)/`)
	notInstalled = lazy.MustCompile(`command not found|: not found|not recognized`)
)

// lesson words a fix that no guard dropped.
func (m *Miner) lesson(f fix) domain.Lesson {
	head, example := commonHead(f.cured), f.example()
	claim := []string{kindNames[f.kind], f.name, f.detail, f.cause}
	if f.apart {
		claim = append(claim, head)
	}
	l := f.support.Lesson(domain.Fix, claim...)
	l.Cause, l.Program, l.Task, l.Remedy, l.Paths = f.cause, head, string(observe.TaskOf(head)), f.token(), f.paths()
	if f.apart {
		value, _ := valueIn(example.Step, f.name)
		l.Remedy += "=" + value
	}
	switch {
	case f.isSandbox():
		l.Personal, l.Task = true, Sandbox
	case f.isLocal():
		l.Personal, l.Task = true, Shell
	}
	l.Evidence = slices.Concat(
		observe.Cite(domain.Failure, f.met),
		observe.Led(example.Step.Call.Evidence(domain.Pass), observe.Cite(domain.Pass, observe.Moments(f.passes))))
	if q, ok := quirkOf(f.cause); ok && f.kind == respell {
		l.Text, l.Cause = q.advice(f.shown), q.cause
		return l
	}
	l.Subject, l.Failed, l.Text = f.subject, failedForm(f.cured, f.token()), m.sentence(f, l.Personal)
	if _, showsExample := f.action(); showsExample {
		l.Commands = []string{example.Command}
	}
	return l
}

func (m *Miner) sentence(f fix, personal bool) string {
	code := skillmd.Code
	action, showsExample := f.action()
	if showsExample {
		action += code(f.example().Command)
	}
	failure := code(f.subject) + " fails with " + code(f.cause)
	switch {
	case f.kind == oneOperand:
		return fmt.Sprintf("Give %s a single name or pattern at a time: with more it fails with %s.", code(f.subject), code(f.cause))
	case (f.kind == dropFlag || f.kind == dropOperand || f.kind == dropItem) && !personal:
		return fmt.Sprintf("Do not pass %s to %s: it fails with %s.", code(f.dropped()), code(f.subject), code(f.cause))
	case len(f.paths()) > 0:
		return fmt.Sprintf("For %s only: if %s, %s.", listOf(f.paths()), failure, action)
	case personal && !f.swapsProgram():
		return fmt.Sprintf("In %s, if %s, %s.", skillmd.Prose(m.project.Name), failure, action)
	case showsExample && f.subject == commonHead(f.cured) && m.alwaysNeeded(f):
		return fmt.Sprintf("Run %s: %s it fails with %s.", code(f.example().Command), f.otherwise(), code(f.cause))
	}
	return fmt.Sprintf("If %s, %s.", failure, action)
}

func listOf(paths []string) string {
	codes := make([]string, len(paths))
	for i, p := range paths {
		codes[i] = skillmd.Code(p)
	}
	if last := len(codes) - 1; last > 0 {
		return strings.Join(codes[:last], ", ") + " and " + codes[last]
	}
	return codes[0]
}

// alwaysNeeded reports whether the command has never passed without the fix, so that there is no point in trying.
func (m *Miner) alwaysNeeded(f fix) bool {
	return slices.Contains([]kind{wrap, setVariable, changeDir, addFlag}, f.kind) && !f.overrides() &&
		!slices.ContainsFunc(f.cured, func(s *observe.Step) bool { _, given := valueIn(s, f.setting()); return given }) &&
		!slices.ContainsFunc(m.project.Steps(f.subject), func(s *observe.Step) bool { return s.Passed() && !f.in(s) })
}

// swapsProgram reports whether the fix is only to call a program by another name, which needs no example.
func (f fix) swapsProgram() bool {
	return f.isOtherVersion() || (f.kind == substitute && f.passes[0].Reads())
}

// action words the remedy, and says whether the example is to follow it.
func (f fix) action() (text string, showsExample bool) {
	code, example := skillmd.Code, f.example()
	switch f.kind {
	case respell, oneOperand:
		return "", false
	case escalate:
		return "the sandbox is the cause, not your change: ask the user to approve running it outside the sandbox", false
	case wrap:
		return "run it through " + code(f.wrapper()) + ": ", true
	case setVariable:
		return "set " + code(f.name) + ": ", true
	case dropVariable:
		return "leave out " + code(f.name) + ": ", true
	case changeDir:
		if f.name == "" {
			return "the shell may still be in a subfolder: run it from the project root", false
		}
		return "run it in " + code(f.name) + ": ", true
	case replaceWord:
		return "use " + code(f.name) + ", not " + code(f.detail) + ": ", true
	case relocate:
		return "run it as " + code(f.name), false
	case dropFlag, dropOperand, dropItem:
		return "leave out " + code(f.dropped()), false
	case addFlag:
		if i := slices.IndexFunc(f.along, func(r remedy) bool { return r.kind == dropFlag && r.namedBy(f.cause) }); i >= 0 {
			return "use " + code(f.addedIn(example.Step)) + ", not " + code(f.along[i].name) + ": ", true
		}
		return "add " + code(f.addedIn(example.Step)) + ": ", true
	case runFirst:
		if folder := cleared(example.Step); folder != "" && slices.ContainsFunc(f.shown, func(s *observe.Step) bool { return joined(s.Words) != joined(example.Step.Words) }) {
			return "delete what earlier runs left in " + code(folder) + " and try again", false
		}
		return "run this and try again: ", true
	}
	if f.swapsProgram() {
		return "use " + code(example.Step.Words[0].Text) + " instead", false
	}
	return "run this instead: ", true
}

// wrapper returns the words that the example puts before the failed command, less any "--".
func (f fix) wrapper() string {
	words := joined(f.example().Step.Words)
	if before, _, found := strings.Cut(words, " -- "+commonHead(f.cured)); found {
		return before
	}
	return strings.TrimSuffix(f.name, " --")
}

// otherwise words the lack of the remedy.
func (f fix) otherwise() string {
	switch f.kind {
	case changeDir:
		return "from another folder"
	case wrap:
		return "without " + skillmd.Code(f.wrapper())
	}
	return "without " + skillmd.Code(f.token())
}

func (f fix) addedIn(s *observe.Step) string {
	for _, a := range s.Args {
		if !a.InHead && a.Flag == f.name && a.Value.Text == f.detail {
			return a.String()
		}
	}
	return strings.TrimSpace(f.name + " " + f.detail) // the run that passed spelt it in another way
}

// dropped returns the flag to leave out, with its value if that was always the same.
func (f fix) dropped() string {
	spellings := observe.Tally{}
	for _, s := range f.cured {
		for _, a := range s.Args {
			if a.Flag == f.name {
				spellings.Add(a.String(), s.Call.Moment)
			}
		}
	}
	if spelling, roots := spellings.Top(); roots > 1 && len(spellings) == 1 && !observe.Mentions(f.cause, f.name) {
		return spelling
	}
	return f.name
}

// isLocal reports whether the fix is about what this machine has installed.
func (f fix) isLocal() bool {
	pass := f.passes[0]
	if f.kind == setVariable {
		return slices.ContainsFunc(pass.Env, func(v shell.Variable) bool { return v.Name == f.name && installedAt.MatchString(v.Value.Text) })
	}
	return f.kind == respell || (f.kind == relocate && observe.NamesHome(f.name)) || (f.kind == substitute && notInstalled.MatchString(f.cause) && !strings.Contains(pass.Words[0].Text, "/"))
}
