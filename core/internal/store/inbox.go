package store

import (
	"fmt"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/chunk"
	"github.com/knack/knack/core/internal/store/kv"
)

// Uploads wait in an inbox, since only a pass may append to a trajectory, and an upload must not wait for one.

// Parcel is one uploaded part of a member's trajectory.
type Parcel struct {
	Header domain.Header
	Events []domain.Event
	// Replaces says that its events take the place of those that its member sent before.
	Replaces bool
}

// PackedParcel is a [Parcel] as it is stored.
type PackedParcel struct {
	Header   domain.Header `json:"header"`
	Chunk    []byte        `json:"chunk,omitempty"`
	Replaces bool          `json:"replaces,omitempty"`
}

// Pack compresses a parcel.
func (p Parcel) Pack() PackedParcel {
	return PackedParcel{p.Header, chunk.Encode(p.Events), p.Replaces}
}

func (p PackedParcel) prepare(record *stored) (changes []kv.Change, _ error) {
	if p.Replaces && len(p.Chunk) > 0 && record.Member == p.Header.Member {
		changes = record.dropChunks()
	}
	return changes, nil
}

// open leaves out damaged events, which are reported when their session is read.
func (p PackedParcel) open() Parcel {
	var events []domain.Event
	if len(p.Chunk) > 0 {
		events, _ = chunk.Decode(p.Chunk)
	}
	return Parcel{p.Header, events, p.Replaces}
}

// ChangeInbox calls change with each parcel that waits, and stores those for which it returns true.
func (s *Store) ChangeInbox(change func(*Parcel) bool) error {
	return s.inbox().Change(func(stored *PackedParcel) bool {
		p := stored.open()
		changed := change(&p)
		if changed {
			*stored = p.Pack()
		}
		return changed
	})
}

func (s *Store) inbox() Table[PackedParcel] { return Table[PackedParcel]{s.db, "inbox/"} }

// TakeInbox appends the parcels that admit allows to their trajectories, and drops the others.
// If change is not nil, it sees each parcel first, and says whether it changed it.
// A parcel that is appended twice, after a kill, only repeats its IDs.
func (s *Store) TakeInbox(change func(*Parcel) bool, admit func(Parcel) (bool, error)) (created int, _ error) {
	keys, err := s.inbox().Keys()
	if err != nil {
		return 0, err
	}
	for _, key := range keys {
		parcel, _, err := s.inbox().Get(key)
		if err != nil {
			return created, err
		}
		opened := parcel.open()
		if change != nil && change(&opened) {
			parcel = opened.Pack()
		}
		ok, err := admit(opened)
		if ok && err == nil {
			var isNew bool
			if isNew, err = s.appendChunk(parcel.Header, parcel.Chunk, parcel.prepare); isNew {
				created++
			}
		}
		if err == nil {
			err = s.inbox().Delete(key)
		}
		if err != nil {
			return created, fmt.Errorf("take the upload %s: %w", strings.ReplaceAll(key, "\x00", " "), err)
		}
	}
	return created, nil
}
