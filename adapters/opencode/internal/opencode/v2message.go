package opencode

import (
	"strconv"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// entry writes the events of a message of version 2.
func (w *writer) entry(m *message) {
	switch m.kind {
	case "user":
		// A prompt that version 2 lacks was undone in it, or typed into version 1 after the copy was made.
		w.lastPromptID = w.lastKeptID
		m.parts = []adapter.Value{m.info} // it has a text, as a text part of version 1 does
		w.user(m)
		for _, skill := range m.info.Get("skills").Items() {
			w.attachedSkill(m, skill)
		}
	case "assistant":
		w.reply(m)
	case "skill":
		w.attachedSkill(m, m.info)
	case "shell":
		w.personsCommand(m)
	case "compaction":
		w.usage(m, m.created(), decodeTokensV2(m.info.Get("tokens")))
	case "location-switched":
		w.directory = m.info.Get("location", "directory").String()
	case "synthetic":
		if m.info.Get("text").Text() == shellNotice { // in a session that was copied from version 1
			w.actor = adapter.ByUser
		}
	}
}

// attachedSkill writes the load of a skill that the person chose.
func (w *writer) attachedSkill(m *message, skill adapter.Value) {
	if text := skill.Get("text").Text(); text != "" {
		w.skill(m, digest(text), 0, identify(skill.Get("name").String(), text), text)
	}
}

func (w *writer) reply(m *message) {
	denied := false
	for i, item := range m.parts {
		if item.Get("type").Text() == "tool" {
			c := w.decodeCallV2(item)
			denied = denied || c.status() == adapter.Denied
			w.call(m, c)
		} else if text := item.Get("text").Text(); !isBlank(text) {
			e := w.event(adapter.ReplyEvent, m, strconv.Itoa(i)+"-"+digest(text), 0)
			e.Text = text
			w.out.Add(e)
		}
	}
	completed := m.info.Get("time", "completed").Int()
	if completed == 0 {
		return
	}
	w.usage(m, completed, decodeTokensV2(m.info.Get("tokens")))
	// Declining a call aborts the reply too, and the call's status already says so.
	if m.info.Get("error", "type").Text() == "aborted" && !denied {
		w.out.Add(w.event(adapter.InterruptEvent, m, decimal(completed), completed))
	}
}

func decodeTokensV2(v adapter.Value) adapter.Tokens {
	return adapter.Tokens{
		Input:  v.Get("input").Int() + v.Get("cache", "write").Int(),
		Cached: v.Get("cache", "read").Int(),
		Output: v.Get("output").Int() + v.Get("reasoning").Int(),
	}
}

// personsCommand writes a command that the person ran with "!".
func (w *writer) personsCommand(m *message) {
	command := m.info.Get("command").Text()
	if command == "" {
		return
	}
	e := w.event(adapter.CommandEvent, m, digest(command), 0)
	e.Command, e.Output, e.By, e.Cwd = command, m.info.Get("output", "output").Text(), adapter.ByUser, w.directory
	switch m.info.Get("status").Text() {
	case "killed":
		e.Status = adapter.Interrupted
	case "timeout":
		e.Status = adapter.Failed
	default:
		e.Status, e.Exit = call{metadata: m.info}.outcome()
	}
	if completed := m.info.Get("time", "completed").Int(); completed != 0 {
		e.DurationMS = completed - m.created()
	}
	if e.Output == noOutput {
		e.Output = ""
	}
	w.out.Add(e)
}

// decodeCallV2 decodes a tool item of a reply.
func (w *writer) decodeCallV2(item adapter.Value) call {
	state := item.Get("state")
	c := call{
		tool:      item.Get("name").String(),
		id:        item.Get("id").String(),
		state:     state.Get("status").String(),
		input:     state.Get("input"),
		metadata:  state.Get("metadata"),
		output:    state.Get("error", "message").Text(),
		errorType: state.Get("error", "type").String(),
		start:     max(item.Get("time", "created").Int(), item.Get("time", "ran").Int()),
		end:       item.Get("time", "completed").Int(),
	}
	if c.tool == "execute" {
		c.tool = scriptName(c.metadata.Get("toolCalls"))
	}
	if c.state != "completed" {
		return c
	}
	if c.isShell() && c.metadata.Get("status").Text() == "running" {
		return c.endedBy(w.notices[c.metadata.Get("shellID").String()])
	}
	for i, content := range state.Get("content").Items() {
		text := content.Get("text").Text()
		if text == "" || i > 0 && c.isShell() && isExitNote(text) {
			continue
		}
		if c.output != "" {
			c.output += `\n\n`
		}
		c.output += text
	}
	return c
}

// scriptName names a call of "execute", the tool whose scripts call the tools of MCP servers. A script
// that asks knack takes the name of knack's tool, so that the answer is not taken for the agent's own finding.
func scriptName(calls adapter.Value) string {
	name := "execute"
	for _, inner := range calls.Items() {
		if tool := inner.Get("tool").String(); strings.HasPrefix(tool, "knack.") {
			name = tool
		}
	}
	return name
}

// isExitNote reports whether a text is what OpenCode says after the output of a command that did not exit with 0.
func isExitNote(text adapter.Text) bool {
	code, ok := strings.CutPrefix(string(text), "Exited with code ")
	_, err := strconv.Atoi(code)
	return ok && err == nil
}

// shellNotices returns the messages that tell the model how a command in the background ended, by the id of its shell.
func (s *session) shellNotices() map[string]*message {
	notices := map[string]*message{}
	for _, m := range s.entries {
		if id := m.info.Get("metadata", "shellID").String(); m.kind == "synthetic" && id != "" {
			notices[id] = m
		}
	}
	return notices
}

// endedBy gives a command that went into the background the result in its notice, which is nil while it runs.
func (c call) endedBy(notice *message) call {
	if notice == nil {
		c.end = c.start
		return c
	}
	c.metadata, c.end = notice.info.Get("metadata"), notice.created()
	// The output is inside <shell ... command="COMMAND">, where nothing is escaped.
	text := string(notice.info.Get("text").Text())
	_, output, ok := strings.Cut(text, string(c.input.Get("command").Text())+`\">\n`)
	if !ok {
		_, output, _ = strings.Cut(text, `\">\n`)
	}
	output = strings.TrimSuffix(output, `\n</shell>`)
	c.output = adapter.Text(strings.TrimSuffix(output, `\n\nExited with code `+c.metadata.Get("exit").Raw()))
	return c
}
