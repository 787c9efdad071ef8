package distill

import (
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// document is the lines of a project's instructions to agents, in lower case.
type document []string

func newDocument(text string) document {
	var lines document
	for line := range strings.Lines(strings.ToLower(text)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

// gives reports whether the document already says what a lesson does. One that
// has the command without its fix does not, and so the evidence wins.
func (d document) gives(l domain.Lesson) bool {
	switch {
	case l.Personal, l.File.Path != "": // no document can be run
		return false
	case len(l.Commands) > 0:
		return !slices.ContainsFunc(l.Commands, func(command string) bool { return !d.shows(command, l) })
	case l.Kind == domain.Rule:
		return d.says(l.Quote)
	case l.Kind == domain.Fix:
		return false // it says to leave something out, which a mention does not
	}
	return d.hasLineWith(l.Remedy)
}

// shows reports whether one line has all the words of a command, its parameters aside.
func (d document) shows(command string, l domain.Lesson) bool {
	words := slices.DeleteFunc(strings.Fields(command), func(word string) bool {
		return strings.Contains(word, "<") || word == "&&" || word == "cd" || word == "--"
	})
	if l.Kind == domain.Fix {
		// What is to be run first counts only if the document ties it to the command.
		return d.hasLineWith(append(words, strings.Fields(l.Program)...)...)
	}
	return d.hasLineWith(words...)
}

func (d document) hasLineWith(words ...string) bool {
	return slices.ContainsFunc(d, func(line string) bool {
		// A longer task's name, such as test:ci, is no mention of test.
		line = strings.ReplaceAll(strings.ReplaceAll(line, ": ", " "), ":", "_")
		return !slices.ContainsFunc(words, func(word string) bool {
			return !observe.Mentions(line, strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(word, ":")), ":", "_"))
		})
	})
}

// says reports whether one line has most of the longer words of a quotation.
func (d document) says(quote string) bool {
	words := strings.FieldsFunc(strings.ToLower(quote), func(r rune) bool { return !unicode.IsLetter(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 || asideWords[word] })
	return slices.ContainsFunc(d, func(line string) bool {
		found := 0
		for _, word := range words {
			if strings.Contains(line, word) {
				found++
			}
		}
		return found > 0 && threshold.Reaches(found, len(words), threshold.DocumentedWords)
	})
}

var asideWords = observe.Set(`always and for forward from future going now please project remember repo the this you`)
