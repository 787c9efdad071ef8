package adapter

// Memory says where an agent keeps the Markdown notes that it writes for itself, and how to tell which project a note is
// about. Exactly one of FolderName, FolderFile and FolderPattern is set. The host only reads these files.
type Memory struct {
	Path Path `json:"path"`
	// Glob selects the files below Path. A "*" does not cross folders.
	Glob string `json:"glob"`
	// FolderName says that the first folder below Path is named after the project's top folder, with a hyphen for each
	// character that is not an ASCII letter or a digit.
	FolderName bool `json:"folder_name,omitempty"`
	// FolderFile names a file in the first folder below Path, which holds the path of the project's folder.
	FolderFile string `json:"folder_file,omitempty"`
	// FolderPattern is for a file that covers many projects, with a section for each under a "# " heading. It is an RE2
	// expression, whose one group finds the project's folder in a section.
	FolderPattern string `json:"folder_pattern,omitempty"`
	// Skip is an RE2 expression for the agent's bookkeeping. A note is left out if it matches the note's heading or text.
	Skip string `json:"skip,omitempty"`
}
