package claudecode

import (
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/adapters/internal/harness"
	"github.com/knack/knack/sdk/adapter"
)

// user reads a row in the person's name. Most such rows are not by the person.
func (p *parser) user(r row) {
	p.followFork(r, false)
	content := r.Get("message", "content")
	typed, id := p.userText(r, content.Text()), r.id
	for i, block := range content.Items() {
		switch kind := block.Get("type").Text(); kind {
		case "tool_result":
			p.toolResult(r, i, block)
			id = r.id + "-text" // beside a result is what was typed with an approval
		case "text":
			if text := block.Get("text").Text(); id == r.id || text != "Tool loaded." && !loadsTools(content) {
				typed = escaped.JoinLines(typed, p.userText(r, text))
			}
		default:
			p.otherBlock(kind)
		}
	}
	switch {
	case id != r.id:
		p.prompt(r, id, typed, "")
		p.chain.work(r)
	case typed != "":
		p.prompt(r, id, typed, p.beginTurn(r))
		p.chain.work(r)
	default:
		p.chain.aside(r)
	}
}

// loadsTools reports whether a row holds nothing but results of a search for tools. Such a
// search asks for no approval, so any text beside its result is Claude Code's own.
func loadsTools(content adapter.Value) bool {
	for _, block := range content.Items() {
		if block.Get("type").Text() == "tool_result" && !strings.Contains(block.Get("content").Raw(), `"tool_reference"`) {
			return false
		}
	}
	return true
}

// userText acts on one text of a user row, and returns what a person typed in it.
func (p *parser) userText(r row, text adapter.Text) adapter.Text {
	switch text = escaped.TrimStart(text); {
	case text == "", r.Get("isCompactSummary").Bool():
	case r.Get("isMeta").Bool():
		p.expansion(r, text)
	case escaped.HasPrefix(text, interruptNotice):
		e := r.event(adapter.InterruptEvent)
		e.ID += "-interrupt"
		p.add(e)
	case escaped.HasPrefix(text, "<bash-input>"):
		p.shellInput(r, text)
	case escaped.HasPrefix(text, "<bash-stdout>", "<bash-stderr>"):
		p.shellOutput(text)
	case !byPerson(r, r.Get("origin")) || r.Get("promptSource").Text() == "system":
		p.taskNotification(text)
	case escaped.HasPrefix(text, "<command-message>"):
		return p.slashCommand(text)
	default:
		p.taskNotification(text)
		if r.Get("origin", "kind").Text() == "human" && r.Get("message", "content").IsString() {
			return withoutNotices(harness.Sent(text))
		}
		return typedPart(text)
	}
	return ""
}

// byPerson reports whether a message with this origin can be a person's. Older
// versions record no origin, and what a sub-agent is told comes from a model.
func byPerson(r row, origin adapter.Value) bool {
	kind := origin.Get("kind").Text()
	return kind == "human" || kind == "" && !r.sidechain
}

// slashCommand returns a skill or custom command as it was typed. These have
// <command-message> first. Those that never reach the model, such as /compact,
// have <command-name> first.
func (p *parser) slashCommand(text adapter.Text) adapter.Text {
	command, _ := escaped.Element(text, "command-name")
	name, typed := escaped.CutPrefix(command, "/")
	if !typed { // older versions announce a Skill call this way
		return ""
	}
	p.state[keySlash] = name.String()
	args, _ := escaped.Element(text, "command-args")
	return escaped.TrimEnd(command + " " + escaped.TrimStart(args))
}

func (p *parser) prompt(r row, id string, typed adapter.Text, follows string) {
	if typed != "" {
		e := r.event(adapter.PromptEvent)
		e.ID, e.Text, e.By, e.Follows = id, typed, sender(r), follows
		p.add(e)
	}
}
