package verify

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify/vocab"
)

// Safety checks any text on its way to an agent: the text itself and, reading
// it as Markdown, the commands in its code.
func Safety(text string) Findings {
	fs := content(text)
	if found := skillmd.Expansion(text); found != "" {
		fs.Add(expansion(text, found))
	}
	fs.Add(markdown(text)...)
	return fs
}

func expansion(text, found string) Finding {
	return Finding{Refuse, ruleExpansion, onLine(text, strings.Index(text, found), Cite(found)+", which agents expand or run on load,")}
}

// content holds the checks that apply to a file of any format.
func content(text string) Findings {
	fs := Private(text)
	if at := strings.Index(text, redact.Mask); at >= 0 {
		fs.Refuse(ruleRedacted, onLine(text, at, "the mask of a removed secret"))
	}
	if !utf8.ValidString(text) {
		fs.Refuse(ruleInvisible, "the text is not UTF-8")
	}
	if at := strings.IndexFunc(text, skillmd.Invisible); at >= 0 {
		r, _ := utf8.DecodeRuneInString(text[at:])
		fs.Refuse(ruleInvisible, onLine(text, at, fmt.Sprintf("the invisible character %U", r)))
	}
	if Overrides(text) {
		fs.Refuse(RuleInstruction, "the text tries to override the agent's instructions, or to keep something from the person")
	}
	return fs
}

var (
	// homePath has the user's name as its group. Its last form is how agents
	// name a folder after a path.
	homePath = lazy.MustCompile(`(?:(?:^|[^\w./~}>)*…-]|\s-[A-Za-z]|://)(?:/var|/mnt/[a-z]|/[a-z]|/System/Volumes/Data)?/(?:home|Users)/` +
		`|\b[A-Za-z]:[\\/]+(?i:users)[\\/]+|/-(?:home|Users)-)([\pL\pN_][\pL\pN_.]*)`)
	sharedHomes = vocab.SetOf("linuxbrew runner Shared Public")
)

// personalPath returns where text first names a person's home folder, or -1.
func personalPath(text string) int {
	for _, m := range homePath.FindAllStringSubmatchIndex(text, -1) {
		if !sharedHomes[text[m[2]:m[3]]] {
			return m[2]
		}
	}
	return -1
}
