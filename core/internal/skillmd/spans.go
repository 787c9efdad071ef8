package skillmd

import (
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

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

var (
	// clauseBreak ends the reach of a "never" or a "not".
	clauseBreak = lazy.MustCompile(`(?i)[.;:!?](?:\s|$)|\s[-–—]+\s|[()]|\b(?:but|so|then|unless|until|without|before|after|instead,|except|just|only|always)\b|` +
		`(?:,|\band)\s+(?:and\s+)?(?:run|use|try|pass|add|set|call|prefer|do\s+\x00)`)
	warnsOf = lazy.MustCompile(`(?i)\b(?:never|not|no|avoid|cannot|instead of|rather than|drop|omit|leave out|lacks?|rejects?|blocks?)\b|n['’]t\b`)
	// doubled matches a negation that makes an order, as in "do not forget to run".
	doubled = lazy.MustCompile(`(?i)\b(?:forget|fail|hesitate|skip|skipping|neglect|miss|afraid|why|wait|ask|need)\b|\b(?:never|not|n['’]t)\s+(?:\w+\s+)?(?:omit|drop|avoid|leave out)\b`)
	// condition matches a clause that only sets the scene for an order, as in "if it is not installed,".
	condition    = lazy.MustCompile(`(?i)^\s*(?:if|when|where|whenever|once|since|because|as)\b[^,]*,`)
	reportsFault = lazy.MustCompile(`(?i)^\s*(?:\w+\s+)?(?:fails|failing|errors|breaks|hangs|crashes|(?:is|are) (?:blocked|rejected|refused|denied|deprecated|not|missing)|` +
		`(?:does|do|will)(?: not|n['’]t)|has no|isn['’]t)\b`)
	ordersIt = lazy.MustCompile(`(?i)\b(?:run|rerun|re-run|running|execute|call|invoke|try|use|using|prefer|then|via|through|do|first)(?:\s+(?:this|it|as|again|just|only))*:?\s*$`)
)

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

func stanceOf(before, after string) Stance {
	const reach = 200 // bytes, so that a long line takes no quadratic time
	clause := before[max(0, len(before)-reach):]
	if breaks := clauseBreak.FindAllStringIndex(clause, -1); len(breaks) > 0 {
		clause = clause[breaks[len(breaks)-1][1]:]
	}
	clause = clause[len(condition.FindString(clause)):]
	switch {
	case warnsOf.MatchString(clause) && !doubled.MatchString(clause):
		return Warned
	case ordersIt.MatchString(before[max(0, len(before)-reach):]):
		return Ordered
	case reportsFault.MatchString(after[:min(len(after), reach)]):
		return Warned
	}
	return Named
}
