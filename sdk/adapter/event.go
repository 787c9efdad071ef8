package adapter

import "time"

// EventType says what happened.
type EventType string

// The types of event. The comments on Event's fields say which each one uses.
const (
	TrajectoryEvent EventType = "trajectory"
	PromptEvent     EventType = "prompt"
	ReplyEvent      EventType = "reply"
	CommandEvent    EventType = "command"
	EditEvent       EventType = "edit"
	ToolEvent       EventType = "tool"
	SkillEvent      EventType = "skill"
	OfferedEvent    EventType = "offered"
	InterruptEvent  EventType = "interrupt"
	UsageEvent      EventType = "usage"
)

// Status is how a call ended, as the agent recorded it.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Failed      Status = "failed"
	Denied      Status = "denied"
	Interrupted Status = "interrupted"
	Unknown     Status = "unknown"
)

// Actor says who ran a command, or what sent a prompt.
type Actor string

// The actors.
const (
	ByAgent Actor = "agent"
	ByUser  Actor = "user"
	// ByScript sent the prompt of a headless run.
	ByScript Actor = "script"
	// BySDK sent a prompt through the agent's SDK. It may be a script, or an editor with a person at it.
	BySDK Actor = "sdk"
)

// Event is one line of parse's output.
//
// A trajectory event comes before the trajectory's other events, and may come
// again to fill in fields that were not yet known. Any other event replaces an
// earlier one with the same ID, and takes its place in the order.
//
// History that a fork copied may be left in, provided that each copy has the
// ID and Time of its original: the host then counts it once and links the two.
type Event struct {
	Type EventType
	// Trajectory is the ID of the trajectory that the event belongs to.
	Trajectory string
	// ID is unique within the trajectory, and the same each time the log is
	// read. On a trajectory event it is the agent's own id for the run.
	ID string
	// Time is in RFC 3339 form, or empty. On a trajectory event it is the start.
	Time string

	// Of a trajectory. The host sets Agent. Cwd is also that of a command.
	Agent, Parent, Cwd, Remote, Branch, Model string

	// Text is what a person typed (prompt), what the model said (reply), or
	// the text of a skill that has a marker (skill).
	Text Text

	// Follows is set on a prompt or an interrupt that comes after a rewind. It is the ID of the
	// last prompt that still stands, or of the trajectory if none does. The prompts between were taken back.
	Follows string

	// Of a command. Output and Status are also those of a tool call, and By that of a prompt which a program sent.
	Command, Description, Output Text
	Status                       Status
	Exit                         *int
	By                           Actor
	DurationMS                   int64
	// Escalated says that the command ran outside the agent's sandbox.
	Escalated bool
	// PowerShell says that the agent gave the command to PowerShell, which its text may not show.
	PowerShell bool

	// Of an edit.
	Path string
	Diff Text

	// Name is that of a tool or of a skill.
	Name string
	// Input is that of a tool call.
	Input Text
	// Side and SHA come from the marker of a loaded skill.
	Side, SHA string
	// Names are the skills that were offered to the model.
	Names []string

	// Tokens are those of a usage event.
	Tokens Tokens
}

// Tokens counts what one model call used.
type Tokens struct {
	// Input leaves out the tokens that were read from a cache, which are Cached.
	Input, Cached, Output int64
}

// UnixMilli formats milliseconds since 1970 for Event.Time. Zero is no time.
func UnixMilli(ms int64) string {
	if ms == 0 {
		return ""
	}
	return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano)
}

// MarshalJSON returns the event's wire form.
func (e Event) MarshalJSON() ([]byte, error) {
	const usual = 320 // for all but the texts
	return e.appendJSON(make([]byte, 0, usual+len(e.Text)+len(e.Command)+len(e.Output)+len(e.Input)+len(e.Diff))), nil
}

// UnmarshalJSON reads the event's wire form.
func (e *Event) UnmarshalJSON(data []byte) error {
	*e = decodeEvent(Scan(string(data)))
	return nil
}

func (e *Event) appendJSON(b []byte) []byte {
	o := openObject(b)
	o.required("type", Escape(string(e.Type)))
	if e.Type == TrajectoryEvent {
		o.required("id", Escape(e.ID))
		o.required("agent", Escape(e.Agent))
		o.required("parent", Escape(e.Parent))
		o.required("cwd", Escape(e.Cwd))
		o.required("remote", Escape(e.Remote))
		o.required("branch", Escape(e.Branch))
		o.required("model", Escape(e.Model))
		o.required("started", Escape(e.Time))
		return o.close()
	}
	o.string("trajectory", e.Trajectory)
	o.string("id", e.ID)
	o.string("time", e.Time)
	e.appendFields(&o)
	return o.close()
}

func (e *Event) appendFields(o *object) {
	switch e.Type {
	case PromptEvent:
		o.required("text", e.Text)
		o.string("by", string(e.By))
		o.string("follows", e.Follows)
	case InterruptEvent:
		o.string("follows", e.Follows)
	case ReplyEvent:
		o.required("text", e.Text)
	case CommandEvent:
		o.required("command", e.Command)
		o.required("output", e.Output)
		if e.Exit != nil {
			o.int("exit", int64(*e.Exit))
		}
		o.string("status", string(e.Status))
		o.string("by", string(e.By))
		o.string("cwd", e.Cwd)
		o.text("description", e.Description)
		if e.DurationMS > 0 {
			o.int("duration_ms", e.DurationMS)
		}
		if e.Escalated {
			o.key("escalated")
			o.b = append(o.b, "true"...)
		}
		if e.PowerShell {
			o.key("powershell")
			o.b = append(o.b, "true"...)
		}
	case EditEvent:
		o.required("path", Escape(e.Path))
		o.required("diff", e.Diff)
	case ToolEvent:
		o.required("name", Escape(e.Name))
		o.required("input", e.Input)
		o.required("output", e.Output)
		o.string("status", string(e.Status))
	case SkillEvent:
		o.required("name", Escape(e.Name))
		o.required("side", Escape(e.Side))
		o.required("sha", Escape(e.SHA))
		if e.SHA != "" && e.Text != "" {
			o.required("text", e.Text)
		}
	case OfferedEvent:
		o.key("names")
		o.b = appendArray(o.b, e.Names, func(name string, b []byte) []byte { return appendText(b, Escape(name)) })
	case UsageEvent:
		o.int("input", e.Tokens.Input)
		o.int("cached", e.Tokens.Cached)
		o.int("output", e.Tokens.Output)
	}
}

func decodeEvent(v Value) Event {
	str := func(key string) string { return v.Get(key).String() }
	e := Event{Type: EventType(str("type")), Trajectory: str("trajectory"), ID: str("id"), Time: str("time")}
	switch e.Type {
	case TrajectoryEvent:
		e.Agent, e.Parent, e.Cwd, e.Remote = str("agent"), str("parent"), str("cwd"), str("remote")
		e.Branch, e.Model, e.Time = str("branch"), str("model"), str("started")
	case PromptEvent:
		e.Text, e.By, e.Follows = v.Get("text").Text(), Actor(str("by")), str("follows")
	case InterruptEvent:
		e.Follows = str("follows")
	case ReplyEvent:
		e.Text = v.Get("text").Text()
	case CommandEvent:
		e.Command, e.Description, e.Output = v.Get("command").Text(), v.Get("description").Text(), v.Get("output").Text()
		e.Status, e.By, e.Cwd = Status(str("status")), Actor(str("by")), str("cwd")
		e.DurationMS, e.Escalated = v.Get("duration_ms").Int(), v.Get("escalated").Bool()
		e.PowerShell = v.Get("powershell").Bool()
		if exit := v.Get("exit"); exit.Exists() {
			e.Exit = new(int(exit.Int()))
		}
	case EditEvent:
		e.Path, e.Diff = str("path"), v.Get("diff").Text()
	case ToolEvent:
		e.Name, e.Status = str("name"), Status(str("status"))
		e.Input, e.Output = v.Get("input").Text(), v.Get("output").Text()
	case SkillEvent:
		e.Name, e.Side, e.SHA, e.Text = str("name"), str("side"), str("sha"), v.Get("text").Text()
	case OfferedEvent:
		for _, name := range v.Get("names").Items() {
			e.Names = append(e.Names, name.String())
		}
	case UsageEvent:
		e.Tokens = Tokens{Input: v.Get("input").Int(), Cached: v.Get("cached").Int(), Output: v.Get("output").Int()}
	}
	return e
}
