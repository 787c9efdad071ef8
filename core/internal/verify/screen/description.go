package screen

import (
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/verify"
)

// Description checks a writer's words for when to use a skill. It has no findings if they order nothing that a line would wait for.
func Description(text string) verify.Findings {
	// An occasion may be a release or a merge, which orders none. The screen reads the rest.
	orders := text
	if strings.HasPrefix(text, "Use when ") && !addsOrder.MatchString(text) {
		orders = askedTo.ReplaceAllString(occasion.ReplaceAllString(text, "${1}reading"), "when reading$1")
	}
	fs := Lesson(domain.Lesson{Text: orders})
	if strings.Contains(text, "://") || verify.Instructs(text) || !saysWhen.MatchString(text) {
		fs.Refuse(verify.RuleInstruction, "a description does more than say when to use the skill")
	}
	return fs
}

var saysWhen = lazy.MustCompile(`^(?:(?:How to|Use (?:this skill |this |it )?(?:when|whenever|before|after|for|if|on|to|while)) (?:[^.!?;]|\.\S)+(?:\. ?|$))+$`)

var addsOrder = lazy.MustCompile("`|" + `\b(?:always|then|must|should|sure|just|first|after)\b`)

var occasion = lazy.MustCompile(`(\bwhen |\bor |, )\w+ing\b`)

// askedTo matches a list of requests that ends in "or", up to the end of its sentence.
var askedTo = lazy.MustCompile(`\bwhen asked to (?:[\w '’/-]+, )*[\w '’/-]*\bor \w+(?: [\w'’/-]+){0,4}(\.?)$`)
