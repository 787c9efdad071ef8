package domain

// Position says how much of a log has been read. The zero Position is its start.
type Position struct {
	// Offset and Line are those after the last whole line of a JSON lines file.
	Offset int64 `json:"offset,omitempty"`
	Line   int   `json:"line,omitempty"`
	// Record is the number that the last record was given.
	Record int `json:"record,omitempty"`
	// Digest is a hash of the bytes at both ends of what was read. It tells a file that grew from one that was rewritten.
	Digest string `json:"digest,omitempty"`
	// Groups holds the version of each group of a database's rows.
	Groups map[string]string `json:"groups,omitempty"`
}
