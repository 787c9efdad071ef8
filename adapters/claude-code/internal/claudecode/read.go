package claudecode

import (
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// keptOfFile returns what is worth storing of a file that the Read tool showed: all of prose
// and of knack's own text, and of code only the lines that may have told the agent what to run.
func keptOfFile(input, content adapter.Text) adapter.Text {
	for _, prose := range []string{`.md\"`, `.txt\"`, `.rst\"`} {
		if strings.Contains(string(input), prose) {
			return content
		}
	}
	if strings.Contains(string(content), "knack:") {
		return content
	}
	var orders []string
	for line := range strings.SplitSeq(content.String(), "\n") {
		if adapter.GivesOrder(line) {
			orders = append(orders, line)
		}
	}
	return adapter.Escape(strings.Join(orders, "\n"))
}
