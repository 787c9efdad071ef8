package winshell

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

// reader goes through a script once.
type reader struct {
	script  string
	dialect Dialect
	at      int
	// marked says that it has met syntax that only PowerShell has.
	marked bool
	// broken says that the script is not valid.
	broken bool
	// depth counts the blocks that the script is in.
	depth int
}

var (
	setsVariable = lazy.MustCompile(`^(?i:\$env:(\w+)|\$\{env:(\w+)\})[ \t]*(\+?)=[ \t]*`)
	plus         = lazy.MustCompile(`^[ \t]+\+[ \t]*["'$]`)
	cmdSets      = lazy.MustCompile(`^((?i:set)[ \t]+"(\w+)=)([^"\n]*)("[ \t]*)|^((?i:set)[ \t]+(\w+)=)([^&|<>\r\n]*?)([ \t]*)(?:[&|<>\r\n]|$)`)
	redirection  = lazy.MustCompile(`^([1-6*]?)(>>?)(&[12])?`)
	// isValue matches what PowerShell assigns as it is. It would run any other word as a command.
	isValue = lazy.MustCompile(`^(?:["'$(]|[\d.]+$)`)
	// isCode matches the first word of a statement that is no command.
	isCode = lazy.MustCompile(`^(?:["'$(@{\[]|(?i:if|else|elseif|for|foreach|while|do|switch|try|catch|finally|function|param|throw)(?:$|[({]))`)

	// Windows PowerShell has no "&&". These match the two ways in which scripts do without it.
	ifPassed   = lazy.MustCompile(`^(?i:if\s*\(\s*(?:\$\?|\$LASTEXITCODE\s+-eq\s+0)\s*\))\s*\{`)
	exitsAfter = lazy.MustCompile(`^(?i:if\s*\(\s*(?:(?:-not|!)\s*\$\?|\$LASTEXITCODE(?:\s+-ne\s+0)?)\s*\)\s*\{\s*exit\s+(?:\$LASTEXITCODE|[1-9]\d*)\s*\}|exit\s+\$LASTEXITCODE\b)`)
)

func (r *reader) rest() string { return r.script[r.at:] }

// take moves past a prefix if it comes next.
func (r *reader) take(prefix string) bool {
	found := strings.HasPrefix(r.rest(), prefix)
	if found {
		r.at += len(prefix)
	}
	return found
}

// skipSpace moves past blanks, a line's continuation and a comment.
func (r *reader) skipSpace() {
	for {
		switch {
		case r.take(" "), r.take("\t"), r.take("\r"):
		case r.dialect == Cmd:
			if !r.take("^\n") && !r.take("^\r\n") {
				return
			}
		case r.take("`\n"), r.take("`\r\n"):
			r.marked = true
		case r.take("#"):
			comment, _, _ := strings.Cut(r.rest(), "\n")
			r.at += len(comment)
		default:
			return
		}
	}
}

func (r *reader) commands() (commands []Command, ok bool) {
	for r.skipSpace(); r.at < len(r.script) && !r.broken; r.skipSpace() {
		if r.take("\n") || r.take(";") {
			continue
		}
		if block, found := r.conditional(); found {
			if len(commands) > 0 {
				commands[len(commands)-1].Then = "&&"
			}
			commands = append(commands, block...)
			continue
		}
		start := r.at
		c := r.command()
		c.Then = r.operator()
		r.broken = r.broken || r.at == start
		commands = append(commands, c)
	}
	return commands, !r.broken
}

// conditional reads a statement that goes on only if the last command passed, and returns the commands in it.
func (r *reader) conditional() (block []Command, found bool) {
	const deepest = 8
	if r.dialect != PowerShell || r.depth > deepest || !strings.ContainsAny(r.rest()[:1], "iIeE") {
		return nil, false
	}
	if guard := exitsAfter.FindString(r.rest()); guard != "" {
		r.at, r.marked = r.at+len(guard), true
		return nil, true
	}
	opening := ifPassed.FindString(r.rest())
	if opening == "" {
		return nil, false
	}
	r.at, r.marked = r.at+len(opening)-1, true
	if group := r.group(); !r.broken {
		inner := reader{script: group[1 : len(group)-1], dialect: PowerShell, depth: r.depth + 1}
		block, _ = inner.commands()
		r.broken = inner.broken
	}
	return block, true
}

func (r *reader) operator() string {
	for _, operator := range []string{"&&", "||", "|"} {
		if r.take(operator) {
			return operator
		}
	}
	if r.take("&") && r.dialect == PowerShell {
		return "&"
	}
	return ";"
}

func (r *reader) command() (c Command) {
	c.Set = r.setting()
	start := r.at
	called := r.dialect == PowerShell && c.Set == nil && !strings.HasPrefix(r.rest(), "&&") && r.take("&")
	for r.skipSpace(); !r.atEnd(); r.skipSpace() {
		if r.redirect(&c) {
			continue
		}
		w := r.word()
		if called && len(c.Words) == 0 {
			w.Source, r.marked = r.script[start:r.at], true
		}
		c.Words = append(c.Words, w)
	}
	switch {
	case c.Set != nil:
		c.Opaque = len(c.Words) > 0 || r.dialect == PowerShell && !isValue.MatchString(c.Set.Value.Source)
	case len(c.Words) == 0:
		c.Opaque = true
	case called:
		c.Opaque = strings.HasPrefix(c.Words[0].Value, "{")
	default:
		c.Opaque = r.dialect == PowerShell && isCode.MatchString(c.Words[0].Source)
	}
	return c
}

// atEnd reports whether the command that is being read has no more words.
func (r *reader) atEnd() bool {
	return r.broken || r.at == len(r.script) || strings.IndexByte("\n&|", r.script[r.at]) >= 0 || r.dialect == PowerShell && r.script[r.at] == ';'
}

// setting reads an assignment to an environment variable, if one comes next.
func (r *reader) setting() *Setting {
	if r.dialect == Cmd {
		m := cmdSets.FindStringSubmatch(r.rest())
		if m == nil {
			return nil
		}
		if m = m[1:]; m[0] == "" {
			m = m[4:] // it has no quotes
		}
		r.at += len(m[0]) + len(m[2]) + len(m[3])
		return &Setting{Name: m[1], Before: m[0], After: m[3], Value: Word{Source: m[2], Value: m[2], Text: slashed(m[2]), Expands: cmdVariable.MatchString(m[2])}}
	}
	if !strings.HasPrefix(r.rest(), "$") {
		return nil
	}
	m := setsVariable.FindStringSubmatch(r.rest())
	if m == nil {
		return nil
	}
	r.at, r.marked = r.at+len(m[0]), true
	set := &Setting{Name: m[1] + m[2], Before: m[0], Value: r.sum(), Appends: m[3] != ""}
	if set.Value.Text = slashed(set.Value.Value); set.Appends {
		set.Value.Text, set.Value.Expands = "$env:"+set.Name+set.Value.Text, true
	}
	return set
}

// sum reads a word, and the strings and variables that are added to it, as in $env:PATH + ";bin".
func (r *reader) sum() Word {
	start := r.at
	w := r.word()
	for sign := plus.FindString(r.rest()); sign != "" && !r.broken; sign = plus.FindString(r.rest()) {
		r.at += len(sign) - 1
		next := r.word()
		w.Value, w.Quoted, w.Expands = w.Value+next.Value, w.Quoted || next.Quoted, w.Expands || next.Expands
	}
	w.Source = r.script[start:r.at]
	return w
}

func (r *reader) redirect(c *Command) bool {
	if rest := r.rest(); !strings.Contains(rest[:min(2, len(rest))], ">") {
		return false
	}
	m := redirection.FindStringSubmatch(r.rest())
	if m == nil {
		return false
	}
	if r.at += len(m[0]); m[3] != "" {
		return true // it only joins two streams
	}
	r.skipSpace()
	target := slashed(r.word().Value)
	if isNull := strings.EqualFold(target, "$null"); isNull || strings.EqualFold(target, "nul") {
		target, r.marked = "/dev/null", r.marked || isNull
	}
	c.Redirects = append(c.Redirects, Redirect{strings.ReplaceAll(m[1], "*", "&") + m[2], target})
	return true
}

var (
	// unplain matches what can hide code or divide a script in another way: backquotes, a backslash that a POSIX
	// shell would take for an escape, typographic quotes and dashes, which PowerShell takes for plain ones, and "--%".
	unplain = lazy.MustCompile("`" + `|\$[({]|\\["';|&\r\n]|\r[^\n]|[\x{2013}-\x{2015}\x{2018}-\x{201e}\x{85}\x{2028}\x{2029}]|--%`)
	// unplainInCmd matches what only cmd.exe takes for an escape, or only cmd.exe takes for plain text.
	unplainInCmd = lazy.MustCompile(`[\^';#!()]`)
	// unplainWord matches code, a flag with a backslash in its name, a path on another host, and PowerShell's drives that are no disks.
	unplainWord = lazy.MustCompile(`^[^"']*[({]|^@\w*$|^\\?-[^=:]*\\|^\\-|(?:^|[=:,"'])\\\\|(?i:(?:^|[:,"'])(?:env|hk\w+|cert|variable|function|alias|registry|wsman):)`)
	quotedText  = lazy.MustCompile(`'[^']*'|"[^"]*"`)
)

// finish writes the commands' programs and folders in one way, and decides whether the script is plain.
func (r *reader) finish(commands []Command) Script {
	plain := !unplain.MatchString(r.script) && (r.dialect != Cmd || !unplainInCmd.MatchString(r.script))
	for i := range commands {
		c := &commands[i]
		words := c.Words
		if c.Set != nil {
			words = []Word{c.Set.Value}
		}
		plain = plain && !c.Opaque && !slices.ContainsFunc(words, func(w Word) bool {
			return unplainWord.MatchString(w.Source) || strings.ContainsAny(quotedText.ReplaceAllString(w.Source, ""), "({")
		})
		if c.Opaque {
			c.Words, c.Set = nil, nil
		} else if len(c.Words) > 0 {
			c.tidy(r.dialect)
		}
	}
	return Script{r.dialect, commands, plain}
}

func (c *Command) tidy(dialect Dialect) {
	if dialect == Cmd && len(c.Words) > 1 && strings.EqualFold(c.Words[0].Value, "call") {
		c.Words[1].Source = c.Words[0].Source + " " + c.Words[1].Source
		c.Words = c.Words[1:]
	}
	c.Words[0].Text = slashed(c.Words[0].Value)
	if !slices.Contains(folderChanges, strings.ToLower(c.Words[0].Value)) {
		return
	}
	c.Words = slices.DeleteFunc(c.Words, func(w Word) bool {
		return slices.Contains([]string{"-path", "-literalpath", "/d"}, strings.ToLower(w.Source))
	})
	for i, w := range c.Words {
		c.Words[i].Text = slashed(w.Value)
	}
	c.Words[0].Text = "cd"
}
