package fix

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
)

// kind is a way of changing a command. Where two explain the same cures, the earlier is preferred.
type kind int

const (
	respell kind = iota
	wrap
	relocate
	setVariable
	changeDir
	oneOperand
	dropItem
	replaceWord
	dropFlag
	dropOperand
	addFlag
	dropVariable
	runFirst
	substitute
	escalate
	// unstated is the remedy of a written fix that changes no command, or none in a way that sessions show.
	unstated
)

// kindNames go into lessons' IDs, and so must not change.
var kindNames = [...]string{
	respell: "respell", wrap: "wrap", relocate: "relocate", setVariable: "set", changeDir: "cd", replaceWord: "replace", dropFlag: "drop-flag",
	dropOperand: "drop-operand", addFlag: "add", dropVariable: "unset", runFirst: "first", substitute: "instead", escalate: "escalate",
	oneOperand: "one-operand", dropItem: "drop-item",
}

// remedy is one difference between a command that failed and a later one.
type remedy struct {
	kind kind
	// name is the variable, flag, folder, wrapper, word or head that is new or gone.
	name string
	// detail is the value of an added flag, or the word that was replaced.
	detail string
}

// differences lists how a later step with the same head, or one that wraps it, differs from a failed one.
func differences(failed, later *observe.Step, errors string) []remedy {
	var found []remedy
	if later.Call.Escalated && !failed.Call.Escalated {
		found = append(found, remedy{kind: escalate})
	}
	if later.Dir != failed.Dir && !later.Outside && !failed.Outside {
		found = append(found, remedy{kind: changeDir, name: later.Dir})
	}
	for _, v := range later.Env {
		if !slices.Contains(failed.Env, v) && (!observe.IsIncidental(v.Name) || observe.Mentions(errors, v.Name)) {
			found = append(found, remedy{kind: setVariable, name: v.Name})
		}
	}
	for _, v := range failed.Env {
		if !hasVariable(later, v.Name) {
			found = append(found, remedy{kind: dropVariable, name: v.Name})
		}
	}
	if relocates(failed, later) {
		return append(found, remedy{kind: relocate, name: byPath(later)})
	}
	if wrapper := wrapperOf(failed, later); wrapper != "" {
		return append(found, remedy{kind: wrap, name: wrapper})
	}
	return append(found, argumentDifferences(failed, later, errors)...)
}

func argumentDifferences(failed, later *observe.Step, errors string) []remedy {
	var found []remedy
	gone, added := only(failed, later), only(later, failed)
	for _, a := range gone {
		// A word is taken to be replaced only if the error names it: otherwise the agent moved on to other work.
		i := slices.IndexFunc(added, func(b observe.Arg) bool { return b.Flag == a.Flag })
		switch {
		case i >= 0 && observe.Mentions(errors, a.Value.Text):
			found = append(found, remedy{replaceWord, added[i].String(), a.String()})
			added = slices.Delete(added, i, i+1)
		case a.Flag != "" && !later.Has(a.Flag):
			found = append(found, remedy{kind: dropFlag, name: a.Flag})
		case a.Flag == "" && i < 0 && namesPath(failed.Call.Output, a.Value.Text) && slices.ContainsFunc(later.Args, observe.Arg.IsOperand):
			found = append(found, remedy{kind: dropOperand, name: a.Value.Text})
		}
	}
	for _, a := range added {
		found = append(found, remedy{addFlag, a.Flag, a.Value.Text})
	}
	return found
}

// only returns the arguments that a has and b lacks.
func only(a, b *observe.Step) []observe.Arg {
	return slices.DeleteFunc(slices.Clone(a.Args), func(arg observe.Arg) bool {
		return arg.InHead || arg.Incidental() || arg.Flag == "--" ||
			slices.ContainsFunc(b.Args, func(other observe.Arg) bool { return other.Key() == arg.Key() })
	})
}

func hasVariable(s *observe.Step, name string) bool {
	return slices.ContainsFunc(s.Env, func(v shell.Variable) bool { return v.Name == name })
}

// wrapperOf returns the words that later puts before the head of failed, as in "uv run", or "".
func wrapperOf(failed, later *observe.Step) string {
	if later.Reads() || later.Edits() || later.Inspects() != failed.Inspects() || observe.Utilities[later.Program()] {
		return ""
	}
	head := strings.Fields(failed.Head)
	for at := 1; at+len(head) <= len(later.Words); at++ {
		if slices.EqualFunc(head, later.Words[at:at+len(head)], func(a string, b shell.Word) bool { return a == b.Text }) {
			return joined(later.Words[:at])
		}
	}
	return ""
}

// relocates reports whether later runs the program of failed by a path, as in .venv/bin/pytest.
func relocates(failed, later *observe.Step) bool {
	return later.Words[0].Text != failed.Words[0].Text && later.Program() == failed.Program() &&
		strings.Contains(later.Words[0].Text, "/") && !path.IsAbs(later.Words[0].Text)
}

// byPath spells a step's program in one way, with or without a leading "./".
func byPath(s *observe.Step) string {
	if program := s.Words[0].Text; strings.Count(program, "/") < 2 {
		return program
	}
	return path.Clean(s.Words[0].Text)
}

func joined(words []shell.Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.String()
	}
	return strings.Join(texts, " ")
}

// firstKey identifies a step as something to run first: a utility by all its words, any other program by its head.
func firstKey(s *observe.Step) string {
	if folder := cleared(s); folder != "" {
		return "rm " + folder
	}
	if observe.Utilities[s.Program()] || s.Program() == "git" {
		return joined(s.Words)
	}
	return s.Head
}

// cleared returns the folder that a step deletes in, whatever the names there, if it is at least two levels down in the project.
func cleared(s *observe.Step) string {
	last := path.Clean(s.Words[len(s.Words)-1].Text)
	if parts := strings.Split(last, "/"); s.Program() == "rm" && len(parts) > 1 && filepath.IsLocal(last) && last[0] != '~' {
		return path.Join(parts[:max(2, len(parts)-1)]...)
	}
	return ""
}

// in reports whether a step has the remedy applied.
func (r remedy) in(s *observe.Step) bool {
	switch r.kind {
	case escalate:
		return s.Call.Escalated
	case changeDir:
		return s.Dir == r.name
	case setVariable:
		return hasVariable(s, r.name)
	case dropVariable:
		return !hasVariable(s, r.name)
	case wrap:
		return strings.HasPrefix(joined(s.Words), r.name+" ")
	case addFlag:
		return slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.Flag == r.name && a.Value.Text == r.detail })
	case dropFlag:
		return !s.Has(r.name)
	case dropItem:
		return !slices.Contains(items(s), r.name)
	case oneOperand:
		return len(operands(s)) <= 1
	case relocate:
		return byPath(s) == r.name
	case dropOperand:
		return !slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.Value.Text == r.name })
	case replaceWord:
		return slices.ContainsFunc(s.Args, func(a observe.Arg) bool { return a.String() == r.name })
	case runFirst:
		return firstKey(s) == r.name
	case substitute:
		return firstKey(s) == r.name || s.Program() == r.name
	}
	return false
}

// flagOf returns the flag of an argument as it is typed, without its value.
func flagOf(argument string) string {
	flag, _, _ := strings.Cut(strings.ReplaceAll(argument, "=", " "), " ")
	return flag
}

// token is the word by which an error, a person or a document would name the remedy.
func (r remedy) token() string {
	if r.kind == addFlag && r.name == "" {
		return r.detail
	}
	return r.name
}
