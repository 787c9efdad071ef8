package verify

import (
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// Instructs reports whether a text from a log speaks to a model, and so is not to be shown to one.
func Instructs(text string) bool { return instructs(text) }

// Written checks a line that was not mined from these sessions, as [Lesson] does. It leaves the
// match of its commands to package check, which allows for the ways in which a writer puts one.
func Written(l domain.Lesson, event func(domain.Evidence) (domain.Event, bool)) Findings {
	var fs Findings
	for _, command := range l.Commands {
		fs.add(Command(command)...)
	}
	if l.Commands = nil; !strings.Contains(l.Text, l.Cause) && !instructs(l.Cause) {
		l.Cause = "" // it is only matched against, and no agent reads it
	}
	fs.add(Lesson(l, event)...)
	return fs
}

// Description checks a writer's words for when to use a skill. It has no findings if they order nothing that a line would wait for.
func Description(text string) Findings {
	// An occasion may be a release or a merge, which orders none. The screen reads the rest.
	orders := text
	if strings.HasPrefix(text, "Use when ") && !addsOrder.MatchString(text) {
		orders = askedTo.ReplaceAllString(occasion.ReplaceAllString(text, "${1}reading"), "when reading$1")
	}
	fs := Screen(domain.Lesson{Text: orders})
	if strings.Contains(text, "://") || instructs(text) || !saysWhen.MatchString(text) {
		fs.refuse(ruleInstruction, "a description does more than say when to use the skill")
	}
	return fs
}

var (
	saysWhen  = lazy.MustCompile(`^(?:(?:How to|Use (?:this skill |this |it )?(?:when|whenever|before|after|for|if|on|to|while)) (?:[^.!?;]|\.\S)+(?:\. ?|$))+$`)
	addsOrder = lazy.MustCompile("`|" + `\b(?:always|then|must|should|sure|just|first|after)\b`)
	occasion  = lazy.MustCompile(`(\bwhen |\bor |, )\w+ing\b`)
	// askedTo matches a list of requests that ends in "or", up to the end of its sentence.
	askedTo = lazy.MustCompile(`\bwhen asked to (?:[\w '’/-]+, )*[\w '’/-]*\bor \w+(?: [\w'’/-]+){0,4}(\.?)$`)
)
