package opencode

import (
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

// shellNotice is the synthetic prompt before a command that the person ran with "!".
const shellNotice = "The following tool was executed by the user"

func (w *writer) user(m *message) {
	w.actor = adapter.ByAgent
	var prompt adapter.Text
	var key string
	var sender adapter.Actor
	for _, part := range m.parts {
		text := part.Get("text").Text()
		if isInjected(part) {
			if text == shellNotice {
				w.actor = adapter.ByUser
			}
			continue
		}
		if skill, arguments, ok := cutSkillCommand(text); ok {
			w.skill(m, digest(text), 0, skill, text)
			text = arguments
		}
		if _, _, ok := cutRunArgument(strings.TrimSpace(text.String())); ok {
			sender = adapter.ByScript
		}
		switch text = typedText(text); {
		case text == "":
		case prompt == "":
			prompt, key = text, digest(text)
		default:
			prompt += `\n\n` + text
		}
	}
	// When a request overflows, OpenCode compacts and then sends the last prompt again.
	replayed := w.compacted && prompt == w.lastPrompt
	w.compacted = false
	// A sub-agent's prompts are written by its parent's model.
	if prompt == "" || replayed || w.session.parent != "" {
		return
	}
	e := w.event(adapter.PromptEvent, m, key, 0)
	e.Text, e.By, e.Follows = prompt, sender, w.follows()
	w.lastPrompt, w.lastPromptID = prompt, e.ID
	if m.copied || m.kind != "" {
		w.lastKeptID = e.ID
	}
	w.out.Add(e)
}

func isInjected(part adapter.Value) bool {
	return part.Get("synthetic").Bool() || part.Get("ignored").Bool()
}

// typedText returns what a person typed of a text part that is not marked as injected.
func typedText(t adapter.Text) adapter.Text {
	// An argument that is longer than this came from a script or a file.
	const maxTypedLines = 10
	text := strings.TrimSpace(t.String())
	if argument, stdin, ok := cutRunArgument(text); ok {
		if strings.Count(argument, "\n") >= maxTypedLines {
			argument = ""
		}
		text = strings.TrimSpace(argument + stdin)
	}
	// Plugins add text without marking it synthetic.
	return harness.Typed(adapter.Escape(text))
}

// cutRunArgument undoes what "opencode run" does to a prompt given as one
// argument: it puts it in double quotes, escapes those inside it, and appends a
// newline and whatever came on stdin.
func cutRunArgument(text string) (argument, stdin string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	end := 0
	for end == 0 || text[end-1] == '\\' {
		n := strings.IndexByte(text[end+1:], '"')
		if n < 0 {
			return "", "", false
		}
		end += 1 + n
	}
	argument, stdin = text[1:end], text[end+1:]
	if !strings.Contains(argument, " ") || stdin != "" && stdin[0] != '\n' {
		return "", "", false
	}
	return strings.ReplaceAll(argument, `\"`, `"`), stdin, true
}

func isBlank(t adapter.Text) bool {
	const longest = 16
	return len(t) <= longest && strings.TrimSpace(t.String()) == ""
}

func digest(t adapter.Text) string {
	h := fnv.New32a()
	_, _ = h.Write([]byte(t)) // a hash never fails
	return strconv.FormatUint(uint64(h.Sum32()), 16)
}
