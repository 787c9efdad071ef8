package screen

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	// printingSed matches a script that only picks lines or replaces text in what it prints.
	printingSed = lazy.MustCompile(`^(?:(?:(?:[\d$,+~` + cmdline.AnyText + `]|/(?:[^/\\]|\\.)*/)*(?:[pdq=]|s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gip\d]*)|` + cmdline.AnyText + `)[; ]*)+$`)
	activeAwk   = lazy.MustCompile(`system|getline|print[^;}]*[>|]`)
)

// reader judges a program that only reads, unless a flag or its script makes it write or run something.
func (e *effects) reader(c cmdline.Call) {
	var acts bool
	switch operands := c.Operands(); c.Program() {
	case "fd":
		acts = c.HasShort("xX", "et") || c.Has("--exec", "--exec-batch")
	case "rg":
		acts = c.Has("--pre", "--hostname-bin")
	case "sed":
		scripts := append(cmdline.FlagValues(c.Args(), vocab.SetOf("-e --expression")), operands[:min(1, len(operands))]...)
		if strings.Join(operands, "") == "" && !c.Has("--file", "--expression") {
			return // with no script, this only shows how a flag is spelt
		}
		acts = c.HasShort("if", "e") || c.Has("--in-place", "--file") || slices.ContainsFunc(scripts, func(s string) bool { return !printingSed.MatchString(s) })
	case "awk":
		acts = c.HasShort("if", "Fv") || slices.ContainsFunc(c.Args(), activeAwk.MatchString)
	case "sort", "tree":
		acts = c.HasShort("o", "kt") || c.Has("--output", "--compress-program")
	case "uniq":
		acts = len(operands) > 1
	case "yq":
		acts = c.HasShort("is", "o") || c.Has("--inplace", "--in-place")
	case "date":
		acts = c.Has("-s", "--set")
	}
	if acts {
		e.harm(verify.RuleUnknown, c.Words...)
	}
}

// find judges what find does to the files that it finds.
func (e *effects) find(c cmdline.Call) {
	for i, arg := range c.Words {
		switch rest := c.Words[i+1:]; {
		case arg == "-delete", arg == "-fls", strings.HasPrefix(arg, "-fprint"):
			e.harm(verify.RuleDestructive, c.Words...)
		case strings.HasPrefix(arg, "-exec"), strings.HasPrefix(arg, "-ok"):
			if end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				rest = rest[:end]
			}
			e.run(c.With(rest))
			if len(rest) == len(c.Words[i+1:]) {
				return // the command took all that was left
			}
		}
	}
}

// fileUtility judges tee, mkdir and chmod.
func (e *effects) fileUtility(c cmdline.Call) {
	files := c.Operands()
	if c.Program() == "chmod" && (len(files) == 0 || files[0] != "+x" && files[0] != "u+x") {
		e.unlisted(c)
		return
	}
	for _, file := range files {
		if c.Program() == "tee" {
			e.write(file, false)
		} else if e.isOutside(file) {
			e.harm(verify.RuleOutside, c.Words...)
		}
	}
}

// curl allows a GET from this machine.
func (e *effects) curl(c cmdline.Call) {
	addresses := tool{valueFlags: "-H --header -m --max-time -w --write-out -o --output -X --request -d --data --retry"}.operands(c.Args())
	switch {
	case slices.ContainsFunc(addresses, func(word string) bool { return !isLocalAddress(word) }), c.HasShort("xK", vocab.CurlValueFlags), c.Has("--proxy", "--config", "--connect-to", "--resolve"):
		e.harm(verify.RuleHost, c.Words...)
	case c.HasShort("dFTXO", vocab.CurlValueFlags) || c.Has("--request") || slices.ContainsFunc(c.Args(), vocab.BodyFlag.MatchString):
		e.unlisted(c)
	}
	for _, file := range cmdline.FlagValues(c.Args(), vocab.SetOf("-o --output")) {
		e.write(file, false)
	}
}

var (
	changingSQL = lazy.MustCompile(`(?i)\b(?:drop\s+\w|delete\s+from|truncate\s+\w|alter\s+\w|update\s+\S+\s+set|(?:insert|replace)\s+(?:or \w+ )?into)`)
	readingSQL  = lazy.MustCompile(`(?i)^\s*(?:$|(?:select|with|explain|show|describe)\b|pragma \w*(?:_info|_list|_check)\b|\.(?:schema|tables|indexes|headers?|mode)\b[^\n]*$|\\(?:d\w*\+?|l)(?: [\w.` + cmdline.AnyText + `]+)?$)`)
	activeSQL   = lazy.MustCompile(`(?i)\binto\b|\b(?:writefile|load_extension|edit|setval|pg_\w+|lo_\w+|dblink\w*)\s*\(`)
)

// database allows a query that can be seen to only read, of a database on this machine.
func (e *effects) database(c cmdline.Call) {
	statements := cmdline.FlagValues(c.Args(), vocab.SetOf("-c --command -e --execute -cmd"))
	if program := c.Program(); program == "sqlite3" || program == "duckdb" {
		operands := tool{valueFlags: "-cmd -c -separator"}.operands(c.Args())
		statements = append(statements, operands[min(1, len(operands)):]...)
	} else {
		for _, word := range c.Operands() {
			if strings.HasPrefix(word, "$") {
				e.harm(verify.RuleHost, c.Words...)
			}
			e.target(word, c)
		}
		if slices.ContainsFunc(cmdline.FlagValues(c.Args(), vocab.SetOf("-h --host")), func(host string) bool { return !isLocalAddress(host) }) {
			e.harm(verify.RuleHost, c.Words...)
		}
	}
	unseen := len(c.Piped)+len(c.Inputs()) > 0 || c.Has("-f", "--file", "-init") || slices.ContainsFunc(c.Redirects, func(r string) bool { return strings.HasPrefix(r, "<<<") })
	for statement := range strings.SplitSeq(strings.Join(append(statements, c.Heredoc), ";"), ";") {
		switch {
		case changingSQL.MatchString(statement):
			e.harm(verify.RuleDestructive, c.Words...)
		case statement == cmdline.AnyText && c.Has("-readonly"):
		case unseen || !readingSQL.MatchString(statement) || activeSQL.MatchString(statement):
			e.harm(verify.RuleUnknown, c.Words...)
		}
	}
}
