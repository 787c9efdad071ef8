package remedy

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
)

// NamesPath reports whether an error names an operand, or has a line with only the folder that it is in.
func NamesPath(output, operand string) bool {
	return observe.Mentions(output, operand) || strings.Contains(output, "\n"+path.Dir(operand)+"\n")
}

// Items returns the parts of the lists, such as a,b,c, that a step gives to its flags.
func Items(s *observe.Step) []string {
	var all []string
	for _, a := range s.Args {
		if strings.Contains(a.Value.Text, ",") && !strings.Contains(a.Value.Text, " ") {
			all = append(all, strings.Split(a.Value.Text, ",")...)
		}
	}
	return all
}

// Operands returns a step's operands up to any "--", after which they are another program's.
func Operands(s *observe.Step) []observe.Arg {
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

// SharedWords counts the words that two steps have in common, and those of the shorter one.
// Programs, messages and inline scripts are left out, and a path counts as its last name.
func SharedWords(a, b *observe.Step) (shared, fewest int) {
	x, y := wordsOf(a), wordsOf(b)
	for word := range x {
		if y[word] {
			shared++
		}
	}
	return shared, min(len(x), len(y))
}

func wordsOf(s *observe.Step) map[string]bool {
	var text strings.Builder
	for _, w := range slices.DeleteFunc(slices.Clone(s.Words[1:]), func(w shell.Word) bool { return !s.Reads() && strings.ContainsAny(w.Text, " \n") }) {
		if path.Ext(w.Text) != "" && !s.Reads() {
			w.Text = path.Base(w.Text)
		}
		text.WriteString(w.Text + " ")
	}
	return observe.Set(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`|\=/'"-`, r) {
			return ' '
		}
		return r
	}, text.String()))
}
