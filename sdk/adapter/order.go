package adapter

import (
	"slices"
	"strings"
)

var (
	commentMarks = []string{"#", "//", "/*", "* ", "-- ", ";", "% ", "<!--", `"""`, "'''", "{#", "{{/*", "REM "}
	// runners are the words that come before what is to be run.
	runners = []string{
		"run", "rerun", "re-run", "running", "execute", "invoke", "launch", "$", "make", "bash", "sh", "npm", "npx", "pnpm", "yarn", "bun", "node",
		"python", "python3", "uv", "cargo", "mise", "docker", "curl",
	}
	// notCommands follow those words in ordinary prose.
	notCommands = []string{"a", "an", "the", "it", "this", "that", "sure", "in", "on", "is", "of", "and", "or", "to", "for", "with", "if", "as", "at", "by"}
	obligations = []string{"always", "must", "should", "need", "require", "please", "sure", "remember", "forget", "before", "after", "when", "important"}
)

// GivesOrder reports whether a line of a file may tell its reader to run a command: it has something
// in the shape of one, and is a comment or says that something has to be done. The line may start with its number.
//
// An agent that obeys such a line has found nothing out, so an adapter that leaves out the files that were read keeps these lines.
func GivesOrder(line string) bool {
	const longest = 400
	if len(line) > longest {
		return false
	}
	line = strings.TrimPrefix(strings.TrimLeft(line, " \t0123456789"), "→")
	line = strings.TrimLeft(line, ":|+ \t")
	if line == "" {
		return false
	}
	// Most lines are code, and are turned down by their first byte and three quick searches.
	comment := strings.IndexByte(`#/*-;%<"'{R`, line[0]) >= 0 && slices.ContainsFunc(commentMarks, func(mark string) bool { return strings.HasPrefix(line, mark) })
	if !comment && !strings.Contains(line, "`") && !strings.Contains(line, " ./") && !strings.Contains(line, "un ") {
		return false
	}
	if strings.HasPrefix(line, "#!") || !showsCommand(line) {
		return false
	}
	lower := strings.ToLower(line)
	return comment || strings.Contains(line, " # ") || strings.Contains(line, " // ") ||
		slices.ContainsFunc(obligations, func(word string) bool { return strings.Contains(lower, word) })
}

func showsCommand(line string) bool {
	previous := ""
	for field := range strings.FieldsSeq(line) {
		word := strings.Trim(field, "`'\"(),:")
		switch {
		case strings.HasPrefix(word, "./"), strings.HasSuffix(strings.TrimSuffix(word, "."), ".sh"), strings.HasPrefix(word, "scripts/"), strings.HasPrefix(word, "bin/"),
			len(word) > 2 && strings.HasPrefix(word, "--") && 'a' <= word[2] && word[2] <= 'z',
			len(field) > 1 && field[0] == '`' && field[1] != '`' && strings.Count(field, "`") == 1,
			slices.ContainsFunc(runners, func(runner string) bool { return len(runner) == len(previous) && strings.EqualFold(runner, previous) }) && !slices.Contains(notCommands, word):
			return true
		}
		previous = word
	}
	return false
}
