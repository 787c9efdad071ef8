// Package bullet finds and changes the line that a lesson has in a SKILL.md. It does no I/O.
package bullet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/merge"
)

var (
	lead  = lazy.MustCompile(`^\s*(?:[-*+] +)?`)
	count = lazy.MustCompile(`(?: \(\d+ sessions?(?:, last [\d-]+)?\))?\s*$`)
)

// Text returns what a line says, without its list marker and its count of sessions.
func Text(line string) string {
	return count.ReplaceAllString(lead.ReplaceAllString(line, ""), "")
}

// Find returns a lesson's line in a file that nobody has edited, or "".
// A line that says exactly the lesson comes before a longer one that includes it.
func Find(file string, l domain.Lesson) string {
	var including string
	for line := range strings.SplitSeq(file, "\n") {
		switch {
		case l.Text == "" || !strings.Contains(line, l.Text):
		case Text(line) == Text(l.Line()):
			return line
		case including == "":
			including = line
		}
	}
	return including
}

// Follow returns a lesson's line as it was written, and as it is in an edited copy of that file.
// The second is "" if the line was deleted.
func Follow(written, edited string, l domain.Lesson) (was, is string) {
	was = Find(written, l)
	if was == "" || slices.Contains(strings.Split(edited, "\n"), was) {
		return was, was
	}
	return was, merge.Follow(written, edited, was)
}

var itemStart = lazy.MustCompile(`^\s*(?:[-*+]|\d+[.)]) +`)

// Items returns what each list item of a file's body says, by its first line. An item goes on until a blank line, a heading or the next item.
func Items(file string) (firsts, texts []string) {
	open := false
	for line := range strings.SplitSeq(file, "\n") {
		switch rest := strings.TrimSpace(line); {
		case itemStart.MatchString(line):
			firsts, texts, open = append(firsts, line), append(texts, Text(itemStart.ReplaceAllString(line, ""))), true
		case rest == "" || rest == "---" || strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "```"):
			open = false
		case open:
			texts[len(texts)-1] += " " + Text(rest)
		}
	}
	return firsts, texts
}

// Whole returns what a line of a file says, together with the lines that it was wrapped onto.
func Whole(file, line string) string {
	firsts, texts := Items(file)
	if i := slices.Index(firsts, line); i >= 0 {
		return texts[i]
	}
	return Text(line)
}

// Reword returns a line with the same indentation and list marker, and another text.
func Reword(line, text string) string { return lead.FindString(line) + text }

// Replace puts another line in the place of one of a file's, or deletes it if the other is "".
func Replace(file, line, other string) string {
	lines := strings.Split(file, "\n")
	switch i := slices.Index(lines, line); {
	case i < 0 || line == "":
	case other == "":
		lines = slices.Delete(lines, i, i+1)
	default:
		lines[i] = other
	}
	return strings.Join(lines, "\n")
}

// Counted returns a line that ends with the given count of sessions and day of the last, in place of any that it had.
func Counted(line string, sessions int, last time.Time) string {
	line = count.ReplaceAllString(line, "")
	if last.IsZero() {
		return fmt.Sprintf("%s (%d sessions)", line, sessions)
	}
	return fmt.Sprintf("%s (%d sessions, last %s)", line, sessions, last.Format(time.DateOnly))
}
