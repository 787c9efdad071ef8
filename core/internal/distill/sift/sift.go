// Package sift remembers, from one pass to the next, which of a project's calls fit the questions that the miners ask of them all.
// A question that was asked before is then put only to the sessions that are new.
package sift

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/knack/knack/core/internal/distill/codec"
)

// Place names a call by the index of its session, and its own index in that.
type Place struct{ Session, Call int }

// Session is one of a project's sessions.
type Session struct {
	// Mark tells it from the others, and changes with how its commands are read.
	Mark uint64
	// Calls counts its calls. Unchanged says that its events are those that it had when the answers were stored.
	Calls     int
	Unchanged bool
}

// record is the stored form of answers. It holds no text: a question is known by its hash.
type record struct {
	marks, questions []uint64
	places           [][]Place
}

func (r *record) code(c *codec.Coder) {
	codec.List(c, &r.marks, (*codec.Coder).Uint)
	codec.List(c, &r.questions, (*codec.Coder).Uint)
	codec.List(c, &r.places, codec.ListOf(func(c *codec.Coder, p *Place) {
		codec.Int(c, &p.Session)
		codec.Int(c, &p.Call)
	}))
}

// Answers holds those of one project. It is safe for concurrent use.
type Answers struct {
	sessions []Session
	// earlier holds the stored answers, which cover the sessions in covered and not those in fresh.
	earlier        map[uint64][]Place
	covered, fresh []int

	mu    sync.Mutex
	given map[uint64][]Place
}

// Open returns the answers for a project's sessions. Stored is what [Answers.Stored] last gave. It is ignored if empty or damaged.
func Open(stored string, sessions []Session) *Answers {
	a := &Answers{sessions: sessions, earlier: map[uint64][]Place{}, given: map[uint64][]Place{}}
	var r record
	if !codec.Read(stored, r.code) || len(r.places) != len(r.questions) {
		r = record{}
	}
	before, now := make(map[uint64]int, len(r.marks)), make(map[int]int, len(r.marks))
	for i, mark := range r.marks {
		before[mark] = i
	}
	for i, s := range sessions {
		if was, ok := before[s.Mark]; ok && s.Unchanged {
			a.covered, now[was] = append(a.covered, i), i
		} else {
			a.fresh = append(a.fresh, i)
		}
	}
	for i, question := range r.questions {
		places := r.places[i][:0]
		for _, p := range r.places[i] {
			if session, ok := now[p.Session]; ok && uint(p.Call) < uint(sessions[session].Calls) {
				places = append(places, Place{session, p.Call})
			}
		}
		a.earlier[question] = places
	}
	return a
}

// Test prepares some questions, and returns a function that gives those of them that a call fits.
type Test func(questions []string) func(Place) []string

// Find returns the calls that fit each of the questions, in order. Kind names the test, which must not call Find itself.
// The questions are distinct, and the caller must not change the lists.
func (a *Answers) Find(kind string, questions []string, test Test) map[string][]Place {
	keyOf := func(question string) uint64 { return xxhash.Sum64String(kind + "\x00" + question) }
	found := make(map[string][]Place, len(questions))
	a.mu.Lock()
	defer a.mu.Unlock()
	var due, unasked []string
	for _, question := range questions {
		if places, given := a.given[keyOf(question)]; given {
			found[question] = places
			continue
		}
		places, asked := a.earlier[keyOf(question)]
		if found[question], due = places, append(due, question); !asked {
			unasked = append(unasked, question)
		}
	}
	a.search(a.covered, unasked, test, found)
	a.search(a.fresh, due, test, found)
	for _, question := range due {
		slices.SortFunc(found[question], func(x, y Place) int { return cmp.Or(x.Session-y.Session, x.Call-y.Call) })
		a.given[keyOf(question)] = found[question]
	}
	return found
}

func (a *Answers) search(sessions []int, questions []string, test Test, found map[string][]Place) {
	if len(sessions) == 0 || len(questions) == 0 {
		return
	}
	fitting := test(questions)
	for _, session := range sessions {
		for call := range a.sessions[session].Calls {
			for _, question := range fitting(Place{session, call}) {
				found[question] = append(found[question], Place{session, call})
			}
		}
	}
}

// Stored returns the answers to the questions that were asked since [Open].
func (a *Answers) Stored() []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := record{questions: slices.Sorted(maps.Keys(a.given))}
	for _, s := range a.sessions {
		r.marks = append(r.marks, s.Mark)
	}
	for _, question := range r.questions {
		r.places = append(r.places, a.given[question])
	}
	return codec.Write(r.code)
}
