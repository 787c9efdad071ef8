// Package background puts together the output of a background command, which an agent looks at again and again.
package background

import (
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// Merge adds a part of a command's output to what is known of it, without the lines by which the two overlap.
// A command that keeps printing would make that grow without end, so past a size the part replaces it.
func Merge(known, part adapter.Text) adapter.Text {
	const mostKept = 16 << 10
	switch {
	case strings.Contains(string(known), string(part)):
		return known
	case strings.Contains(string(part), string(known)), len(known) > mostKept:
		return part
	}
	for rest := known; rest != ""; _, rest = escaped.CutLine(rest) {
		if escaped.HasPrefix(part, string(rest)+`\n`) {
			return known + part[len(rest):]
		}
	}
	return escaped.JoinLines(known, part)
}
