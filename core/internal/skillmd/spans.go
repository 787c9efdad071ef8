package skillmd

import "strings"

// Stance is what a line tells its reader about one of its code spans.
type Stance int

// The stances.
const (
	// Named is a span that the words around it neither order nor warn against. It may still be meant to be run.
	Named Stance = iota
	// Ordered is a span that the line says to run or to use.
	Ordered
	// Warned is a span that the line says to avoid, or reports as failing.
	Warned
)

// Span is a code span of a line.
type Span struct {
	Code   string
	Stance Stance
}

// Spans returns the code spans of one line of Markdown, and the line with a zero byte in the place of each.
// A run of backquotes that is never closed is left as prose.
func Spans(line string) (spans []Span, prose string) {
	var text strings.Builder
	for rest := strings.ReplaceAll(line, "\x00", ""); rest != ""; {
		before, code, after := cutSpan(rest)
		text.WriteString(before)
		if rest = after; code != "" {
			spans = append(spans, Span{Code: code})
			text.WriteByte(0)
		}
	}
	prose = text.String()
	at := -1
	for i := range spans {
		at += 1 + strings.IndexByte(prose[at+1:], 0)
		spans[i].Stance = stanceOf(prose[:at], prose[at+1:])
	}
	return spans, prose
}

// cutSpan cuts a text around its first code span. Code is empty if the first backquotes open none.
func cutSpan(text string) (before, code, after string) {
	run := func(from int) int { return len(text[from:]) - len(strings.TrimLeft(text[from:], "`")) }
	start := strings.IndexByte(text, '`')
	if start < 0 {
		return text, "", ""
	}
	width := run(start)
	for at := start + width; at < len(text); at += max(1, run(at)) {
		if run(at) == width {
			return text[:start], strings.TrimSpace(text[start+width : at]), text[at+width:]
		}
	}
	return text[:start+width], "", text[start+width:]
}
