// Package turns remembers a conversation's latest turns, so that an adapter can say
// which prompt a rewind goes back to, even if that was in an earlier part of the log.
package turns

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
)

// kept is the number of turns that are remembered. It bounds the cursor.
const kept = 48

// History is the turns that have not been rewound, oldest first.
type History struct {
	// last is the ID of the latest prompt that stands.
	last  string
	turns []turn
}

type turn struct {
	// follows is the ID of the latest prompt before the turn, if there is one.
	follows string
	// marks are the digests of the IDs by which the log may name the turn's start, run together.
	marks string
}

// Parse is the inverse of [History.String].
func Parse(text string) *History {
	lines := strings.Split(text, "\n")
	h := &History{last: lines[0]}
	for _, line := range lines[1:] {
		marks, follows, _ := strings.Cut(line, "\t")
		h.turns = append(h.turns, turn{follows, marks})
	}
	return h
}

// String returns the history as a value for a cursor.
func (h *History) String() string {
	lines := []string{h.last}
	for _, t := range h.turns {
		lines = append(lines, t.marks+"\t"+t.follows)
	}
	return strings.Join(lines, "\n")
}

// Begin starts a turn. The IDs are those by which a rewind may name it.
func (h *History) Begin(ids ...string) {
	t := turn{follows: h.last}
	for _, id := range ids {
		t.marks += mark(id)
	}
	h.turns = append(h.turns[max(0, len(h.turns)-kept+1):], t)
}

// Prompted notes the ID of a prompt.
func (h *History) Prompted(id string) { h.last = id }

// Since returns the number of turns from the one with this ID to the latest, and 0 if none has it.
func (h *History) Since(id string) int {
	wanted := mark(id)
	for i, t := range slices.Backward(h.turns) {
		if strings.Contains(t.marks, wanted) {
			return len(h.turns) - i
		}
	}
	return 0
}

// Rewind drops the latest n turns, and returns the value for an event's Follows. That is empty if it dropped none.
func (h *History) Rewind(n int, trajectory string) (follows string) {
	if n = min(n, len(h.turns)); n <= 0 {
		return ""
	}
	first := len(h.turns) - n
	h.last, h.turns = h.turns[first].follows, h.turns[:first]
	return cmp.Or(h.last, trajectory)
}

func mark(id string) string {
	digest := fnv.New32a()
	_, _ = digest.Write([]byte(id)) // a hash never fails
	return " " + strconv.FormatUint(uint64(digest.Sum32()), 36) + ","
}
