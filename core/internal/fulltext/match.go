package fulltext

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/index"
)

// match is how well one event answers the query.
type match struct {
	// phrases is the share of the query's lines that it holds, and words the weight of the most terms that lie close together.
	phrases, words float64
	// holds says that it has one of the query's main lines, or all of its terms close together.
	holds bool
	// span is the best of what matched.
	span
}

// span is a stretch of a text, in bytes.
type span struct{ start, end int }

func (m match) beats(other match) bool {
	if m.phrases != other.phrases {
		return m.phrases > other.phrases
	}
	return m.words > other.words+rounding
}

// cutText is a text's terms, each with the span of its word.
type cutText struct {
	text  string
	terms []string
	spans []span
}

// over returns the span from one term to just before another.
func (t cutText) over(from, to int) span { return span{t.spans[from].start, t.spans[to-1].end} }

// match compares the query with an event's text, which is a command's output from the offset output on.
func (s *search) match(text string, output int) (m match) {
	t := cutText{text: text}
	s.cutter.each(text, func(terms []string, start, end int) {
		for _, term := range terms {
			at := span{start, end}
			const longWord = 200 // bytes, as in a language with no spaces
			if end-start > longWord && s.weights[term] > 0 {
				if i := strings.Index(text[start:end], term); i >= 0 {
					at = span{start + i, start + i + len(term)}
				}
			}
			t.terms, t.spans = append(t.terms, term), append(t.spans, at)
		}
	})
	m.words, m.span = t.densest(s.weights)
	total := 0.0
	for _, weight := range s.weights {
		total += weight
	}
	m.holds = m.words > 0 && m.words >= total-rounding
	var printed map[string]span
	if s.isError && m.words > 0 {
		printed = s.marksIn(text, output)
	}
	heaviest := 0.0
	for _, l := range s.lines {
		level, at := t.find(l)
		if whole, found := printed[l.marks.line]; found {
			level, at = wholeLine, whole
		} else if whole, found := printed[l.marks.shape]; found && level < wholeShape {
			level, at = wholeShape, whole
		}
		m.holds = m.holds || (level > 0 && s.isMain(l))
		if m.phrases += l.weight * level; l.weight*level > heaviest {
			heaviest, m.span = l.weight*level, at
		}
	}
	return m
}

// isMain reports whether a line says what the query is about. A short and common line beside a rare error does not.
func (s *search) isMain(l line) bool {
	const leastShare = 1.0 / 3 // of the weight of each line that counts
	return l.isError == s.isError && !slices.ContainsFunc(s.lines, func(other line) bool {
		return other.isError == s.isError && l.weight < leastShare*other.weight
	})
}

// marksIn returns the marks of a text's lines from an offset on, each with the first line that has it.
func (s *search) marksIn(text string, start int) map[string]span {
	found := map[string]span{}
	for line := range strings.Lines(text[start:]) {
		m := s.cutter.marksOf(line)
		for _, mark := range []string{m.line, m.shape} {
			if _, known := found[mark]; !known && mark != "" {
				found[mark] = span{start, start + len(strings.TrimSuffix(line, "\n"))}
			}
		}
		start += len(line)
	}
	return found
}

// densest returns the run of a few terms that holds the most weight, with each term counted once.
func (t cutText) densest(weights map[string]float64) (most float64, at span) {
	const window = 20 // terms
	var places []int
	for i, term := range t.terms {
		if weights[term] > 0 {
			places = append(places, i)
		}
	}
	for i, first := range places {
		var seen []string
		sum, last := 0.0, first
		for _, next := range places[i:] {
			if next-first >= window {
				break
			} else if term := t.terms[next]; !slices.Contains(seen, term) {
				seen, sum, last = append(seen, term), sum+weights[term], next
			}
		}
		if sum > most+rounding {
			most, at = sum, t.over(first, last+1)
		}
	}
	return most, at
}

// find returns how well the text holds a line, and where.
func (t cutText) find(l line) (level float64, at span) {
	for i := t.next(l.terms, 0, len(t.terms)); i >= 0; i = t.next(l.terms, i+1, len(t.terms)) {
		found := t.over(i, i+len(l.terms))
		// The line may begin and end with what gives no term, such as marks and small words.
		around := t.text[max(0, found.start-len(l.folded)):min(len(t.text), found.end+len(l.folded))]
		if strings.Contains(fold(around), l.folded) || (len(around) < len(t.text) && strings.Contains(fold(t.lines(found)), l.folded)) {
			return exact, found
		} else if level == 0 && len(l.terms) > 1 {
			level, at = sameTerms, found
		}
	}
	if level > 0 || l.shape == nil {
		return level, at
	}
	for i := t.next(l.shape[0], 0, len(t.terms)); i >= 0; i = t.next(l.shape[0], i+1, len(t.terms)) {
		if end := t.follow(l.shape[1:], i+len(l.shape[0])); end >= 0 {
			return sameShape, t.over(i, end)
		}
	}
	return 0, span{}
}

// lines returns the whole lines that a span touches.
func (t cutText) lines(at span) string {
	rest, _, _ := strings.Cut(t.text[at.end:], "\n")
	return t.text[strings.LastIndexByte(t.text[:at.start], '\n')+1 : at.end+len(rest)]
}

// next returns where a run of terms first starts, from one index up to another, or -1.
func (t cutText) next(run []string, from, to int) int {
	for i := from; i <= to && i+len(run) <= len(t.terms); i++ {
		if t.terms[i] == run[0] && slices.Equal(t.terms[i:i+len(run)], run) {
			return i
		}
	}
	return -1
}

// follow returns the end of the runs if they come in order from an index on, with short gaps, or else -1.
func (t cutText) follow(runs [][]string, from int) int {
	for _, run := range runs {
		at := t.next(run, from, from+GapTerms)
		if at < 0 {
			return -1
		}
		from = at + len(run)
	}
	return from
}

// excerpt returns a span with the rest of its first and last lines, as far as those are short.
func (at span) excerpt(text string) string {
	const margin, longest = 160, 1000 // bytes
	before, after := text[:at.start], text[at.end:]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	if len(before) > margin {
		start := len(before) - margin/2
		if space := strings.IndexByte(before[start:], ' '); space >= 0 {
			start += space + 1
		}
		for start < len(before) && !utf8.RuneStart(before[start]) {
			start++
		}
		before = "…" + before[start:]
	}
	rest := text[at.start : at.end+len(after)]
	if kept := index.Clip(rest, min(at.end-at.start+margin, longest)); len(kept) < len(rest) {
		rest = kept + "…"
	}
	return strings.TrimSpace(before + rest)
}
