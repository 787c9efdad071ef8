package fulltext

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/index"
)

// Query is what to look for.
type Query struct {
	// Text is only ever text: nothing in it is an operator.
	Text string
	// Limit is the number of sessions wanted.
	Limit int
	Filter
}

// Filter says which events may be found. An empty field allows all.
type Filter struct {
	Project, Agent string
	// Since and Before bound the event's time. An event with no time has that of its session's start.
	Since, Before time.Time
	// Failures allows only the commands that failed.
	Failures bool
}

// Period returns the filter's bounds in Unix seconds.
func (f Filter) Period() (since, before int64) {
	since, before = math.MinInt64, math.MaxInt64
	if !f.Since.IsZero() {
		since = f.Since.Unix()
	}
	if !f.Before.IsZero() {
		before = f.Before.Unix()
	}
	return since, before
}

func (f Filter) admits(t time.Time) bool {
	return (f.Since.IsZero() || !t.Before(f.Since)) && (f.Before.IsZero() || t.Before(f.Before))
}

// Atom names an atom by its session's key and its number in that session.
type Atom struct {
	Session string
	Number  int
}

// How much of a long query is looked up.
const (
	mostLines = 6
	mostTerms = 24
	// mostPhraseTerms of a line are looked up. The rest are compared with what that finds.
	mostPhraseTerms = 32
)

const (
	// leastShapeTerms is how many terms a line must have beside its paths and numbers, to be known without those.
	leastShapeTerms = 3
	// GapTerms is how many terms may stand in the place of a path or a number.
	GapTerms = 24
)

// line is one line of a query.
type line struct {
	folded string
	terms  []string
	// shape is nil if the line has no paths or numbers, or too little else.
	shape shape
	marks marks
	// isError says that it reads as an error.
	isError bool
	// weight is the line's share of the query.
	weight float64
}

// parsed is a query's text, ready to be looked up.
type parsed struct {
	// lines are those that are looked for as phrases.
	lines []line
	// terms are distinct.
	terms []string
	// isError says that some line reads as an error.
	isError bool
}

// parse prefers the lines that read as errors, since a pasted log has much else in it.
func parse(c cutter, text string) (p parsed) {
	var errs, others []string
	for l := range strings.Lines(plain(text)) {
		if printed.HasErrorWord(l) {
			errs = append(errs, l)
		} else {
			others = append(others, l)
		}
	}
	p.isError = len(errs) > 0
	for i, text := range append(errs, others...) {
		if len(p.lines) == mostLines && len(p.terms) == mostTerms {
			break
		}
		l := line{folded: fold(text), terms: index.Terms(text), isError: i < len(errs)}
		for _, term := range l.terms {
			if len(p.terms) < mostTerms && !slices.Contains(p.terms, term) {
				p.terms = append(p.terms, term)
			}
		}
		if len(l.terms) > 0 && len(p.lines) < mostLines && !slices.ContainsFunc(p.lines, func(other line) bool { return other.folded == l.folded }) {
			if s := c.shapeOf(text); s.terms() >= leastShapeTerms && s.terms() < len(l.terms) {
				l.shape = s
			}
			l.marks = c.marksOf(text)
			p.lines = append(p.lines, l)
		}
	}
	// One word by itself is no phrase.
	p.lines = slices.DeleteFunc(p.lines, func(l line) bool { return len(l.terms) == 1 && !strings.Contains(l.folded, " ") })
	return p
}

// phrase returns the pattern of some terms in a row.
func phrase(terms ...string) Pattern { return Pattern{terms[:min(len(terms), mostPhraseTerms)]} }

// near returns the pattern of a shape.
func near(s shape) (p Pattern) {
	terms := 0
	for _, run := range s {
		if terms < mostPhraseTerms {
			p, terms = append(p, phrase(run...)...), terms+len(run)
		}
	}
	return p
}
