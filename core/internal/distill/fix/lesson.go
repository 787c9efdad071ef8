package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/form"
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

func (m *Miner) lesson(f fix) domain.Lesson {
	head := commonHead(f.cured)
	l := f.support.Lesson(domain.Fix, kindNames[f.kind], f.name, f.detail, f.cause)
	l.Cause, l.Program, l.Task, l.Remedy = f.cause, head, string(observe.TaskOf(head)), f.token()
	if f.kind != respell {
		l.Subject = f.subject
	}
	switch {
	case f.isSandbox():
		l.Personal, l.Task = true, Sandbox
	case f.isLocal():
		l.Personal, l.Task = true, Shell
	}
	example := m.example(f, head)
	action, showsExample := f.action(example)
	if showsExample {
		l.Commands = []string{example.Command}
		action += skillmd.Code(example.Command)
	}
	failure := skillmd.Code(f.subject) + " fails with " + skillmd.Code(f.cause)
	switch {
	case f.kind == respell:
		q, _ := quirkOf(f.cause)
		l.Text, l.Cause, l.Commands = q.advice(f.shown), q.cause, nil
	case (f.kind == dropFlag || f.kind == dropOperand) && !l.Personal:
		l.Text = fmt.Sprintf("Do not pass %s to %s: it fails with %s.", skillmd.Code(f.dropped()), skillmd.Code(f.subject), skillmd.Code(f.cause))
	case l.Personal && !f.cured[0].Reads():
		l.Text = fmt.Sprintf("In %s, if %s, %s.", skillmd.Prose(m.project.Name), failure, action)
	case showsExample && f.subject == head && m.alwaysNeeded(f, head):
		l.Text = fmt.Sprintf("Run %s: %s it fails with %s.", skillmd.Code(example.Command), f.otherwise(), skillmd.Code(f.cause))
	default:
		l.Text = fmt.Sprintf("If %s, %s.", failure, action)
	}
	l.Evidence = slices.Concat(
		observe.Cite(domain.Failure, f.untold(f.own())),
		observe.Led(example.Step.Call.Evidence(domain.Pass), observe.Cite(domain.Pass, observe.Moments(f.passes))))
	return l
}

// alwaysNeeded reports whether the command has never passed without the fix, so that there is no point in trying.
func (m *Miner) alwaysNeeded(f fix, head string) bool {
	return slices.Contains([]kind{wrap, setVariable, changeDir, addFlag}, f.kind) &&
		!slices.ContainsFunc(m.project.Steps(head), func(s *observe.Step) bool { return s.Passed() && !f.in(s) })
}

// example returns the command that shows the fix.
func (m *Miner) example(f fix, failedHead string) form.Form {
	if f.kind == setVariable && f.subject != failedHead {
		// A variable that a whole program needs is shown on its most used command.
		for _, head := range m.project.Heads() {
			if strings.HasPrefix(head, f.subject+" ") {
				f.passes = append(slices.Clip(f.passes), slices.DeleteFunc(slices.Clone(m.project.Steps(head)), func(s *observe.Step) bool {
					return !s.Passed() || !f.sameValueIn(s) || s.Call.Time.After(f.support.Last)
				})...)
			}
		}
		failedHead = commonHead(f.passes)
	}
	passes := slices.DeleteFunc(slices.Clone(f.passes), func(s *observe.Step) bool { return !strings.HasSuffix(s.Head, failedHead) })
	if len(passes) == 0 {
		head := commonHead(f.passes)
		passes = slices.DeleteFunc(slices.Clone(f.passes), func(s *observe.Step) bool { return s.Head != head })
	}
	// What the failures and their cures have in common is part of the command; the rest was one task's.
	usual := slices.Concat(passes, f.failures)
	if f.kind == runFirst || f.kind == substitute {
		usual = passes
	}
	var pinned []string
	for _, r := range append([]remedy{f.remedy}, f.along...) {
		switch {
		case r.kind == changeDir:
			pinned = append(pinned, "cd")
		case r.kind == replaceWord:
			pinned = append(pinned, flagOf(r.name))
		case r.kind == setVariable, r.kind == addFlag && !strings.HasPrefix(r.detail, "/"):
			pinned = append(pinned, r.token())
		case r.kind == runFirst && r == f.remedy && (observe.CountRoots(observe.Moments(passes)) == 1 || observe.Utilities[passes[0].Program()]):
			for _, a := range passes[0].Args {
				pinned = append(pinned, a.Flag+a.Value.Text, a.Flag)
			}
		}
	}
	return form.Of(passes, form.Options{Usual: usual, Pinned: pinned})
}

// action words the remedy, and says whether the example is to follow it.
func (f fix) action(example form.Form) (text string, showsExample bool) {
	code := skillmd.Code
	switch f.kind {
	case escalate:
		return "the sandbox is the cause, not your change: ask the user to approve running it outside the sandbox", false
	case wrap:
		return "run it through " + code(strings.TrimSuffix(f.name, " --")) + ": ", true
	case setVariable:
		return "set " + code(f.name) + ": ", true
	case dropVariable:
		return "leave out " + code(f.name) + ": ", true
	case changeDir:
		if f.name == "" {
			return "run it from the top folder of the project", false
		}
		return "run it in " + code(f.name) + ": ", true
	case replaceWord:
		return "use " + code(f.name) + ", not " + code(f.detail) + ": ", true
	case relocate:
		return "run it as " + code(f.name), false
	case dropFlag, dropOperand:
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
	if example.Step.Reads() {
		return "use " + code(example.Step.Head) + " instead", false
	}
	return "run this instead: ", true
}

// otherwise words the lack of the remedy.
func (f fix) otherwise() string {
	switch f.kind {
	case changeDir:
		return "from another folder"
	case wrap:
		return "without " + skillmd.Code(strings.TrimSuffix(f.name, " --"))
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
	return f.kind == respell || (f.kind == substitute && notInstalled.MatchString(f.cause) && !strings.Contains(pass.Words[0].Text, "/"))
}
