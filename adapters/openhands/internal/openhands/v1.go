package openhands

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// conversation is a V1 run.
type conversation struct {
	run
	// actions are kept by the id of their call, and usages by that of the model's response.
	actions, usages map[adapter.Text]adapter.Value
}

// folder holds the files of a conversation.
type folder struct {
	state   adapter.Value
	records []adapter.Value
}

// parseConversations reads a conversation and those of its sub-agents, which lie below it.
func parseConversations(in *adapter.Source, out *adapter.Events) {
	folders := map[string]folder{}
	for record := range in.Records() {
		dir, isState := strings.CutSuffix(record.Name, "base_state.json")
		if !isState {
			dir, _, _ = strings.Cut(record.Name, "events/event-")
		}
		f := folders[dir]
		if isState {
			f.state = record.Data
		} else {
			f.records = append(f.records, record.Data)
		}
		folders[dir] = f
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		c := newConversation(folders[dir].state)
		c.head.ID = folders[dir].id(path.Join(in.Path, dir))
		if dir != "" {
			c.head.Parent = folders[""].id(in.Path)
		}
		c.convert(folders[dir].records, out)
	}
}

// parseSavedEvents reads events as the agent server gives them. They do not name their conversation, so it goes by the first.
func parseSavedEvents(in *adapter.Source, out *adapter.Events) {
	var records []adapter.Value
	for record := range in.Records() {
		records = append(records, listedEvents(record.Data)...)
	}
	// A search can list the newest first, and a batch is in the order that was asked for.
	slices.SortStableFunc(records, func(a, b adapter.Value) int { return cmp.Compare(a.Get("timestamp").Text(), b.Get("timestamp").Text()) })
	seen := map[string]bool{}
	records = slices.DeleteFunc(records, func(v adapter.Value) bool {
		repeated := seen[idOf(v)]
		seen[idOf(v)] = true
		return repeated
	})
	if len(records) > 0 {
		c := newConversation(adapter.Value{})
		c.head.ID = idOf(records[0])
		c.convert(records, out)
	}
}

// listedEvents returns the events of a page, of an array, or of an array of pages. A batch has null for an event that was not found.
func listedEvents(list adapter.Value) (events []adapter.Value) {
	for _, item := range cmp.Or(list.Get("items"), list).Items() {
		if item.Get("items").IsArray() {
			events = append(events, listedEvents(item)...)
		} else if idOf(item) != "" {
			events = append(events, item)
		}
	}
	return events
}

// convert writes the events that the records give.
func (c *conversation) convert(records []adapter.Value, out *adapter.Events) {
	for _, record := range records {
		if !c.record(record) {
			out.Skip("unknown event kind " + strconv.Quote(record.Get("kind").String()))
		}
	}
	c.write(out)
}

// id returns the conversation's UUID without hyphens, as OpenHands shows it and
// names its folder. A renamed copy of the events alone goes by the first of them.
func (f folder) id(dir string) string {
	const uuidDigits = 32
	id := cmp.Or(strings.ReplaceAll(f.state.Get("id").String(), "-", ""), path.Base(dir))
	if len(id) != uuidDigits && len(f.records) > 0 {
		return cmp.Or(f.records[0].Get("id").String(), id)
	}
	return id
}

func newConversation(state adapter.Value) *conversation {
	c := &conversation{actions: map[adapter.Text]adapter.Value{}, usages: map[adapter.Text]adapter.Value{}}
	c.head.Cwd, c.head.Model = state.Get("workspace", "working_dir").String(), state.Get("agent", "llm", "model").String()
	for _, metrics := range state.Get("stats", "usage_to_metrics").Members() {
		for _, usage := range metrics.Get("token_usages").Items() {
			c.usages[usage.Get("response_id").Text()] = usage
		}
	}
	delete(c.usages, "")
	return c
}

// record reports whether the record is of a known kind.
func (c *conversation) record(v adapter.Value) bool {
	switch v.Get("kind").Text() {
	case "SystemPromptEvent":
		c.system(v)
	case "MessageEvent":
		c.message(v)
	case "ActionEvent":
		c.actions[v.Get("tool_call_id").Text()] = v
		text := escaped.Content(v.Get("thought"))
		if v.Get("tool_name").Text() == "finish" {
			text = escaped.JoinLines(text, v.Get("action", "message").Text())
		}
		c.reply(v, text)
	case "ObservationEvent":
		seen, status := v.Get("observation"), adapter.OK
		failure := seen.Get("error").Text() // early versions have error and output in place of is_error and content
		if seen.Get("is_error").Bool() || seen.Get("error").Bool() || failure != "" {
			status = adapter.Failed
		}
		c.answer(v, cmp.Or(escaped.Content(seen.Get("content")), failure, seen.Get("output").Text()), status)
	case "UserRejectObservation":
		c.answer(v, v.Get("rejection_reason").Text(), adapter.Denied)
	case "AgentErrorEvent":
		c.answer(v, v.Get("error").Text(), adapter.Failed)
	case "PauseEvent", "InterruptEvent":
		c.add(v, adapter.Event{Type: adapter.InterruptEvent})
	case "ACPToolCallEvent", "Condensation", "CondensationRequest", "CondensationSummaryEvent", "ConversationErrorEvent",
		"ConversationStateUpdateEvent", "HookExecutionEvent", "LLMCompletionLogEvent", "SecurityAnalysisEvent",
		"StreamingDeltaEvent", "TokenEvent":
	default:
		return false
	}
	response := v.Get("llm_response_id").Text()
	u := c.usages[response]
	delete(c.usages, response) // parallel calls share a response
	c.usage(v, u.Get("prompt_tokens").Int(), u.Get("cache_read_tokens").Int(), u.Get("completion_tokens").Int())
	return true
}

func (c *conversation) system(v adapter.Value) {
	text := v.Get("system_prompt", "text").Text() + `\n` + v.Get("dynamic_context", "text").Text()
	_, rest, _ := escaped.Cut(text, `\nYour current working directory is: `)
	cwd, _ := escaped.CutLine(rest)
	c.head.Cwd = cmp.Or(c.head.Cwd, cwd.String())

	var names []string
	_, list, _ := escaped.Cut(text, `<available_skills>\n`)
	list, _, _ = escaped.Cut(list, "</available_skills>")
	for entry := range strings.SplitSeq(string(list), "<skill>") {
		if name, found := escaped.Element(adapter.Text(entry), "name"); found {
			names = append(names, name.String())
		}
	}
	if len(names) > 0 {
		c.add(v, adapter.Event{Type: adapter.OfferedEvent, Names: names})
	}
}

func (c *conversation) message(v adapter.Value) {
	switch text := escaped.Content(v.Get("llm_message", "content")); v.Get("source").Text() {
	case "user":
		c.prompt(v, text)
	case "agent":
		c.reply(v, text)
	}
	// The skills that a keyword triggered come joined, each in an element of its own.
	bodies := strings.Split(string(escaped.Content(v.Get("extended_content"))), "<EXTRA_INFO>")
	for _, name := range v.Get("activated_skills").Items() {
		var text adapter.Text
		if i := slices.IndexFunc(bodies, func(body string) bool { return strings.Contains(body, ":skill="+name.String()+" ") }); i >= 0 {
			text = adapter.Text(bodies[i])
		}
		c.skill(v, name.String(), text)
	}
}

func (c *conversation) answer(v adapter.Value, output adapter.Text, status adapter.Status) {
	action, found := c.actions[v.Get("tool_call_id").Text()]
	if !found {
		return
	}
	done := call{action: action, tool: action.Get("tool_name").String(), arguments: action.Get("action"), output: output, status: status}
	if !done.arguments.Exists() { // the model's arguments were not valid
		done.arguments = action.Get("tool_call", "arguments")
	}
	switch {
	case done.tool == "finish", done.tool == "think":
	case done.tool == "terminal", done.tool == "execute_bash", done.tool == "bash":
		c.command(done, v.Get("observation", "metadata"))
	case done.tool == "file_editor", done.tool == "str_replace_editor", done.tool == "planning_file_editor":
		c.edit(done, "")
	case done.tool == "invoke_skill" && status == adapter.OK:
		c.skill(action, done.arguments.Get("name").String(), output)
	default:
		c.tool(done)
	}
}
