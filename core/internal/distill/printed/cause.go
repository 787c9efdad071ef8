// Package printed reads what a command printed: whether that shows a failure, and the causes by which the failure is known again.
package printed

import (
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/lazy"
)

// Gap stands in a cause for what differs from one run to the next.
const Gap = "…"

var (
	errorWords = setOf(`abort aborted cannot can't conflict corrupt couldn't denied deprecated differ differs drift err error errors exception
		exceeded exclude expected expired fail failed failing failure fatal forbidden ignored illegal incompatible invalid mismatch missing must
		no not outdated panic refused refusing rejected required requires sigabrt sigkill sigsegv stale unable unauthorized unavailable
		undefined unexpected unknown unreachable unrecognized unresolved unset unsupported would`)
	// fillerWords say that something failed, or how much, and never why.
	fillerWords = setOf(`a above additional again all an and at be build by call caused check checks code command compile complete could details
		due during elifecycle err error errors execute execution exit exited fail failed failing failure failures fatal file files finished
		for found from goal has have in information is issue issues last line lint log make more most ms no non not npm occurred of on one or output
		panic pass passed please previous problem problems process recent recipe rerun result run running s script see setup skipped some status
		suite suites task terminated test tests the this time to total traceback undefined warning warnings was were while with zero
		expected actual received assertion assertionerror values value equal strictly got want but`)
	// errnos say too little without the clause before them.
	errnos = lazy.MustCompile(`^(?i:(?:error|fatal): )?(?i:operation not permitted|permission denied|no such file or directory|command not found|not found|file exists|` +
		`read-only file system)(?: [(\[].*)?$|(?i:unknown (?:flag|option|command)|unrecognized arguments?)$`)

	notAnError = lazy.MustCompile(`^(?:[✓✔√❯>+│|^$#-]|\d+ *[│|]|\d+ +\d+|=== |ok\s|PASS|FAIL\b|FAILED |at |File "|raise |throw |(?i:\[info|info|note|debug|usage|help:|for more info|success:)|[A-Z][a-z]+(?:ing|ed) \S+ v\d|test \S+ \.\.\. |\(pass\)|\(fail\)|"\w+":|--\w|\S+:(?:cd:)\d|\S*sh: (?:line \d+: )?cd: )`)
	// A warning is seldom why a command failed, unless it says that something could not be done.
	warning = lazy.MustCompile(`^(?i:\[?warn|⚠)`)
	refusal = lazy.MustCompile(`\bcan(?:'t|not)\b`)
	// afterword matches a pointer to help at the end of a line.
	afterword = lazy.MustCompile(` -> \[.*\]$`)
	// failsAt matches a line whose label alone makes it an error.
	failsAt   = lazy.MustCompile(`^(?:\[ERROR\] |E {3,}|[×✖✗] )`)
	lineLabel = lazy.MustCompile(`^(?:(?:\(eval\)|(?:/\S*/)?(?:ba|z|da)?sh)(?::\d+|: line \d+|: \d+)?: |\S+\.\w+:\d+(?::\d+)?:? +|npm (?:ERR!|error) |\[ERROR\] |E {3,}|[×✖✗!] )`)
	// unstable matches absolute paths, URLs, and words with numbers that change.
	unstable = lazy.MustCompile(`HTTP \d{3}\b|(?:https?://|[A-Z]:\\|\B~?/)[^\s:'"` + "`" + `),]+|\b[0-9a-f]{7,}\b|\b\d+(?:[.:]\d+)*[a-z]{0,2}\b`)
	// particular matches quotations and relative paths, which may or may not be the same each time.
	particular = lazy.MustCompile(`'[^']*'|"[^"]*"|` + "`[^`]*`" + `|[\w.…@-]*/[\w./…@-]+`)
	gaps       = lazy.MustCompile(`…(?:[\s,.:/-]*…)+`)
	// dangling matches what is left at the end of a cause that went on with a particular.
	dangling = lazy.MustCompile(`(?: (?:at|by|for|from|in|is|of|on|to|was|with)(?: line)? ['"` + "`" + `]?…['"` + "`" + `]?| \([^()]*…[^()]*\))[ .,:;]*$`)

	// outage matches errors of the network and of remote services, which pass by themselves.
	outage = lazy.MustCompile(`(?i)(?:connect\w*|operation|request|read|i/o|gateway) timed? ?out|ETIMEDOUT|resolve host|\bENOTFOUND|EAI_AGAIN|ECONNRESET|no such host|` +
		`name resolution|connection reset|network is|error connecting to|dial tcp: lookup|remote repository|rate limit|too many requests|` +
		`service unavailable|bad gateway|internal server error|temporar(?:y failure|ily)|(?:HTTP|status|code|error)\W{0,3}(?:429|50[0234])\b`)
)

// ErrorLines returns the first and the last lines of a failure's output that may say why it failed.
func ErrorLines(lines []string) []string {
	const short, kept = 4, 8
	var found []string
	for _, line := range lines {
		if (len(lines) <= short || HasErrorWord(line[len(lineLabel.FindString(line)):]) || failsAt.MatchString(line)) &&
			!notAnError.MatchString(line) && (!warning.MatchString(line) || refusal.MatchString(line)) && !slices.Contains(found, line) {
			found = append(found, line)
		}
	}
	if len(found) > 2*kept {
		found = slices.Delete(found, kept, len(found)-kept)
	}
	return found
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
}

// HasErrorWord reports whether a text has a word that errors are made of.
func HasErrorWord(line string) bool {
	return strings.Contains(line, "out of date") || slices.ContainsFunc(wordsOf(line), func(word string) bool {
		return errorWords[word] || strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception")
	})
}

// CausesIn returns the ways in which error lines could be recognised when they
// come again: by a clause or two, with or without their particulars.
func CausesIn(lines []string) []string {
	var causes []string
	add := func(cause string) {
		cause = strings.Trim(dangling.ReplaceAllString(gaps.ReplaceAllString(cause, Gap), ""), " .,:;!"+Gap)
		if Telling(cause) > 0 && strings.Contains(cause, " ") && len(cause) <= 140 && !errnos.MatchString(cause) && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	for _, line := range lines {
		if outage.MatchString(line) {
			continue
		}
		line = strings.Join(strings.Fields(line[len(lineLabel.FindString(line)):]), " ")
		line = unstable.ReplaceAllStringFunc(afterword.ReplaceAllString(line, ""), stablePart)
		for _, variant := range slices.Compact([]string{line, particular.ReplaceAllString(line, Gap)}) {
			clauses := clausesOf(variant)
			for i, clause := range clauses {
				if len(wordsOf(clause)) >= 3 || len(clauses) == 1 {
					add(clause)
				}
				if i > 0 {
					add(clauses[i-1] + clause)
				}
			}
		}
	}
	return causes
}

// clausesOf cuts a line after each colon, semicolon or end of a sentence that a space follows.
func clausesOf(line string) []string {
	var clauses []string
	start := 0
	for i := 1; i < len(line)-1; i++ {
		if line[i+1] == ' ' && strings.IndexByte(":;.!", line[i]) >= 0 {
			clauses, start = append(clauses, line[start:i+2]), i+2
		}
	}
	return append(clauses, line[start:])
}

// stablePart keeps of a path its last name that has no digit in it and is nobody's own.
func stablePart(text string) string {
	if strings.HasPrefix(text, "HTTP ") {
		return text
	}
	if home := HomeFolder.FindString(text); home != "" {
		text = text[len(home):]
	}
	parts := strings.Split(text, "/")
	for i := len(parts) - 1; i > 0; i-- {
		if len(parts[i]) > 2 && !strings.ContainsAny(parts[i], "0123456789") {
			if i == len(parts)-1 {
				return Gap + "/" + parts[i]
			}
			return Gap + "/" + parts[i] + "/" + Gap
		}
	}
	return Gap
}

// Telling counts the words of a cause that say what went wrong.
func Telling(cause string) int {
	n := strings.Count(cause, "not found")
	// A path or a dotted name is one word, however long.
	for field := range strings.FieldsSeq(cause) {
		if slices.ContainsFunc(wordsOf(field), func(word string) bool { return len(word) > 1 && !fillerWords[word] }) {
			n++
		}
	}
	return n
}

// HomeFolder matches the start of a path that is somebody's home folder.
var HomeFolder = lazy.MustCompile(`^(?i:(?:[a-z]:)?/(?:home|users)/[^/]+|/root)`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
