package xskill

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// sectionKind is the start of a section's heading.
type sectionKind string

const (
	initialQuery sectionKind = "## Initial Query"
	user         sectionKind = "## User"
	assistant    sectionKind = "## Assistant"
	toolCall     sectionKind = "## Tool Call:"
	toolOutput   sectionKind = "## Tool Output:"
	// other is any section that holds nothing of use.
	other sectionKind = "other"
)

const fence = "```"

// trimFence removes the spaces that Markdown allows after a fence.
func trimFence(line string) string {
	if strings.HasPrefix(line, fence) {
		return strings.TrimRight(line, " \t")
	}
	return line
}

type section struct {
	kind sectionKind
	// suffix is the rest of the heading.
	suffix string
	// line is that of the heading, from 1.
	line int
	body []string
}

func (s section) text() string { return strings.TrimSpace(strings.Join(s.body, "\n")) }

// parseHeading knows only the bridges' headings: messages have their own.
func parseHeading(line string) (s section, ok bool) {
	if !strings.HasPrefix(line, "## ") {
		return section{}, false
	}
	for _, kind := range []sectionKind{initialQuery, user, assistant, toolCall, toolOutput} {
		rest, found := strings.CutPrefix(line, string(kind))
		suffix := strings.TrimSpace(rest)
		isTool := kind == toolCall || kind == toolOutput
		// "## User (turn 2)" is a turn, and "## User stories" is not.
		if found && (suffix == "" || rest[0] == ' ' && (isTool || strings.ContainsAny(suffix[:1], "([#0123456789"))) {
			return section{kind: kind, suffix: suffix}, true
		}
	}
	ok = line == "## Patch" || line == "## System Note" || strings.HasPrefix(line, "## Event: ") || strings.HasPrefix(line, "## Part: ")
	return section{kind: other}, ok
}

// markOtherRoles gives a known heading to the messages of the system and of tools, which would else be read as the
// end of the message before. Only some bridges write those. In other files, such a heading is a message's own.
func markOtherRoles(lines []string) {
	title := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "# ") })
	if title < 0 || lines[title] != "# Trajectory" && !strings.HasPrefix(lines[title], "# Trae ") {
		return
	}
	for i, line := range lines {
		if slices.Contains([]string{"## System", "## Developer", "## Tool", "## Tool Calls", "## Unknown"}, line) {
			lines[i] = "## System Note"
		}
	}
}

func isHeading(line string) bool {
	_, ok := parseHeading(line)
	return ok
}

// splitSections also returns the lines before the first section.
func splitSections(lines []string) (header []string, sections []section) {
	start := slices.IndexFunc(lines, isHeading)
	if start < 0 {
		return lines, nil
	}
	for i := start; i < len(lines); {
		s, _ := parseHeading(lines[i])
		rest := lines[i+1:]
		if s.kind == toolCall || s.kind == toolOutput {
			s.body = rest[:toolLength(rest)]
		} else {
			s.body = rest[:messageLength(rest)]
		}
		s.line = i + 1
		sections = append(sections, s)
		i = s.line + len(s.body)
	}
	return lines[:start], sections
}

// toolLength finds the heading that follows a closing fence. Output is not
// escaped, so it may hold fences too, and they need not pair up.
func toolLength(lines []string) int {
	fences, last := 0, ""
	for i, line := range lines {
		if (fences == 0 || fences > 1 && last == fence) && isHeading(line) {
			return i
		}
		if strings.HasPrefix(line, fence) {
			fences++
		}
		if line != "" {
			last = line
		}
	}
	return len(lines)
}

// messageLength finds the first heading that is outside the message's fences.
func messageLength(lines []string) int {
	fenceEnd := -1
	for i, line := range lines {
		switch {
		case isHeading(line) && (i == 0 || lines[i-1] == "") && (i > fenceEnd || wasCut(lines[:i])):
			return i
		case i > fenceEnd && strings.HasPrefix(line, fence):
			fenceEnd = i + closingFence(lines[i:])
		}
	}
	return len(lines)
}

// closingFence returns the index of the line that closes the fence on the
// first, or zero if the next fence evidently opens another block.
func closingFence(lines []string) int {
	ticks := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], "`"))]
	for i := 1; i < len(lines); i++ {
		if !strings.HasPrefix(lines[i], ticks) {
			continue
		}
		if strings.Trim(lines[i], "` ") != "" || strings.HasPrefix(lines[i-1], string(toolOutput)) {
			return 0
		}
		return i
	}
	return 0
}

// wasCut reports whether a message has just the length at which the bridges
// cut one, which may leave a fence open.
func wasCut(body []string) bool {
	const queryCut, messageCut, blankLines = 500, 2000, 2
	if len(body) > messageCut {
		return false
	}
	length := utf8.RuneCountInString(strings.Join(body, "\n")) - blankLines
	return length == queryCut || length == messageCut
}
