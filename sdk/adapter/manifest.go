package adapter

// Manifest is an adapter's reply to describe.
type Manifest struct {
	ABI int `json:"abi"`
	// Name is the agent's name in events: lower-case letters, digits and hyphens.
	Name string `json:"name"`
	// Title is the agent's name as people write it.
	Title   string `json:"title"`
	Version string `json:"version"`
	// Homes are files or folders, any one of which shows that the agent is on this machine.
	Homes []Path `json:"homes,omitempty"`
	// Instructions are the files of a checkout that the agent reads at every
	// start. Skills leave out what those already say.
	Instructions []Path   `json:"instructions,omitempty"`
	Formats      []Format `json:"formats,omitempty"`
	// Memories say where the agent keeps its own notes about projects.
	Memories []Memory `json:"memories,omitempty"`
	// Targets are the only places that emit may propose to write to.
	Targets []Target `json:"targets,omitempty"`
	Setup   Setup    `json:"setup,omitzero"`
	// Hooks are tried in order, and the first that fits a payload maps it.
	Hooks []Hook `json:"hooks,omitempty"`
	// ShellMarks show that a command runs in the agent's shell, and so may not decide for the person.
	ShellMarks []ShellMark `json:"shell_marks,omitempty"`
}

// ShellMark is an environment variable that an agent sets for its commands.
type ShellMark struct {
	Variable string `json:"variable"`
	// UnlessTerminal says that the person's own terminal may have it too, as in an editor, so it shows nothing there.
	UnlessTerminal bool `json:"unless_terminal,omitempty"`
}

// Path names one place by its alternatives, of which the first that is set
// counts: ["$TOOL_HOME/logs", "~/.tool/logs"]. An alternative starts with "~",
// with "$" and an environment variable, or with "{checkout}", which stands for
// the root of each known checkout in turn.
type Path []string

// Framing says how the host cuts a source into records.
type Framing string

// The framings. Files ending in .zst or .gz are decompressed first.
const (
	// JSONLines gives a record per line. A grown file resumes at its cursor.
	JSONLines Framing = "jsonl"
	// Document gives the whole JSON file as one record.
	Document Framing = "json"
	// TextLines gives each line as a string. A changed file is read from its start.
	TextLines Framing = "text"
	// SQLite gives each row of the declared tables as an object.
	SQLite Framing = "sqlite"
	// Folder gives each of the declared JSON files below a folder as a record.
	Folder Framing = "folder"
)

// Format describes one kind of log.
type Format struct {
	Name    string  `json:"name"`
	Framing Framing `json:"framing"`
	// Locations say where the agent keeps such logs.
	Locations []Location `json:"locations,omitempty"`
	// Match recognises a file by its content: any one signature suffices. A
	// database is recognised by its Tables and a folder by its Files.
	Match []Signature `json:"match,omitempty"`
	// Fields are the parts of each record to keep. With none, all is kept.
	Fields []Field `json:"fields,omitempty"`
	// Skip lists the JSON lines that are not passed on, each as a path among the Fields, "=" and the string that is there.
	Skip []string `json:"skip,omitempty"`
	// Tables are passed in this order, and no other table is read.
	Tables []Table `json:"tables,omitempty"`
	// Files are glob patterns below the folder, passed in this order and then by name.
	Files []string `json:"files,omitempty"`
}

// Location is a place where logs lie.
type Location struct {
	Path Path `json:"path"`
	// Glob selects files below Path, or folders for the Folder framing; "**" crosses folders. If empty, Path is the log.
	Glob string `json:"glob,omitempty"`
}

// Signature recognises a file from its start: a megabyte of JSON, or 64 KB of text.
type Signature struct {
	// Keys must all be in one JSON record. Each is a dotted path, followed by
	// "=" and a string if it must have that value.
	Keys []string `json:"keys,omitempty"`
	// Pattern is an RE2 expression that a text file must contain.
	Pattern string `json:"pattern,omitempty"`
}

// Field selects a value, and all that is below it, for the adapter.
type Field struct {
	// Path is dotted. Arrays are looked through, and "*" stands for any other
	// key. A longer path overrides the settings of a shorter one. A string or
	// number found part of the way down a path is kept too.
	Path string `json:"path"`
	// Drop leaves the value out, although a shorter path selects it.
	Drop bool `json:"drop,omitempty"`
	// Limit is the length in bytes past which the host clips a string, keeping
	// its start, its end and the lines between that look like errors. The
	// default is 4096. An adapter never shortens text itself, since its cut
	// could leave half a secret that redaction no longer recognises.
	Limit int `json:"limit,omitempty"`
	// JSON marks a string that holds a JSON object or array. The host passes
	// that value in its place, or the string if it holds anything else.
	JSON bool `json:"json,omitempty"`
}

// Table selects rows of a database.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	// Required lists columns that tell this table from another program's of the
	// same name. A database that lacks one is not in the format.
	Required []string `json:"required,omitempty"`
	// Optional says that a database may lack the table, as when only some
	// versions of the agent have it. At least one table is not optional.
	Optional bool `json:"optional,omitempty"`
	// Group is the column that says which run a row belongs to. The rows of
	// all tables that share its value make one source.
	Group string `json:"group"`
	// Updated is a column that grows when a row changes. A group is read
	// again when its number of rows or its greatest Updated has changed.
	Updated string `json:"updated,omitempty"`
	// Order lists the columns to sort by.
	Order []string `json:"order,omitempty"`
}
