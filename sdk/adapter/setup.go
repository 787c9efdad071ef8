package adapter

// Setup says how to register knack's hook and MCP server with an agent. It is
// part of the manifest, and is dropped from an adapter that is not trusted.
//
// An adapter never spells out a command. It writes a placeholder, which the
// host fills in with knack's own: "{command}" is a line for a shell, "{argv}" a
// list of words, "{program}" the first of those and "{args}" the others.
type Setup struct {
	Settings []Settings `json:"settings,omitempty"`
	Plugins  []Plugin   `json:"plugins,omitempty"`
	// Notice tells the person what is left for them to do.
	Notice string `json:"notice,omitempty"`
	// Refusals are the settings under which the agent does not run the hook. Only the first that holds is reported.
	Refusals []Refusal `json:"refusals,omitempty"`
}

// Refusal is a setting under which an agent does not run knack's hook. The host only reads it.
type Refusal struct {
	// Paths are the files that may hold the setting. Each is looked at.
	Paths  []Path `json:"paths"`
	Syntax Syntax `json:"syntax"`
	// Key leads to the setting through nested objects. In a part of it, a leading "{file}" stands
	// for the path of the file with the hook's entry, and "{index}" for that entry's place in its list.
	Key []string `json:"key"`
	// Entry is the key of the hook's entry that "{index}" is about. By default that is the first.
	Entry []string `json:"entry,omitempty"`
	// Value refuses the hook if the setting is that, or is a list with that in it.
	// With no Value, the hook is refused for as long as the setting is missing.
	Value any `json:"value,omitempty"`
	// Cause tells the person what is wrong, and Hint what to do about it.
	Cause string `json:"cause"`
	Hint  string `json:"hint"`
}

// Syntax is the language of a settings file.
type Syntax string

// The syntaxes. JSON may have comments and trailing commas.
const (
	JSON Syntax = "json"
	TOML Syntax = "toml"
	YAML Syntax = "yaml"
)

// Settings is a file of the person's in which knack gets entries.
type Settings struct {
	// Paths are the names that the file may have. The first that exists is
	// edited, and if none does the first is made.
	Paths   []Path  `json:"paths"`
	Syntax  Syntax  `json:"syntax"`
	Entries []Entry `json:"entries"`
}

// Service is what an entry has the agent run.
type Service string

// The services.
const (
	HookService Service = "hook"
	MCPService  Service = "mcp"
)

// Entry is a value in a settings file.
type Entry struct {
	// Runs is empty for a value that the file merely needs, such as its version.
	// That one gives way to the person's without a warning.
	Runs Service `json:"runs,omitempty"`
	// Key leads to the value through nested objects, which are made as needed.
	Key []string `json:"key"`
	// Item makes Value one item of a list at Key. Only JSON has such entries.
	Item bool `json:"item,omitempty"`
	// Value is any JSON value, and in TOML an object. Each string in it is a
	// placeholder, or else a word with no space or slash. Under the key "allow"
	// it may be a rule for reading skills: "Read(/skills/**)" or "Read(//**/.NAME/skills/**)".
	Value any `json:"value"`
}

// Plugin is a file of code that calls the hook, for an agent that runs no hook commands.
type Plugin struct {
	Path Path `json:"path"`
	// Lines are its text, in which "{argv}" becomes a JSON array.
	Lines []string `json:"lines"`
}

// Moment is when an agent calls its hook.
type Moment string

// The moments.
const (
	// AfterCommand is answered with the fix for a failure.
	AfterCommand Moment = ""
	// BeforeCommand is answered with the rule that blocks the command, or else with advice.
	BeforeCommand Moment = "before"
	// SessionStart is answered with the brief. It also stands for resuming and compacting.
	SessionStart Moment = "start"
)

// Hook maps one kind of payload that an agent sends its hook. The host does the mapping, since
// a hook has no time to start a sandbox. Values are named by dotted paths, where a number is an index.
type Hook struct {
	Moment Moment `json:"moment,omitempty"`
	// Unlogged says that the agent's log does not keep the reply. The brief then has only rules,
	// since a fix that was followed would look like one that the agent had found.
	Unlogged bool `json:"unlogged,omitempty"`
	// When lists what the payload must hold, each as "path=value". Unless lists what it must not.
	When   []string `json:"when"`
	Unless []string `json:"unless,omitempty"`

	Session string `json:"session"`
	Cwd     string `json:"cwd"`
	Command string `json:"command,omitempty"`
	// Output names the strings that are joined to make the command's output.
	Output []string `json:"output,omitempty"`
	// Status holds unless Exit finds a code. If empty, it is unknown.
	Status Status `json:"status,omitempty"`
	Exit   Exit   `json:"exit,omitzero"`

	// Reply is the JSON value to print, in which the string "{hint}" stands for the hint,
	// the advice or the brief. An agent that cannot be advised has none before a command.
	Reply any `json:"reply,omitempty"`
	// Block is like Reply, and stops the command with "{hint}" as the reason.
	Block any `json:"block,omitempty"`
}

// Exit says where a command's exit code is, in one of three ways.
type Exit struct {
	// Path names a number in the payload, or with Log in a record of the log.
	Path string `json:"path,omitempty"`
	// Pattern is an RE2 expression whose group is the code. What it matches is cut from the output.
	Pattern string  `json:"pattern,omitempty"`
	Log     *Lookup `json:"log,omitempty"`
}

// Lookup finds a command's record near the end of a log of JSON lines.
type Lookup struct {
	// File and ID name the log's path and the call's id in the payload.
	File string `json:"file"`
	ID   string `json:"id"`
	// RecordID names the same id in the record.
	RecordID string `json:"record_id"`
}
