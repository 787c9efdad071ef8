package fulltext

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/sdk/adapter"
)

// partBytes is about how much text a part holds. Words in one part count as being near each other.
const partBytes = 8 << 10

// Part is a run of an atom's events.
type Part struct {
	ID Row
	// Start is the index of its first event, whose ID is Event.
	Start, Count int
	Event        string
	// Began and Ended are the earliest and the latest time of its events, in Unix seconds.
	Began, Ended int64
	Cure         domain.Cure
	// Text is set only while it is being indexed. In an [Entry] it is the part's terms, with spaces between them.
	Text string
}

// AtomEntry is an atom, ready to be written. Its parts' rows lack the numbers of their session and atom.
type AtomEntry struct {
	Digest int64
	// Unchanged says that the index has the atom as it is. The other fields are then unset.
	Unchanged bool
	// Summary is Length terms, with spaces between them.
	Summary string
	Length  int
	Parts   []Part
}

// Entry is a session, ready to be written.
type Entry struct {
	Key, Agent, Project string
	Atoms               []AtomEntry
	// Unread is why the session could not be read.
	Unread error
}

var errTooLong = errors.New("it has more tasks or failures than the index can number")

// NewEntry reads a session and cuts its text into terms, except for the atoms whose digests are already in the index.
func NewEntry(source Sessions, key string, indexed []int64) Entry {
	s, err := source.Session(key)
	if err != nil {
		return Entry{Key: key, Unread: err}
	} else if len(s.Atoms) > mostAtoms {
		return Entry{Key: key, Unread: errTooLong}
	}
	e, terms := Entry{Key: key, Agent: s.Agent, Project: s.Project}, cutter{}
	for n, atom := range s.Atoms {
		to := min(atom.To, len(s.Events)) // a pass may have changed the events since the atoms were read
		from := min(atom.From, to)
		parts := s.parts(from, to)
		if len(parts) > mostParts {
			return Entry{Key: key, Unread: errTooLong}
		}
		a := AtomEntry{Digest: digestOfParts(parts)}
		if a.Unchanged = n < len(indexed) && indexed[n] == a.Digest; !a.Unchanged {
			a.fill(terms, parts, s.Events)
		}
		e.Atoms = append(e.Atoms, a)
	}
	return e
}

func (a *AtomEntry) fill(terms cutter, parts []Part, events []domain.Event) {
	var findable []domain.Event
	for i, p := range parts {
		own := events[p.Start : p.Start+p.Count]
		findable = append(findable, own...)
		var out strings.Builder
		terms.write(&out, p.Text)
		for _, e := range own {
			if e.Type == adapter.CommandEvent {
				for line := range strings.Lines(plain(e.Output)) {
					m := terms.marksOf(line)
					out.WriteString(m.line + " " + m.shape + " ")
				}
			}
		}
		parts[i].Text = out.String()
	}
	summary, _ := index.Passage(findable)
	var out strings.Builder
	a.Length = terms.write(&out, plain(summary))
	a.Summary, a.Parts = out.String(), parts
}

func digestOfParts(parts []Part) int64 {
	digest := xxhash.New()
	for _, p := range parts {
		fmt.Fprintln(digest, p.ID, p.Start, p.Count, p.Event, p.Began, p.Ended, p.Cure, xxhash.Sum64String(p.Text))
	}
	return int64(digest.Sum64())
}

// parts cuts some of a session's events into parts. A failed command is a part by itself, and a hidden event is in none.
func (s Session) parts(from, to int) (parts []Part) {
	var texts []string
	var open Part
	size := 0
	end := func() {
		if len(texts) > 0 {
			open.Text = strings.Join(texts, "\n")
			parts, texts, size = append(parts, open), texts[:0], 0
		}
	}
	for i := from; i < to; i++ {
		e := s.Events[i]
		cure, isFailure := s.Failures[e.ID]
		if isFailure || s.Hidden[e.ID] || size >= partBytes {
			end()
		}
		text := textOf(e)
		if text == "" || s.Hidden[e.ID] {
			continue
		}
		at := cmp.Or(e.Time, s.Started).Unix()
		if len(texts) == 0 {
			open = Part{ID: Row(0).part(len(parts), kindOf(isFailure, cure)), Start: i, Event: e.ID, Began: at, Ended: at, Cure: cure}
		}
		open.Count, open.Began, open.Ended = i+1-open.Start, min(open.Began, at), max(open.Ended, at)
		if texts, size = append(texts, text), size+len(text); isFailure {
			end()
		}
	}
	end()
	return parts
}

func kindOf(isFailure bool, cure domain.Cure) kind {
	switch {
	case cure.Passed != "":
		return cured
	case isFailure:
		return failed
	}
	return ordinary
}
