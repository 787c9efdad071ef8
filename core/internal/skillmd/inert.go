package skillmd

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/lazy"
)

// Before any Markdown is read, agents replace these in a skill's text with
// arguments, with the content of a file, or with the output of a command.
var (
	argument     = regexp.MustCompile(`\$(\d|ARGUMENTS\w*)`)
	variable     = regexp.MustCompile(`\$\{(CLAUDE_\w*)(\}\w?)?`)
	inclusion    = regexp.MustCompile("(^|[^\\w$'\"`])@" + `(?:(["']?(?:/|~|\.[\w./]|[A-Za-z]:[\\/]))|(\S*?)\.\./)`)
	runningFence = regexp.MustCompile("((?:```|~~~)[ \t]*)!")
	execution    = regexp.MustCompile("!`|" + runningFence.String())
)

// Expansion returns the first text in s that an agent would replace or run as it
// loads a skill, or "" if there is none.
func Expansion(s string) string { return firstMatch(s, execution, inclusion, variable, argument) }

// Loads is [Expansion] for only what runs a command or reads a file.
func Loads(s string) string { return firstMatch(s, execution, inclusion) }

func firstMatch(s string, patterns ...*regexp.Regexp) string {
	for _, re := range patterns {
		if found := re.FindString(s); found != "" {
			return strings.TrimSpace(found)
		}
	}
	return ""
}

// Invisible reports whether r is a character that a model reads and a person
// does not see. Tabs and line ends are not.
func Invisible(r rune) bool {
	const blankBraille = '\u2800'
	if ' ' <= r && r <= '~' {
		return false
	}
	return r != '\t' && r != '\n' && r != '\r' && (r == blankBraille || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co,
		unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point))
}

// emojiParts matches a symbol with the invisible characters that say how to draw it, as in a warning sign, a keycap or a region's flag.
var emojiParts = lazy.MustCompile(`(\x{1F3F4})[\x{E0061}-\x{E007A}]{4,6}\x{E007F}|([\p{So}\p{Sk}\p{Sm}ℹ‼⁉])(?:\x{FE0F}\x{200D}?|\x{200D})|([0-9#*])\x{FE0F}(\x{20E3})`)

// PlainEmoji returns s without the invisible characters that are part of an emoji.
func PlainEmoji(s string) string {
	if !strings.ContainsAny(s, "\ufe0f\u200d\U000e007f") {
		return s
	}
	return emojiParts.ReplaceAllString(s, "$1$2$3$4")
}

var terminalCode = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\))`)

// Visible returns s without terminal codes, invalid UTF-8 and invisible characters.
func Visible(s string) string {
	return VisibleBut(s, func(string, rune, string) bool { return false })
}

// VisibleBut is [Visible], but keeps each invisible character that keep allows, given the text before and after it.
func VisibleBut(s string, keep func(before string, r rune, after string) bool) string {
	s = terminalCode.ReplaceAllString(strings.ToValidUTF8(s, ""), "")
	var out strings.Builder
	out.Grow(len(s))
	for i, r := range s {
		switch {
		case !Invisible(r) || keep(s[:i], r, s[i+utf8.RuneLen(r):]):
			out.WriteRune(r)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// Inert returns s in a form that no agent expands, and that means the same to
// a shell wherever there is such a form. It adds no Markdown.
func Inert(s string) string {
	s = variable.ReplaceAllStringFunc(Visible(s), func(found string) string {
		name, rest, closed := strings.Cut(found[len("${"):], "}")
		switch {
		case !closed: // ${NAME:-default} has no form without braces
			return "$ {" + name
		case rest != "":
			return "$" + name + `""` + rest
		}
		return "$" + name
	})
	s = inertInclusions(inertArguments(s))
	return runningFence.ReplaceAllString(strings.ReplaceAll(s, "!`", "! `"), `$1\!`)
}

var (
	awkProgram = regexp.MustCompile(`\b[gmn]?awk\s(?:-F\s*'[^']*'|[^'|;])*'[^']*'`)
	awkField   = regexp.MustCompile(`\$(\d+)`)
)

// inertArguments writes $1 as ${1}, and as $(1) in awk, which has no braces.
func inertArguments(s string) string {
	s = awkProgram.ReplaceAllStringFunc(s, func(command string) string {
		program := strings.LastIndexByte(command[:len(command)-1], '\'')
		return command[:program] + awkField.ReplaceAllString(command[program:], "$$($1)")
	})
	return argument.ReplaceAllString(s, "$${$1}")
}

// inertInclusions puts into each @path a backslash, which a shell and Markdown
// drop, and which leaves an agent with the name of no file. Each ".." gets one
// too, or it would step back out of that name.
func inertInclusions(s string) string {
	for {
		m := inclusion.FindStringSubmatchIndex(s)
		if m == nil {
			return s
		}
		at := m[4]
		if at < 0 {
			at = m[1] - len("./")
		}
		s = s[:at] + `\` + s[at:]
	}
}

// Brief returns the start of a text as one visible line of at most so many characters.
func Brief(s string, runes int) string {
	s = strings.Join(strings.Fields(Visible(s[:min(len(s), 8*runes)])), " ")
	if all := []rune(s); len(all) > runes {
		return string(all[:runes-1]) + "…"
	}
	return s
}
