package claudecode

import (
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// result is what a tool call came to.
type result struct {
	id     string
	output adapter.Text
	status adapter.Status
	// cwd is where the shell was afterwards.
	cwd string
	// details is the row's toolUseResult. Sub-agents' rows often lack it.
	details adapter.Value
}

const interruptNotice = "[Request interrupted by user"

// toolResult reads one tool_result block, whose place in its row is i.
func (p *parser) toolResult(r row, i int, block adapter.Value) {
	res := result{
		id:      block.Get("tool_use_id").String(),
		output:  escaped.Content(block.Get("content")),
		status:  adapter.OK,
		cwd:     r.Get("cwd").String(),
		details: r.Get("toolUseResult"),
	}
	var typed adapter.Text
	if block.Get("is_error").Bool() {
		res.status = errorStatus(r, res.output)
		if escaped.HasPrefix(res.output, "<tool_use_error>") {
			res.output, _ = escaped.Element(res.output, "tool_use_error")
		}
		if res.status == adapter.Denied {
			res.output, typed = cutFeedback(res.output)
		}
	}
	p.finish(res)
	p.prompt(r, r.partID(i), typed, "")
}

// errorStatus tells a call that failed from one that was stopped or never ran.
// Only the newest versions record that in anything but the text.
func errorStatus(r row, text adapter.Text) adapter.Status {
	switch {
	case r.Get("toolCallEnded").Text() == "stopped_during_run",
		escaped.HasPrefix(text, interruptNotice, "<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled"):
		return adapter.Interrupted
	case r.Get("toolDenialKind").Exists(),
		escaped.HasPrefix(text, "The user doesn't want to ", "Permission to use ", "Permission for this ",
			"Claude requested permissions to ", "This command requires approval",
			"This Bash command contains multiple operations", "<tool_use_error>Blocked:",
			"PreToolUse:", "Hook PreToolUse:"):
		return adapter.Denied
	}
	return adapter.Failed
}

// cutFeedback parts the notice of a denial from what the person typed with it.
func cutFeedback(text adapter.Text) (notice, typed adapter.Text) {
	notice, typed, _ = escaped.Cut(text, `he user said:\n`)
	if typed == "" {
		return text, ""
	}
	notice += "he user said:"
	typed, _, _ = escaped.Cut(typed, `\n\nNote: The user's next message may contain`)
	// The buttons of the question dialog answer in the person's name.
	if escaped.HasPrefix(typed, "The user wants to clarify these questions", "The user has indicated they have provided enough") {
		return notice, ""
	}
	return notice, escaped.TrimSpace(typed)
}
