package adapter

import (
	"slices"
	"strings"
)

var obligations = []string{"always", "must", "should", "need", "require", "please", "sure", "remember", "forget", "before", "after", "when", "important"}

// GivesOrder reports whether a line of a file may tell its reader to run a command: it has something
// in the shape of one, and is a comment or says that something has to be done. The line may start with its number.
//
// An agent that obeys such a line has found nothing out, so an adapter that leaves out the files that were read keeps these lines.
func GivesOrder(line string) bool {
	const longest = 400
	if len(line) > longest {
		return false
	}
	line = withoutNumber(line)
	comment := startsComment(line)
	if (!comment && !hintsAtCommand(line)) || !showsCommand(line) {
		return false
	}
	if comment || strings.Contains(line, " # ") || strings.Contains(line, " // ") {
		return true
	}
	lower := strings.ToLower(line)
	return slices.ContainsFunc(obligations, func(word string) bool { return strings.Contains(lower, word) })
}

// The functions below see every line that an agent reads, so they make few calls.

func withoutNumber(line string) string {
	i := 0
	for i < len(line) && (line[i] == ' ' || line[i]-'0' < 10) {
		i++
	}
	if i < len(line) && line[i] == "→"[0] {
		line, i = strings.TrimPrefix(line[i:], "→"), 0
	}
	for i < len(line) && (line[i] == ' ' || line[i] == '\t' || line[i] == ':' || line[i] == '|' || line[i] == '+') {
		i++
	}
	return line[i:]
}

func startsComment(line string) bool {
	if line == "" {
		return false
	}
	switch line[0] {
	case '#':
		return !strings.HasPrefix(line, "#!")
	case ';':
		return true
	case '/':
		return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*")
	case '*', '%':
		return strings.HasPrefix(line[1:], " ")
	case '-':
		return strings.HasPrefix(line, "-- ")
	case '<':
		return strings.HasPrefix(line, "<!--")
	case '"', '\'':
		return len(line) >= 3 && line[1] == line[0] && line[2] == line[0]
	case '{':
		return strings.HasPrefix(line, "{#") || strings.HasPrefix(line, "{{/*")
	case 'R':
		return strings.HasPrefix(line, "REM ")
	}
	return false
}

// hintsAtCommand reports whether a line has a backtick, " ./" or the end of "run ".
func hintsAtCommand(line string) bool {
	i := 2
	for ; i+8 <= len(line); i += 8 {
		// Each byte of c is one of the line's, and the same bytes of a and b are the two before it.
		part := line[i-2 : i+8]
		a, b, c := wordAt(part), wordAt(part[1:]), wordAt(part[2:])
		path := a.unlike(' ') | b.unlike('.') | c.unlike('/')
		run := a.unlike('u') | b.unlike('n') | c.unlike(' ')
		if c.equal('`')|path.below(1)|run.below(1) != 0 {
			return true
		}
	}
	for ; i < len(line); i++ {
		if c := line[i]; c == '`' || (line[i-2] == 'u' && line[i-1] == 'n' && c == ' ') || (c == '/' && line[i-2:i] == " .") {
			return true
		}
	}
	return false
}

func showsCommand(line string) bool {
	afterRunner := false
	for start, end := 0, 0; start < len(line); start = end + 1 {
		for end = start; end < len(line) && line[end] > ' '; {
			end++
		}
		field := line[start:end]
		if field == "" {
			continue
		}
		word := withoutMarks(field)
		opensSpan := field[0] == '`' && len(field) > 1 && strings.IndexByte(field[1:], '`') < 0
		if opensSpan || isScriptOrFlag(word) || (afterRunner && !isProse(word)) {
			return true
		}
		afterRunner = isRunner(word)
	}
	return false
}

func withoutMarks(word string) string {
	isMark := func(c byte) bool {
		return c == '`' || c == '\'' || c == '"' || c == '(' || c == ')' || c == ',' || c == ':'
	}
	for word != "" && isMark(word[0]) {
		word = word[1:]
	}
	for word != "" && (isMark(word[len(word)-1]) || word[len(word)-1] == '.') {
		word = word[:len(word)-1]
	}
	return word
}

func isScriptOrFlag(word string) bool {
	if len(word) < 3 {
		return false
	}
	return word[:2] == "./" || word[len(word)-3:] == ".sh" || (word[:2] == "--" && word[2]-'a' < 26) ||
		(word[0] == 's' && strings.HasPrefix(word, "scripts/")) || (word[0] == 'b' && strings.HasPrefix(word, "bin/"))
}

// isRunner reports whether a word comes before what is to be run.
func isRunner(word string) bool {
	switch word {
	case "run", "Run", "RUN", "rerun", "re-run", "Re-run", "running", "execute", "Execute", "invoke", "Invoke", "launch", "Launch", "$",
		"make", "bash", "sh", "npm", "npx", "pnpm", "yarn", "bun", "node", "python", "python3", "uv", "cargo", "mise", "docker", "curl":
		return true
	}
	return false
}

// isProse reports whether a word follows such a one in an ordinary sentence, as in "make sure".
func isProse(word string) bool {
	switch word {
	case "", "a", "an", "the", "it", "this", "that", "sure", "in", "on", "is", "of", "and", "or", "to", "for", "with", "if", "as", "at", "by":
		return true
	}
	return false
}
