// Package remedy describes how a command that failed differs from a later one, such as by a flag or a variable.
package remedy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/lazy"
)

// Kind is a way of changing a command. Where two explain the same cures, the earlier is preferred.
type Kind int

// The kinds.
const (
	Respell Kind = iota
	Wrap
	Relocate
	SetVariable
	ChangeDir
	OneOperand
	DropItem
	ReplaceWord
	DropFlag
	DropOperand
	AddFlag
	DropVariable
	RunFirst
	Substitute
	Escalate
	// Unstated is the remedy of a written fix that changes no command, or none in a way that sessions show.
	Unstated
)

// KindNames go into lessons' IDs, and so must not change.
var KindNames = [...]string{
	Respell: "respell", Wrap: "wrap", Relocate: "relocate", SetVariable: "set", ChangeDir: "cd", ReplaceWord: "replace", DropFlag: "drop-flag",
	DropOperand: "drop-operand", AddFlag: "add", DropVariable: "unset", RunFirst: "first", Substitute: "instead", Escalate: "escalate",
	OneOperand: "one-operand", DropItem: "drop-item",
}

// Remedy is one difference between a command that failed and a later one.
type Remedy struct {
	Kind Kind
	// Name is the variable, flag, folder, wrapper, word or head that is new or gone.
	Name string
	// Detail is the value of an added flag, or the word that was replaced.
	Detail string
}

// Differences lists how a later step with the same head, or one that wraps it, differs from a failed one.
func Differences(failed, later *observe.Step, errors string) []Remedy {
	var found []Remedy
	if later.Call.Escalated && !failed.Call.Escalated {
		found = append(found, Remedy{Kind: Escalate})
	}
	if later.Dir != failed.Dir && !later.Outside && !failed.Outside {
		found = append(found, Remedy{Kind: ChangeDir, Name: later.Dir})
	}
	for _, v := range later.Env {
		if !slices.ContainsFunc(failed.Env, v.Same) && (!observe.IsIncidental(v.Name) || observe.Mentions(errors, v.Name)) {
			found = append(found, Remedy{Kind: SetVariable, Name: v.Name})
		}
	}
	for _, v := range failed.Env {
		if !hasVariable(later, v.Name) {
			found = append(found, Remedy{Kind: DropVariable, Name: v.Name})
		}
	}
	if Relocates(failed, later) {
		return append(found, Remedy{Kind: Relocate, Name: byPath(later)})
	}
	if wrapper := WrapperOf(failed, later); wrapper != "" {
		return append(found, Remedy{Kind: Wrap, Name: wrapper})
	}
	return append(found, argumentDifferences(failed, later, errors)...)
}

func argumentDifferences(failed, later *observe.Step, errors string) []Remedy {
	var found []Remedy
	gone, added := Only(failed, later), Only(later, failed)
	for _, a := range gone {
		// A word is taken to be replaced only if the error names it: otherwise the agent moved on to other work.
		i := slices.IndexFunc(added, func(b observe.Arg) bool { return b.Flag == a.Flag })
		switch {
		case i >= 0 && observe.Mentions(errors, a.Value.Text):
			found = append(found, Remedy{ReplaceWord, added[i].String(), a.String()})
			added = slices.Delete(added, i, i+1)
		case a.Flag != "" && !later.Has(a.Flag):
			found = append(found, Remedy{Kind: DropFlag, Name: a.Flag})
		case a.Flag == "" && i < 0 && NamesPath(failed.Call.Output(), a.Value.Text) && slices.ContainsFunc(later.Args, observe.Arg.IsOperand):
			found = append(found, Remedy{Kind: DropOperand, Name: a.Value.Text})
		}
	}
	for _, a := range added {
		found = append(found, Remedy{AddFlag, a.Flag, a.Value.Text})
	}
	return found
}

// Only returns the arguments that a has and b lacks.
func Only(a, b *observe.Step) []observe.Arg {
	return slices.DeleteFunc(slices.Clone(a.Args), func(arg observe.Arg) bool {
		return arg.InHead || arg.Incidental() || arg.Flag == "--" ||
			slices.ContainsFunc(b.Args, func(other observe.Arg) bool { return other.Key() == arg.Key() })
	})
}

func hasVariable(s *observe.Step, name string) bool {
	return slices.ContainsFunc(s.Env, func(v shell.Variable) bool { return v.Name == name })
}

// WrapperOf returns the words that later puts before the head of failed, as in "uv run", or "".
func WrapperOf(failed, later *observe.Step) string {
	if later.Reads() || later.Edits() || later.Inspects() != failed.Inspects() || observe.Utilities[later.Program()] {
		return ""
	}
	head := strings.Fields(failed.Head)
	for at := 1; at+len(head) <= len(later.Words); at++ {
		if slices.EqualFunc(head, later.Words[at:at+len(head)], func(a string, b shell.Word) bool { return a == b.Text }) {
			return Joined(later.Words[:at])
		}
	}
	return ""
}

// Relocates reports whether later runs the program of failed by a path, as in .venv/bin/pytest.
func Relocates(failed, later *observe.Step) bool {
	return later.Words[0].Text != failed.Words[0].Text && later.Program() == failed.Program() &&
		strings.Contains(later.Words[0].Text, "/") && !shell.IsAbs(later.Words[0].Text)
}

// byPath spells a step's program in one way, with or without a leading "./".
func byPath(s *observe.Step) string {
	if program := s.Words[0].Text; strings.Count(program, "/") < 2 {
		return program
	}
	return path.Clean(s.Words[0].Text)
}

// Joined returns the words as they would be typed.
func Joined(words []shell.Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.String()
	}
	return strings.Join(texts, " ")
}

// FirstKey identifies a step as something to run first: a utility by all its words, any other program by its head.
func FirstKey(s *observe.Step) string {
	if folder := Cleared(s); folder != "" {
		return "rm " + folder
	}
	if observe.Utilities[s.Program()] || s.Program() == "git" {
		return Joined(s.Words)
	}
	return s.Head
}

// Cleared returns the folder that a step deletes in, whatever the names there, if it is at least two levels down in the project.
func Cleared(s *observe.Step) string {
	last := path.Clean(s.Words[len(s.Words)-1].Text)
	if parts := strings.Split(last, "/"); s.Program() == "rm" && len(parts) > 1 && filepath.IsLocal(last) && last[0] != '~' {
		return path.Join(parts[:max(2, len(parts)-1)]...)
	}
	return ""
}

// In reports whether a step has the remedy applied.
func (r Remedy) In(s *observe.Step) bool {
	switch r.Kind {
	case Escalate:
		return s.Call.Escalated
	case ChangeDir:
		return s.Dir == r.Name
	case SetVariable:
		return hasVariable(s, r.Name)
	case DropVariable:
		return !hasVariable(s, r.Name)
	case Wrap:
		return strings.HasPrefix(Joined(s.Words), r.Name+" ")
	case AddFlag:
		return slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.Flag == r.Name && a.Value.Text == r.Detail })
	case DropFlag:
		return !s.Has(r.Name)
	case DropItem:
		return !slices.Contains(Items(s), r.Name)
	case OneOperand:
		return len(Operands(s)) <= 1
	case Relocate:
		return byPath(s) == r.Name
	case DropOperand:
		return !slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.Value.Text == r.Name })
	case ReplaceWord:
		return slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.String() == r.Name })
	case RunFirst:
		return FirstKey(s) == r.Name
	case Substitute:
		return FirstKey(s) == r.Name || s.Program() == r.Name
	}
	return false
}

// FlagOf returns the flag of an argument as it is typed, without its value.
func FlagOf(argument string) string {
	flag, _, _ := strings.Cut(strings.ReplaceAll(argument, "=", " "), " ")
	return flag
}

// Token is the word by which an error, a person or a document would name the remedy.
func (r Remedy) Token() string {
	if r.Kind == AddFlag && r.Name == "" {
		return r.Detail
	}
	return r.Name
}

// advice matches the words with which an error says what to do.
var advice = lazy.MustCompile(`(?i)\b(?:re-?run|run|running|try|use|using|pass|add|set|setting|forget|forgot|mean|must|to (?:fix|update|add|apply|install))\b`)

// StatedIn reports whether a failure's output advises the remedy, in one line or in two.
func (r Remedy) StatedIn(c *observe.Call) bool {
	token := r.Token()
	if len(token) <= 3 || !observe.Mentions(c.Output(), token) {
		return false
	}
	previous := ""
	for _, line := range c.Lines() {
		if before, after, found := strings.Cut(line, token); found && observe.Mentions(line, token) &&
			(advice.MatchString(before+" "+after) || (len(before) < 8 && advice.MatchString(previous))) {
			return true
		}
		previous = line
	}
	return false
}

// Overrides reports whether the remedy is a flag that makes a tool do what it had refused to.
func (r Remedy) Overrides() bool {
	return r.Kind == AddFlag && r.Detail == "" && observe.Overrides(r.Name)
}

// Setting returns the variable or the flag that the remedy gives a value to, or "".
func (r Remedy) Setting() string {
	switch {
	case r.Kind == SetVariable, r.Kind == AddFlag && r.Detail != "":
		return r.Name
	case r.Kind == ReplaceWord:
		if flag := FlagOf(r.Name); flag != r.Name {
			return flag
		}
	}
	return ""
}
