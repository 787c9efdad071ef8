package client

import "fmt"

// HeldMask is a new pattern that matches so much stored text that it waits for [LearnRequest.ApplyMasks].
// Until then nothing stored is changed, and nothing that it matches leaves the machine.
type HeldMask struct {
	// Number is its place in ingest.mask_patterns, from 1. Its text is left out, since that may be a secret.
	Number int `json:"number"`
	// Matched is how many of the stored Words it matched when it was added, in how many Sessions and Skills.
	Matched  int `json:"matched"`
	Words    int `json:"words"`
	Sessions int `json:"sessions"`
	Skills   int `json:"skills"`
}

// String gives the counts, and says how to go on.
func (m HeldMask) String() string {
	return fmt.Sprintf("pattern %d of ingest.mask_patterns matches %d of %d stored words (sessions: %d, skills: %d), so it waits, and what it matches stays on this machine; "+
		"change it, or run `knack learn --apply-masks` to erase those words for good", m.Number, m.Matched, m.Words, m.Sessions, m.Skills)
}
