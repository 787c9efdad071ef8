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

// part is a run of an atom's events.
type part struct {
	id row
	// start is the index of its first event, whose ID is event.
	start, count int
	event        string
	// began and ended are the earliest and the latest time of its events, in Unix seconds.
	began, ended int64
	cure         domain.Cure
	// text is set only while it is being indexed.
	text string
}

// atomEntry is an atom, ready to be written. Its rows lack their session's number.
type atomEntry struct {
	digest int64
	// unchanged says that the index has the atom as it is. The other fields are then unset.
	unchanged bool
	summary   string
	length    int
	parts     []part
}

// entry is a session, ready to be written.
type entry struct {
	key, agent, project string
	atoms               []atomEntry
	// unread is why the session could not be read.
	unread error
}

var errTooLong = errors.New("it has more tasks or failures than the index can number")

// newEntry reads a session and cuts its text into terms, except for the atoms whose digests are already in the index.
func newEntry(source Source, key string, indexed []int64) entry {
	s, err := source.Session(key)
	if err != nil {
		return entry{key: key, unread: err}
	} else if len(s.Atoms) > mostAtoms {
		return entry{key: key, unread: errTooLong}
	}
	e, terms := entry{key: key, agent: s.Agent, project: s.Project}, cutter{}
	for n, atom := range s.Atoms {
		to := min(atom.To, len(s.Events)) // a pass may have changed the events since the atoms were read
		from := min(atom.From, to)
		parts := s.parts(from, to)
		if len(parts) > mostParts {
			return entry{key: key, unread: errTooLong}
		}
		a := atomEntry{digest: digestOfParts(parts)}
		if a.unchanged = n < len(indexed) && indexed[n] == a.digest; !a.unchanged {
			a.fill(terms, parts, s.Events)
		}
		e.atoms = append(e.atoms, a)
	}
	return e
}

func (a *atomEntry) fill(terms cutter, parts []part, events []domain.Event) {
	var findable []domain.Event
	for i, p := range parts {
		own := events[p.start : p.start+p.count]
		findable = append(findable, own...)
		var out strings.Builder
		terms.write(&out, p.text)
		for _, e := range own {
			if e.Type == adapter.CommandEvent {
				for line := range strings.Lines(plain(e.Output)) {
					m := terms.marksOf(line)
					out.WriteString(m.line + " " + m.shape + " ")
				}
			}
		}
		parts[i].text = out.String()
	}
	summary, _ := index.Passage(findable)
	var out strings.Builder
	a.length = terms.write(&out, plain(summary))
	a.summary, a.parts = out.String(), parts
}

func digestOfParts(parts []part) int64 {
	digest := xxhash.New()
	for _, p := range parts {
		fmt.Fprintln(digest, p.id, p.start, p.count, p.event, p.began, p.ended, p.cure, xxhash.Sum64String(p.text))
	}
	return int64(digest.Sum64())
}

// parts cuts some of a session's events into parts. A failed command is a part by itself, and a hidden event is in none.
func (s Session) parts(from, to int) (parts []part) {
	var texts []string
	var open part
	size := 0
	end := func() {
		if len(texts) > 0 {
			open.text = strings.Join(texts, "\n")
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
			open = part{id: row(0).part(len(parts), kindOf(isFailure, cure)), start: i, event: e.ID, began: at, ended: at, cure: cure}
		}
		open.count, open.began, open.ended = i+1-open.start, min(open.began, at), max(open.ended, at)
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
