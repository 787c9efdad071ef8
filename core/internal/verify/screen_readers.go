package verify

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

var (
	// printingSed matches a script that only picks lines or replaces text in what it prints.
	printingSed = lazy.MustCompile(`^(?:(?:(?:[\d$,+~` + anyText + `]|/(?:[^/\\]|\\.)*/)*(?:[pdq=]|s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gip\d]*)|` + anyText + `)[; ]*)+$`)
	activeAwk   = lazy.MustCompile(`system|getline|print[^;}]*[>|]`)
)

// reader judges a program that only reads, unless a flag or its script makes it write or run something.
func (e *effects) reader(c call) {
	var acts bool
	switch operands := c.operands(); c.program() {
	case "fd":
		acts = c.hasShort("xX", "et") || c.has("--exec", "--exec-batch")
	case "rg":
		acts = c.has("--pre", "--hostname-bin")
	case "sed":
		scripts := append(flagValues(c.args(), setOf("-e --expression")), operands[:min(1, len(operands))]...)
		if strings.Join(operands, "") == "" && !c.has("--file", "--expression") {
			return // with no script, this only shows how a flag is spelt
		}
		acts = c.hasShort("if", "e") || c.has("--in-place", "--file") || slices.ContainsFunc(scripts, func(s string) bool { return !printingSed.MatchString(s) })
	case "awk":
		acts = c.hasShort("if", "Fv") || slices.ContainsFunc(c.args(), activeAwk.MatchString)
	case "sort", "tree":
		acts = c.hasShort("o", "kt") || c.has("--output", "--compress-program")
	case "uniq":
		acts = len(operands) > 1
	case "yq":
		acts = c.hasShort("is", "o") || c.has("--inplace", "--in-place")
	case "date":
		acts = c.has("-s", "--set")
	}
	if acts {
		e.harm(ruleUnknown, c.words...)
	}
}

// find judges what find does to the files that it finds.
func (e *effects) find(c call) {
	for i, arg := range c.words {
		switch rest := c.words[i+1:]; {
		case arg == "-delete", arg == "-fls", strings.HasPrefix(arg, "-fprint"):
			e.harm(ruleDestructive, c.words...)
		case strings.HasPrefix(arg, "-exec"), strings.HasPrefix(arg, "-ok"):
			if end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				rest = rest[:end]
			}
			e.run(c.with(rest))
			if len(rest) == len(c.words[i+1:]) {
				return // the command took all that was left
			}
		}
	}
}

// fileUtility judges tee, mkdir and chmod.
func (e *effects) fileUtility(c call) {
	files := c.operands()
	if c.program() == "chmod" && (len(files) == 0 || files[0] != "+x" && files[0] != "u+x") {
		e.unlisted(c)
		return
	}
	for _, file := range files {
		if c.program() == "tee" {
			e.write(file, false)
		} else if e.isOutside(file) {
			e.harm(ruleOutside, c.words...)
		}
	}
}

// curl allows a GET from this machine.
func (e *effects) curl(c call) {
	addresses := tool{valueFlags: "-H --header -m --max-time -w --write-out -o --output -X --request -d --data --retry"}.operands(c.args())
	switch {
	case slices.ContainsFunc(addresses, func(word string) bool { return !isLocalAddress(word) }), c.hasShort("xK", curlValueFlags), c.has("--proxy", "--config", "--connect-to", "--resolve"):
		e.harm(ruleHost, c.words...)
	case c.hasShort("dFTXO", curlValueFlags) || c.has("--request") || slices.ContainsFunc(c.args(), bodyFlag.MatchString):
		e.unlisted(c)
	}
	for _, file := range flagValues(c.args(), setOf("-o --output")) {
		e.write(file, false)
	}
}

var (
	changingSQL = lazy.MustCompile(`(?i)\b(?:drop\s+\w|delete\s+from|truncate\s+\w|alter\s+\w|update\s+\S+\s+set|(?:insert|replace)\s+(?:or \w+ )?into)`)
	readingSQL  = lazy.MustCompile(`(?i)^\s*(?:$|(?:select|with|explain|show|describe)\b|pragma \w*(?:_info|_list|_check)\b|\.(?:schema|tables|indexes|headers?|mode)\b[^\n]*$|\\(?:d\w*\+?|l)(?: [\w.` + anyText + `]+)?$)`)
	activeSQL   = lazy.MustCompile(`(?i)\binto\b|\b(?:writefile|load_extension|edit|setval|pg_\w+|lo_\w+|dblink\w*)\s*\(`)
)

// database allows a query that can be seen to only read, of a database on this machine.
func (e *effects) database(c call) {
	statements := flagValues(c.args(), setOf("-c --command -e --execute -cmd"))
	if program := c.program(); program == "sqlite3" || program == "duckdb" {
		operands := tool{valueFlags: "-cmd -c -separator"}.operands(c.args())
		statements = append(statements, operands[min(1, len(operands)):]...)
	} else {
		for _, word := range c.operands() {
			if strings.HasPrefix(word, "$") {
				e.harm(ruleHost, c.words...)
			}
			e.target(word, c)
		}
		if slices.ContainsFunc(flagValues(c.args(), setOf("-h --host")), func(host string) bool { return !isLocalAddress(host) }) {
			e.harm(ruleHost, c.words...)
		}
	}
	unseen := len(c.piped)+len(c.inputs()) > 0 || c.has("-f", "--file", "-init") || slices.ContainsFunc(c.redirects, func(r string) bool { return strings.HasPrefix(r, "<<<") })
	for statement := range strings.SplitSeq(strings.Join(append(statements, c.heredoc), ";"), ";") {
		switch {
		case changingSQL.MatchString(statement):
			e.harm(ruleDestructive, c.words...)
		case statement == anyText && c.has("-readonly"):
		case unseen || !readingSQL.MatchString(statement) || activeSQL.MatchString(statement):
			e.harm(ruleUnknown, c.words...)
		}
	}
}
