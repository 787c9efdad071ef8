package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/winshell"
)

// ran reports whether an event's script holds a lesson's command, which may
// be in the form that the script had or in the inert one.
func ran(e domain.Event, command string) bool {
	want := cmdline.ParseAny(cmdline.MarkParameters(strings.ToValidUTF8(command, "")), cmdline.SplitWords)
	// A substitution is matched as a part of its word, wherever the script set that.
	want = slices.DeleteFunc(want, func(c cmdline.Call) bool { return strings.Contains(command, "=$("+strings.Join(c.Words, " ")+")") })
	// A script that was handed to cmd.exe is matched by its calls, however it was handed over.
	if len(want) == 1 && want[0].Program() == "cmd" && len(want[0].Words) == 3 {
		want = cmdline.WithNested(want, cmdline.SplitWords)[1:]
	}
	if len(want) == 0 {
		return false
	}
	return slices.ContainsFunc(slices.Compact([]string{e.Command, skillmd.Inert(e.Command)}), func(script string) bool {
		got := cmdline.WithNested(cmdline.ParseAny(script, cmdline.SplitWords), cmdline.SplitWords)
		return holdsCalls(got, want) || startsIn(want[0], e.Cwd, got) && holdsCalls(got, want[1:])
	})
}

// startsIn reports whether cd is a change to a folder that the script was in at some point.
func startsIn(cd cmdline.Call, cwd string, script []cmdline.Call) bool {
	if cd.Program() != "cd" || len(cd.Words) != 2 {
		return false
	}
	want := wordPattern(path.Clean(cd.Words[1]))
	folder := path.Join("/", strings.ReplaceAll(cwd, `\`, "/"))
	found := cwd != "" && want.MatchString(folder)
	for _, c := range script {
		if operands := c.Operands(); (c.Program() == "cd" || c.Program() == "pushd") && len(operands) == 1 {
			if winshell.HasDrive(operands[0]) {
				operands[0] = "/" + strings.ReplaceAll(operands[0], `\`, "/")
			}
			if path.IsAbs(operands[0]) {
				folder = "/"
			}
			folder = path.Join(folder, operands[0])
			found = found || want.MatchString(folder) || want.MatchString(path.Clean(operands[0]))
		}
	}
	return found
}

// holdsCalls reports whether the wanted calls are in the script, in order. The
// words of one must come from one, or a command could be pieced together from
// several; only its assignments may come earlier, as from an export.
func holdsCalls(script, want []cmdline.Call) bool {
	next := 0
	for _, w := range want {
		env, words, redirects := wordPatterns(w.Env), wordPatterns(w.Words), wordPatterns(w.Redirects)
		var settings []string
		found := false
		for i := 0; i < len(script) && !found; i++ {
			c := script[i]
			settings = slices.Concat(settings, c.Env, c.Words)
			if i >= next && holdsWords(settings, env) && holdsWords(c.Words, words) && holdsWords(c.Redirects, redirects) {
				found, next = true, i+1
			}
		}
		if !found {
			return false
		}
	}
	return len(want) > 0
}

func holdsWords(words []string, want []*regexp.Regexp) bool {
	for _, word := range words {
		if len(want) > 0 && want[0].MatchString(word) {
			want = want[1:]
		}
	}
	return len(want) == 0
}

func wordPatterns(words []string) []*regexp.Regexp {
	patterns := make([]*regexp.Regexp, len(words))
	for i, word := range words {
		patterns[i] = wordPattern(word)
	}
	return patterns
}

var (
	homeFolder = regexp.MustCompile(`~|\$HOME\b|/root\b|(?:/?[A-Za-z]:|/var)?[/\\](?:home|Users)[/\\][^/\\\s]+`)
	homeSign   = regexp.MustCompile(`(^|[=:])(?:~|\\\$HOME)(/|$)`) // in a quoted pattern
	wordPrefix = regexp.MustCompile(`^(?:[\w-]+=|\d*[<>]+)`)
)

// anyFolder is what may stand before a relative path.
const anyFolder = `(?:\.?/|(?:[/~$]|[A-Za-z]:).*/)`

// wordPattern matches the words of a script that a lesson's word stands for.
func wordPattern(word string) *regexp.Regexp {
	word = strings.ToValidUTF8(word, "\ufffd")
	prefix := wordPrefix.FindString(word)
	value, folder := word[len(prefix):], ""
	if value != "" && !strings.ContainsAny(value[:1], "/~$-") { // it may be a relative path
		folder = anyFolder + "?"
		if relative, dotted := strings.CutPrefix(value, "./"); dotted {
			value, folder = relative, anyFolder
		}
	}
	pattern := homeSign.ReplaceAllString(regexp.QuoteMeta(value), "$1(?:"+strings.ReplaceAll(homeFolder.String(), "$", "$$")+")$2")
	return regexp.MustCompile(`(?s)^` + regexp.QuoteMeta(prefix) + folder + strings.ReplaceAll(pattern, cmdline.AnyText, ".*") + `$`)
}
