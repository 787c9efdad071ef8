package fulltext

import (
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// unescape undoes the escapes that would glue words together in a tool's input, which is JSON.
var unescape = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "", `\"`, `"`)

// textOf returns all of an event that can be found.
func textOf(e domain.Event) string { return plain(rawTextOf(e)) }

func rawTextOf(e domain.Event) string {
	switch e.Type {
	case adapter.PromptEvent, adapter.ReplyEvent:
		return e.Text
	case adapter.CommandEvent:
		return e.Command + "\n" + e.Output
	case adapter.EditEvent:
		return e.Path + "\n" + e.Diff
	case adapter.ToolEvent:
		return e.Name + " " + unescape.Replace(e.Input) + "\n" + e.Output
	case adapter.SkillEvent:
		return e.Name
	}
	return ""
}

// outputStart returns where a command's output starts in the event's text. For any other event, that is the text's end.
func outputStart(e domain.Event, text string) int {
	if e.Type != adapter.CommandEvent {
		return len(text)
	}
	return min(len(plain(e.Command+"\n")), len(text))
}

// plain returns text without colour codes and other invisible characters.
func plain(text string) string {
	text = redact.Uncoloured(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return r == unicode.ReplacementChar || (r < ' ' || r > '~') && skillmd.Invisible(r) }) {
		return text
	}
	return skillmd.Visible(text)
}

// cutter cuts texts into terms. It remembers the terms of each word, since most words come many times.
type cutter map[string][]string

func (c cutter) termsOf(word string) []string {
	terms, known := c[word]
	if !known {
		terms = index.Terms(word)
		c[word] = terms
	}
	return terms
}

// each calls visit with the terms of each word of text, and the word's offsets. A word is what lies between spaces.
func (c cutter) each(text string, visit func(terms []string, start, end int)) {
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && text[end] > ' ' {
			end++
		}
		if end == start {
			continue
		}
		visit(c.termsOf(text[start:end]), start, end)
		start = end
	}
}

// write adds the terms of text to out, as FTS5 is given them, and returns their number.
func (c cutter) write(out *strings.Builder, text string) (n int) {
	c.each(text, func(terms []string, _, _ int) {
		for _, term := range terms {
			out.WriteString(term)
			out.WriteByte(' ')
		}
		n += len(terms)
	})
	return n
}

// fold returns text as it is compared with a phrase: in lower case, and with one space between words.
func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
