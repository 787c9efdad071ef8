package remedy

import (
	"path"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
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
