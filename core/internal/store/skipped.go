package store

import "slices"

// Skipped says what could not be read of a log, or of a folder of them.
type Skipped struct {
	// Damage lists the parts that were skipped. Fault is the error that ended the last attempt.
	Damage []string `json:"damage,omitempty"`
	Fault  string   `json:"fault,omitempty"`
	// Unsearched says that it is a place that could not be searched for logs.
	Unsearched bool `json:"unsearched,omitempty"`
}

// Reasons returns the damage, and then the fault.
func (s Skipped) Reasons() []string {
	if s.Fault == "" {
		return s.Damage
	}
	return append(slices.Clip(s.Damage), s.Fault)
}

// Skipped holds, by path, the logs and folders that could not be read in full.
func (s *Store) Skipped() Table[Skipped] { return Table[Skipped]{s.db, "skipped/"} }
