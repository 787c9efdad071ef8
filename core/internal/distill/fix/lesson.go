package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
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
	installedAt  = lazy.MustCompile(`(?:^|[(:])(?:~|\$HOME|/usr|/opt|/Library|/Applications|/nix)/|^[A-Za-z]:/`)
	notInstalled = lazy.MustCompile(`command not found|: not found|not recognized`)
)

// lesson words a fix that no guard dropped.
func (m *Miner) lesson(f fix) domain.Lesson {
	head, example := commonHead(f.cured), f.example()
	claim := []string{remedy.KindNames[f.Kind], f.Name, f.Detail, f.cause}
	if f.apart {
		claim = append(claim, head)
	}
	l := f.support.Lesson(domain.Fix, claim...)
	l.Cause, l.Program, l.Task, l.Remedy, l.Paths = f.cause, head, string(observe.TaskOf(head)), f.Token(), f.paths()
	if f.apart {
		value, _ := valueIn(example.Step, f.Name)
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
	if q, ok := quirkOf(f.cause); ok && f.Kind == remedy.Respell {
		l.Text, l.Cause = q.advice(f.shown), q.cause
		return l
	}
	l.Subject, l.Failed, l.Text = f.subject, failedForm(f.cured, f.Token()), m.sentence(f, l.Personal)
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
	failure := code(f.cured[0].Typed(f.subject)) + " fails with " + code(f.cause)
	switch {
	case f.Kind == remedy.OneOperand:
		return fmt.Sprintf("Give %s a single name or pattern at a time: with more it fails with %s.", code(f.subject), code(f.cause))
	case (f.Kind == remedy.DropFlag || f.Kind == remedy.DropOperand || f.Kind == remedy.DropItem) && !personal:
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
	return slices.Contains([]remedy.Kind{remedy.Wrap, remedy.SetVariable, remedy.ChangeDir, remedy.AddFlag}, f.Kind) && !f.Overrides() &&
		!slices.ContainsFunc(f.cured, func(s *observe.Step) bool { _, given := valueIn(s, f.Setting()); return given }) &&
		!slices.ContainsFunc(m.project.Steps(f.subject), func(s *observe.Step) bool { return s.Passed() && !f.In(s) })
}

// swapsProgram reports whether the fix is only to call a program by another name, which needs no example.
func (f fix) swapsProgram() bool {
	return f.isOtherVersion() || (f.Kind == remedy.Substitute && f.passes[0].Reads())
}

// action words the remedy, and says whether the example is to follow it.
func (f fix) action() (text string, showsExample bool) {
	code, example := skillmd.Code, f.example()
	switch f.Kind {
	case remedy.Respell, remedy.OneOperand:
		return "", false
	case remedy.Escalate:
		return "the sandbox is the cause, not your change: ask the user to approve running it outside the sandbox", false
	case remedy.Wrap:
		return "run it through " + code(f.wrapper()) + ": ", true
	case remedy.SetVariable:
		return "set " + code(f.Name) + ": ", true
	case remedy.DropVariable:
		return "leave out " + code(f.Name) + ": ", true
	case remedy.ChangeDir:
		if f.Name == "" {
			return "the shell may still be in a subfolder: run it from the project root", false
		}
		return "run it in " + code(f.Name) + ": ", true
	case remedy.ReplaceWord:
		return "use " + code(f.Name) + ", not " + code(f.Detail) + ": ", true
	case remedy.Relocate:
		return "run it as " + code(example.Step.Typed(f.Name)), false
	case remedy.DropFlag, remedy.DropOperand, remedy.DropItem:
		return "leave out " + code(f.dropped()), false
	case remedy.AddFlag:
		if i := slices.IndexFunc(f.along, func(r remedy.Remedy) bool { return r.Kind == remedy.DropFlag && namedBy(r, f.cause) }); i >= 0 {
			return "use " + code(f.addedIn(example.Step)) + ", not " + code(f.along[i].Name) + ": ", true
		}
		return "add " + code(f.addedIn(example.Step)) + ": ", true
	case remedy.RunFirst:
		if folder := remedy.Cleared(example.Step); folder != "" && slices.ContainsFunc(f.shown, func(s *observe.Step) bool { return remedy.Joined(s.Words) != remedy.Joined(example.Step.Words) }) {
			return "delete what earlier runs left in " + code(folder) + " and try again", false
		}
		return "run this and try again: ", true
	}
	if f.swapsProgram() {
		return "use " + code(example.Step.Typed(example.Step.Words[0].Text)) + " instead", false
	}
	return "run this instead: ", true
}

// wrapper returns the words that the example puts before the failed command, less any "--".
func (f fix) wrapper() string {
	words := remedy.Joined(f.example().Step.Words)
	if before, _, found := strings.Cut(words, " -- "+commonHead(f.cured)); found {
		return before
	}
	return strings.TrimSuffix(f.Name, " --")
}

// otherwise words the lack of the remedy.
func (f fix) otherwise() string {
	switch f.Kind {
	case remedy.ChangeDir:
		return "from another folder"
	case remedy.Wrap:
		return "without " + skillmd.Code(f.wrapper())
	}
	return "without " + skillmd.Code(f.Token())
}

func (f fix) addedIn(s *observe.Step) string {
	for _, a := range s.Args {
		if !a.InHead && a.Flag == f.Name && a.Value.Text == f.Detail {
			return a.String()
		}
	}
	return strings.TrimSpace(f.Name + " " + f.Detail) // the run that passed spelt it in another way
}

// dropped returns the flag to leave out, with its value if that was always the same.
func (f fix) dropped() string {
	spellings := observe.Tally{}
	for _, s := range f.cured {
		for _, a := range s.Args {
			if a.Flag == f.Name {
				spellings.Add(a.String(), s.Call.Moment)
			}
		}
	}
	if spelling, roots := spellings.Top(); roots > 1 && len(spellings) == 1 && !observe.Mentions(f.cause, f.Name) {
		return spelling
	}
	return f.Name
}

// isLocal reports whether the fix is about what this machine has installed.
func (f fix) isLocal() bool {
	pass := f.passes[0]
	if f.Kind == remedy.SetVariable {
		return slices.ContainsFunc(pass.Env, func(v shell.Variable) bool { return v.Name == f.Name && installedAt.MatchString(v.Value.Text) })
	}
	return f.Kind == remedy.Respell || (f.Kind == remedy.Relocate && observe.NamesHome(f.Name)) || (f.Kind == remedy.Substitute && notInstalled.MatchString(f.cause) && !strings.Contains(pass.Words[0].Text, "/"))
}
