package observe

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/winshell"
)

// Step is one simple command of a call.
type Step struct {
	*Invocation
	Call *Call

	outcome outcome
}

// Invocation is a simple command as it was typed. The steps of a project that were typed alike share one, so that it is
// analysed once. Paths in it are relative to the project where they can be.
type Invocation struct {
	shell.Command
	// Outside says that it did not run in the project.
	Outside bool
	// Head is the program with its sub-commands, task or script: "go test", "npm run check".
	Head string
	// Args are all of its words, with each flag joined to its value.
	Args []Arg
	// Signature is the same for steps that differ only in what is incidental.
	Signature string

	effect effect
	// stored is its form in a digest.
	stored string
	// chain holds the positions of its head's words, and task is that of the head.
	chain []int
	task  Task
	// wording holds the words of its head, and its options.
	wording []string

	// These are worked out when they are first asked for.
	rehearsing, heading sync.Once
	rehearses           bool
	fullHead            string
}

// Task says what kind of work the head does.
func (v *Invocation) Task() Task { return cmp.Or(v.task, Tool) }

// Once returns a function that calls analyse only for the first step of each invocation, and else gives that result again.
// It is not safe for concurrent use.
func Once[T any](analyse func(*Step) T) func(*Step) T {
	known := map[*Invocation]T{}
	return func(s *Step) T {
		result, ok := known[s.Invocation]
		if !ok {
			result = analyse(s)
			known[s.Invocation] = result
		}
		return result
	}
}

// Arg is a word of the head, a flag with its value if it has one, or an operand.
type Arg struct {
	InHead bool
	Flag   string
	// Separator is "=" or " " if the flag has a value.
	Separator string
	Value     shell.Word
}

// IsOperand reports whether the argument is neither a flag nor part of the head.
func (a Arg) IsOperand() bool { return !a.InHead && a.Flag == "" }

// IsTarget reports whether the argument picks the part of a workspace that is to run, as --filter does.
func (a Arg) IsTarget() bool {
	return a.Flag == "--filter" || a.Flag == "--package" || a.Flag == "--workspace"
}

// Key is the same for all spellings of an argument.
func (a Arg) Key() string {
	if a.Separator == "" {
		return a.Flag + strings.TrimRight(a.Value.Text, "/")
	}
	return a.Flag + "=" + a.Value.Text
}

// String returns the argument as it could be typed.
func (a Arg) String() string {
	if a.Flag != "" && a.Separator == "" {
		return a.Flag
	}
	return a.Flag + a.Separator + a.Value.String()
}

// Incidental reports whether the argument only changes how much is printed, or the like.
func (a Arg) Incidental() bool { return incidentalFlags[a.Flag] }

type effect int

const (
	works effect = iota
	reads
	edits
	asks
)

func newStep(c *Call, command shell.Command, root, cwd string) *Step {
	s := &Step{Invocation: &Invocation{Command: command}, Call: c}
	dir := s.Dir
	// On Windows, a script with nothing that PowerShell lacks may be PowerShell's. Git Bash can run that form too.
	if s.Dialect == winshell.POSIX && winshell.HasDrive(cwd) && len(s.Env) == 0 && !strings.Contains(c.Script, "&&") {
		s.Dialect = winshell.PowerShell
	}
	if !shell.IsAbs(dir) {
		dir = path.Join(cwd, dir)
	}
	s.Dir = inCheckout(root, dir)
	s.Outside = command.Dir == shell.Elsewhere || (s.Dir == dir && root != "" && root != "/") || strings.HasPrefix(s.Dir, "..")
	if s.Dir == "." || s.Dir == root {
		s.Dir = ""
	}
	for i := range s.Words {
		s.Words[i].Text = portable(s.Words[i].Text, dir)
	}
	for i := range s.Env {
		if value := &s.Env[i].Value; len(dir) > 1 && strings.HasPrefix(value.Text, dir) {
			value.Text, value.Expands = "$PWD"+value.Text[len(dir):], true
		} else {
			value.Text = portable(value.Text, "")
		}
	}
	if s.Words[0].Text == "git" && len(s.Words) > 3 && s.Words[1].Text == "-C" {
		s.Outside = s.Outside || s.Words[2].Text != "."
		s.Words = slices.Delete(s.Words, 1, 3)
	}
	s.effect = effectOf(s)
	return s
}

// inCheckout returns a folder relative to the project's checkout, or to the worktree in or beside it that holds the folder.
func inCheckout(root, dir string) string {
	if rest, ok := strings.CutPrefix(dir, root); ok && len(root) > 1 {
		if above, inside, ok := strings.Cut(rest, "worktrees/"); ok && (len(above) == 1 || strings.HasPrefix(above, "/.")) {
			_, inside, _ = strings.Cut(inside, "/")
			return inside
		}
	}
	return relative(root, dir)
}

// portable writes an absolute path relative to dir or to the home folder.
func portable(word, dir string) string {
	if !shell.IsAbs(word) {
		return word
	}
	if rel := relative(dir, word); rel == "." {
		return rel
	} else if rel != word {
		return "./" + rel
	}
	if home := printed.HomeFolder.FindString(word); home != "" && strings.HasPrefix(word[len(home):], "/") {
		return "~" + word[len(home):]
	}
	return word
}

// NamesHome reports whether a command has a path in somebody's home folder.
func NamesHome(command string) bool {
	if strings.Contains(command, `$HOME\`) || strings.Contains(command, "%USERPROFILE%") {
		return true
	}
	return strings.Contains(command, "~/") || slices.ContainsFunc(strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(` ='":,`, r) }), printed.HomeFolder.MatchString)
}

// Typed returns a head, or the start of one, with its program as a Windows shell had it in this step.
func (s *Step) Typed(head string) string {
	if program, _, _ := strings.Cut(head, " "); s.Dialect != winshell.POSIX && path.Clean(program) == path.Clean(s.Words[0].Text) {
		return s.Words[0].String() + head[len(program):]
	}
	return head
}

// Reads reports whether the step only looks at things.
func (v *Invocation) Reads() bool { return v.effect == reads }

// Edits reports whether the step is a way of editing files.
func (s *Step) Edits() bool { return s.effect == edits }

// Asks reports whether the step only asks a program for its help or its version.
func (s *Step) Asks() bool { return s.effect == asks }

// Inspects reports whether the step has a tool show something, and so gets no task done.
func (s *Step) Inspects() bool {
	return slices.ContainsFunc(s.Args[1:], func(a Arg) bool { return a.InHead && inspections[a.Value.Text] })
}

// Sends reports whether the step calls an endpoint with a body, and so does more than look.
func (s *Step) Sends() bool {
	return strings.Contains(s.Head, "<id>") && slices.ContainsFunc([]string{"-f", "-F", "-d", "--field", "--raw-field", "--data", "--input"}, s.Has)
}

// MayLint reports whether the step runs a linter, if only among other things or through a commit's hook.
func (s *Step) MayLint() bool {
	return s.Head == "git commit" || slices.ContainsFunc(strings.Fields(s.Head), func(word string) bool { return taskNamed(word) == Lint })
}

// Has reports whether the step has the flag.
func (s *Step) Has(flag string) bool {
	return slices.ContainsFunc(s.Args, func(a Arg) bool { return a.Flag == flag })
}

func signatureOf(s *Invocation) string {
	var parts []string
	for _, v := range s.Env {
		parts = append(parts, v.Name+"="+v.Value.Text)
	}
	for _, a := range s.Args {
		if !a.InHead && !a.Incidental() {
			parts = append(parts, a.Key())
		}
	}
	slices.Sort(parts)
	return s.Dir + "\x00" + s.Head + "\x00" + strings.Join(parts, "\x00")
}

// asksLast reports whether a command has a flag that asks for help or a version, and is not given a value as a version or a host would be.
func asksLast(words []shell.Word) bool {
	for i, w := range words {
		if (w.Text == "--version" || w.Text == "-version" || w.Text == "-h" || w.Text == "-help") && (i == len(words)-1 || isFlag(words[i+1].Text)) {
			return true
		}
	}
	return false
}

func effectOf(s *Step) effect {
	program, first := s.Program(), ""
	if len(s.Words) > 1 {
		first = s.Words[1].Text
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(s.Words[1:], func(w shell.Word) bool { return slices.Contains(words, w.Text) })
	}
	if s.Dialect != winshell.POSIX {
		program = posixCounterpart(program)
	}
	if first == "git" && len(s.Words) > 2 && TaskOf(program) == Tool && !readers[program] {
		program, first = first, s.Words[2].Text // a proxy runs git
	}
	switch {
	case editors[program] || (program == "sed" && has("-i", "-i.bak", "-Ei")) || (program == "git" && gitEdits[first]):
		return edits
	case IsInterpreter(program) && takesInlineScript(first, s.Fed):
		return edits // an inline script may do anything
	case readers[program] && s.Writes:
		return edits
	case readers[program] || (program == "git" && gitReads[first]):
		return reads
	case has("--help") || first == "version" || first == "help" || asksLast(s.Words):
		return asks
	}
	return works
}

// takesInlineScript reports whether an interpreter with this first argument runs a script from its arguments or its input.
func takesInlineScript(first string, fed bool) bool {
	return (fed && (first == "" || first == "-")) || slices.Contains([]string{"-c", "-e", "-lc", "-pi", "-0pi", "-i"}, first)
}
