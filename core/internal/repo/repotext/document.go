package repotext

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

const bom = "\uFEFF"

var fencePattern = lazy.MustCompile("^[ \t]*(```+|~~~+)([^`]*)$")

// document is the lines of a Markdown file, without their line ends.
type document []line

func parse(text string) document {
	var raws []string
	for raw := range strings.Lines(strings.TrimPrefix(text, bom)) {
		raws = append(raws, strings.TrimRight(raw, "\r\n"))
	}
	d := make(document, len(raws))
	for i := 0; i < len(raws); i++ {
		end := literalEnd(raws, i)
		if end < 0 {
			d[i] = parseLine(raws[i])
			continue
		}
		for j := i; j <= end; j++ {
			d[j] = line{raw: raws[j], literal: true}
		}
		i = end
	}
	return d
}

// literalEnd returns the last line of the frontmatter or code block that starts at a line, or -1. One that is never closed does not count.
func literalEnd(raws []string, start int) int {
	isRule := func(raw string) bool { return strings.TrimSpace(raw) == "---" }
	closes := isRule
	if open := fencePattern.FindStringSubmatch(raws[start]); open != nil {
		closes = func(raw string) bool {
			m := fencePattern.FindStringSubmatch(raw)
			return m != nil && strings.HasPrefix(m[1], open[1]) && strings.TrimSpace(m[2]) == ""
		}
	} else if start > 0 || !isRule(raws[0]) {
		return -1
	}
	if i := slices.IndexFunc(raws[start+1:], closes); i >= 0 {
		return start + 1 + i
	}
	return -1
}

// Mergeable returns why a file cannot be merged into, if it cannot.
func Mergeable(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("it is not UTF-8 text, which agents need; save it as that")
	}
	for i, l := range parse(text) {
		// A conflict in a code block may be an example, but one in the frontmatter is not.
		conflict := strings.HasPrefix(l.raw, "<<<<<<< ") || strings.HasPrefix(l.raw, ">>>>>>> ")
		if conflict && (!l.literal || i < parse(text).bodyStart()) {
			return fmt.Errorf("line %d marks a merge conflict; resolve it, keeping the lines of both sides", i+1)
		}
	}
	return nil
}

// bodyStart returns the first line after the frontmatter.
func (d document) bodyStart() int {
	isRule := func(l line) bool { return l.literal && strings.TrimSpace(l.raw) == "---" }
	if len(d) == 0 || !isRule(d[0]) {
		return 0
	}
	return slices.IndexFunc(d[1:], isRule) + 2
}

func (d document) String() string { return d.join("\n") }

func (d document) join(lineEnd string) string {
	var text strings.Builder
	for _, l := range d {
		text.WriteString(l.raw + lineEnd)
	}
	return text.String()
}

// lineEndOf returns the line end that most of a text's lines have.
func lineEndOf(text string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}

func (d document) where(test func(line) bool) document {
	return slices.DeleteFunc(slices.Clone(d), func(l line) bool { return !test(l) })
}

func (d document) has(test func(line) bool) bool { return slices.ContainsFunc(d, test) }

// prose returns the lines of the body that are neither blank, nor headings, nor list items.
func (d document) prose() document {
	return d[d.bodyStart():].where(func(l line) bool { return !l.isBlank() && !l.isHeading() && !l.isItem() })
}

// sectionOf returns the heading of the section that a line is in, and the list item before it there. Either may be the zero line.
func (d document) sectionOf(i int) (heading, previous line) {
	for _, l := range slices.Backward(d[:i]) {
		if l.isSection() {
			return l, previous
		}
		if l.isItem() && !previous.isItem() {
			previous = l
		}
	}
	return line{}, previous
}

// with returns the document with a list item of another, in the section and after the item that it follows there.
func (d document) with(from document, i int) document {
	item := from[i]
	heading, previous := from.sectionOf(i)
	start := d.bodyStart()
	if heading.raw != "" {
		if start = 1 + slices.IndexFunc(d, func(l line) bool { return l.isSection() && l.raw == heading.raw }); start == 0 {
			d = append(slices.Clone(d), line{}, heading)
			start = len(d)
		}
	}
	end := len(d)
	if n := slices.IndexFunc(d[start:], line.isSection); n >= 0 {
		end = start + n
	}
	for end > start && d[end-1].isBlank() {
		end--
	}
	if n := slices.IndexFunc(d[start:end], previous.sameWords); n >= 0 {
		// The item goes after all that is indented below its neighbour.
		at := start + n + 1
		for at < end && !d[at].isBlank() && len(d[at].raw)-len(strings.TrimLeft(d[at].raw, " \t")) > len(item.indent) {
			at++
		}
		return slices.Insert(slices.Clone(d), at, item)
	}
	item.raw, item.indent = strings.TrimLeft(item.raw, " \t"), ""
	if end > 0 && d[end-1].isItem() {
		return slices.Insert(slices.Clone(d), end, item)
	}
	return slices.Insert(slices.Clone(d), end, line{}, item)
}

// tidied returns the document without empty sections, and without blank lines that are doubled or come last.
func (d document) tidied() (tidy document) {
	for i, l := range d {
		next := slices.IndexFunc(d[i+1:], func(l line) bool { return !l.isBlank() })
		switch {
		case l.literal:
		case l.isSection() && (next < 0 || d[i+1+next].isSection()):
			continue
		case l.isBlank() && len(tidy) > 0 && tidy[len(tidy)-1].isBlank():
			continue
		}
		tidy = append(tidy, l)
	}
	for len(tidy) > 0 && tidy[len(tidy)-1].isBlank() {
		tidy = tidy[:len(tidy)-1]
	}
	return tidy
}

// lineMerge brings the library's lines in one document up to date.
type lineMerge struct {
	key Key
	// wanted holds the library's tagged lines in their sections.
	wanted document
	// elsewhere holds other lines that agents get, which need no repeating.
	elsewhere document
	// stays reports whether a line of the library's that is not wanted is to be kept all the same. It may be nil.
	stays func(line) bool
}

// into returns the merged document, and whether that differs.
func (m lineMerge) into(d document) (merged document, changed bool) {
	others := slices.Concat(m.elsewhere, d.where(func(l line) bool { return !m.key.wrote(l) }))
	var due []int
	for i, l := range m.wanted {
		if l.isTagged() && !others.has(l.repeats) {
			due = append(due, i)
		}
	}
	for _, l := range d {
		if !m.key.wrote(l) {
			merged = append(merged, l)
			continue
		}
		at := slices.IndexFunc(due, func(i int) bool { return m.wanted[i].claim == l.claim })
		if at < 0 {
			if m.stays != nil && m.stays(l) {
				merged = append(merged, l)
			}
			continue
		}
		if wanted := m.wanted[due[at]]; wanted.text != l.text {
			l = parseLine(l.indent + strings.TrimLeft(wanted.raw, " \t"))
		}
		merged, due = append(merged, l), slices.Delete(due, at, at+1)
	}
	for _, i := range due {
		merged = merged.with(m.wanted, i)
	}
	if merged.String() == d.String() {
		return d, false
	}
	return merged.tidied(), true
}
