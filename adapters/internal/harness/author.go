package harness

import (
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// author is who wrote an element, as far as its name and place show.
type author int

const (
	unknown author = iota
	person
	// program is certain. probablyProgram gives way if the person's text points to the element.
	program
	probablyProgram
)

var (
	// programNames are the names of one word that programs use. Any other name of one word is the person's.
	programNames = []string{"system", "reminder", "heartbeat", "tick"}
	// programWords name the parts of an agent, and what they send.
	programWords = []string{
		"reminder", "reminders", "hook", "ide", "notification", "caveat", "harness", "subagent", "teammate", "skill", "skills",
	}
	// materialWords name what people paste or write out.
	materialWords = []string{
		"log", "logs", "error", "errors", "trace", "traceback", "stacktrace", "backtrace", "exception", "crash",
		"failure", "failures", "output", "stdout", "stderr", "console", "terminal", "debug", "code", "snippet", "diff", "patch",
		"bug", "issue", "ticket", "spec", "requirements", "criteria", "example", "examples", "sample", "feedback", "question",
	}
	// settingWords name what programs tell a model about its surroundings.
	settingWords = []string{
		"instruction", "instructions", "context", "environment", "info", "rules", "guidance", "workspace", "session", "state",
		"memory", "memories", "history", "metadata", "mode", "notice", "time", "datetime", "app", "available", "attached",
		"tool", "tools", "mcp", "plugins", "turn", "sandbox",
	}
	// orderWords end the name of an element that holds orders, even if they are about code or output.
	orderWords = []string{"instruction", "instructions", "rules", "guidance", "guidelines", "policy", "style"}
	// orderOpenings start a sentence that tells a model how to behave.
	orderOpenings = []string{
		"always ", "never ", "do not ", "don't ", "use ", "prefer ", "avoid ", "remember ", "make sure ", "follow ", "be ",
		"you ", "your ", "when ", "before ", "after ", "if ", "the user",
	}
)

// element is a pair of tags, with all between them, before or after the rest of a message.
type element struct {
	name string
	// text includes the white space that sets the element off from the rest.
	text adapter.Text
	// inline says that it shares a line with the rest, and announced that it follows a colon.
	inline, announced bool
}

func (e element) author() author {
	words := wordsOf(e.name)
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch {
	case len(words) == 1 && has(programNames), len(words) > 1 && has(programWords):
		return program
	case len(words) <= 1, has([]string{"my", "pasted"}), has(materialWords) && !slices.Contains(orderWords, words[len(words)-1]):
		return person
	case slices.Contains(words, "system"):
		return program
	case e.announced:
		return person
	case has(settingWords):
		return probablyProgram
	case e.inline:
		return person
	}
	return unknown
}

// isTyped reports whether the person wrote the element, in a message of which they wrote something.
//
// If nothing else tells, the element stays unless it gives orders: those of a program would be learnt as the person's rules.
func (e element) isTyped(rest adapter.Text) bool {
	by := e.author()
	if by == person || by == program {
		return by == person
	}
	if strings.Contains(strings.Join(wordsOf(string(rest)), " "), strings.Join(wordsOf(e.name), " ")) {
		return true
	}
	return by == unknown && !givesOrders(e.text)
}

func givesOrders(text adapter.Text) bool {
	for sentence := range strings.FieldsFuncSeq(strings.ToLower(text.String()), func(r rune) bool { return strings.ContainsRune(".:!>\n", r) }) {
		sentence = strings.TrimLeft(sentence, " \t-*#")
		if slices.ContainsFunc(orderOpenings, func(opening string) bool { return strings.HasPrefix(sentence, opening) }) {
			return true
		}
	}
	return false
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
}
