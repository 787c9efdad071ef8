package erasure

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// Fingerprints returns the hashes by which a session's events are known when another log repeats them.
func Fingerprints(h domain.Header, events []domain.Event) (all []uint64) {
	for _, e := range events {
		all = append(all, fingerprints(h, e)...)
	}
	return all
}

// fingerprints match only a copy of the event. The same words at another time are new.
func fingerprints(h domain.Header, e domain.Event) (all []uint64) {
	const uniqueID, uniqueContent = 16, 24 // lengths below which two sessions may well have the same
	add := func(parts ...any) {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %v", h.Member, h.Agent, e.Type, parts))
		all = append(all, binary.BigEndian.Uint64(sum[:]))
	}
	content := e.Text + e.Command + e.Path + e.Input + e.Diff
	if e.Time.IsZero() {
		if len(content)+len(e.Output) >= uniqueContent {
			add(e.ID, content, e.Output)
		}
		return all
	}
	if content != "" { // for a copy that has new IDs
		add(e.Time.UnixNano(), "content", content)
	}
	if len(e.ID) >= uniqueID { // for a copy that is redacted differently
		add(e.Time.UnixNano(), "id", e.ID)
	}
	return all
}

// Repeats is the set of the fingerprints of all forgotten events.
type Repeats map[uint64]bool

// NewRepeats joins the fingerprints of many sessions.
func NewRepeats(bySession map[string][]uint64) Repeats {
	r := Repeats{}
	for _, all := range bySession {
		for _, fingerprint := range all {
			r[fingerprint] = true
		}
	}
	return r
}

// Drop deletes, in place, the events of a session that repeat forgotten ones.
func (r Repeats) Drop(h domain.Header, events []domain.Event) []domain.Event {
	if len(r) == 0 {
		return events
	}
	return slices.DeleteFunc(events, func(e domain.Event) bool {
		return slices.ContainsFunc(fingerprints(h, e), func(fingerprint uint64) bool { return r[fingerprint] })
	})
}
