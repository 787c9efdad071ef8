package redact

import (
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/sdk/adapter"
)

// gap is the line that stands for what Clip left out.
const gap = "[…]"

// gapCost is the most that a gap adds.
const gapCost = len("\n" + gap + "\n")

// Clip returns s if it is no longer than limit. Otherwise it returns about
// limit bytes: the start of s, its end, and those lines between that look like
// the cause of a failure or an order to run a command, with a line "[…]" for each gap.
//
// Secrets near a cut are masked first, since no rule would know the part that
// is left. Others are not: the result must still go through [Redactor.Text].
func (r *Redactor) Clip(s string, limit int) string {
	if limit = max(0, limit); len(s) <= limit {
		return s
	}
	parts := choose(s, max(0, limit-gapCost))
	secrets := r.findNearCuts(s, parts)
	var b strings.Builder
	b.Grow(limit + gapCost)
	for i, part := range parts {
		if i > 0 {
			if b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
				b.WriteByte('\n')
			}
			b.WriteString(gap + "\n")
		}
		if part.len() > 0 {
			writeMasked(&b, s, part, secrets)
		}
	}
	return b.String()
}

// choose returns the parts of s to keep, in order. The first starts s and the
// last ends it, though either may be empty.
func choose(s string, budget int) []span {
	share := budget / 3
	middle := span{headEnd(s, share), tailStart(s, share)}
	parts := append(causes(s, middle, share), orders(s, middle, share/2)...)
	for _, p := range parts {
		budget -= p.len() + gapCost
	}
	head := headEnd(s, budget/2)
	return merge(append(parts, span{0, head}, span{tailStart(s, budget-head), len(s)}))
}

// orders returns the first lines within a part of s that tell their reader to run a command, up to a budget.
func orders(s string, within span, budget int) []span {
	var found selection
	from := within.start
	for line := range strings.Lines(s[within.start:within.end]) {
		if adapter.GivesOrder(line) {
			if found.add(s, span{from, from + len(line)}, budget); found.full() {
				break
			}
		}
		from += len(line)
	}
	return found.lines
}

// headEnd returns where to cut so as to keep at most n bytes from the start.
func headEnd(s string, n int) int {
	if i := strings.LastIndexByte(s[n/2:n], '\n'); i >= 0 {
		return n/2 + i + 1
	}
	return runeStart(s, n)
}

// tailStart returns where to cut so as to keep at most n bytes from the end.
func tailStart(s string, n int) int {
	from := len(s) - n
	if i := strings.IndexByte(s[from-1:len(s)-n/2-1], '\n'); i >= 0 {
		return from + i
	}
	return runeStart(s, min(len(s), from+utf8.UTFMax-1))
}

// runeStart moves i back to the start of the character that it lies in.
func runeStart(s string, i int) int {
	for at := i; at >= 0 && at > i-utf8.UTFMax; at-- {
		if utf8.RuneStart(byteAt(s, at)) {
			return at
		}
	}
	return i
}

func (r *Redactor) findNearCuts(s string, parts []span) []span {
	windows := make([]span, 0, 2*len(parts))
	for i := 1; i < len(parts); i++ {
		windows = append(windows, surroundings(s, parts[i-1].end), surroundings(s, parts[i].start))
	}
	var secrets []span
	for _, w := range merge(windows) {
		secrets = append(secrets, r.findWhole(s, w)...)
	}
	return merge(secrets)
}

// findWhole returns the secrets in a window of s, which it widens while one
// may go on past an edge: a mask over half a secret would disguise the rest.
func (r *Redactor) findWhole(s string, w span) []span {
	for {
		found := r.find(s[w.start:w.end])
		for i, p := range found {
			found[i] = span{w.start + p.start, w.start + p.end}
		}
		wider := w
		if len(found) > 0 && found[0].start < w.start+keyGap {
			wider.start = max(0, w.start-w.len())
		}
		if len(found) > 0 && found[len(found)-1].end > w.end-keyGap {
			wider.end = min(len(s), w.end+w.len())
		}
		if wider == w {
			return found
		}
		w = wider
	}
}

// surroundings returns as much round a cut as a rule needs to know a secret that
// crosses it: whole lines, and more of them for as long as they could be a key's.
func surroundings(s string, cut int) span {
	const step, reach = 256, 16 << 10
	w := span{max(0, cut-step), min(len(s), cut+step)}
	for w.start > max(0, cut-reach) && mayGoOn(s[w.start:w.start+step]) {
		w.start = max(0, w.start-step)
	}
	for w.end < min(len(s), cut+reach) && mayGoOn(s[w.end-step:w.end]) {
		w.end = min(len(s), w.end+step)
	}
	return span{runeStart(s, w.start), runeStart(s, w.end)}
}

// mayGoOn reports whether a secret could pass through chunk or start just outside it.
func mayGoOn(chunk string) bool {
	if strings.Count(chunk, "\n") < 2 {
		return true
	}
	for i := keyLine - 1; i < len(chunk); i += keyLine {
		if base64.at(chunk, i) && base64.skip(chunk, i)-base64.skipBack(chunk, i, 0) >= keyLine {
			return true
		}
	}
	return false
}
