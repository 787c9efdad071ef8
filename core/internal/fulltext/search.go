package fulltext

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Hit is the event of a session that best answers a query.
type Hit struct {
	Atom
	// Score is from 0 to 1.
	Score float64
	// Event is an ID, and Time the event's, or else that of its session's start.
	Event string
	Time  time.Time
	// Match is the text that matched, with the rest of its lines.
	Match string
	// Loose says that the event is only like the query, and does not hold its text.
	Loose bool
	// Failure is nil unless the event is a command that failed. A loose hit has none, since its cure is for another error.
	Failure *Failure
}

// Failure is a failed command, and what came of it.
type Failure struct {
	Command string
	// Passed is the command that then passed, if any. Prepared lists the commands that changed something before it did.
	Passed   domain.Event
	Prepared []string
	// Edited lists the files that were edited between the failure and Passed.
	Edited []string
}

// search is one query at work.
type search struct {
	lists Lists
	// meaning is nil unless the query has a vector.
	meaning Meaning
	Query
	parsed
	totals Totals
	source Sessions
	// allowed holds the parts that the filter allows, and allowedAtoms their atoms. Both are nil if it allows all.
	allowed, allowedAtoms map[Row]bool
	// weights holds the rarity of each of the query's terms.
	weights map[string]float64
	cutter  cutter
	// loaded holds the events of the last few sessions that were checked, and unread why any could not be.
	loaded map[string][]domain.Event
	unread map[string]error
}

// Find returns the best hit of each of the best sessions, best first, and the error of each session that it could not read.
// Meaning is nil unless the query has a vector.
func Find(ctx context.Context, q Query, lists Lists, totals Totals, meaning Meaning, source Sessions) (_ []Hit, unread map[string]error, _ error) {
	if totals.Atoms == 0 {
		return nil, nil, nil
	}
	c := cutter{}
	s := &search{
		lists: lists, meaning: meaning, Query: q, parsed: parse(c, q.Text), totals: totals, source: source,
		weights: map[string]float64{}, cutter: c, loaded: map[string][]domain.Event{}, unread: map[string]error{},
	}
	hits, err := s.run(ctx)
	return hits, s.unread, err
}

// run checks the candidates, best first, until none that is left could enter the results.
func (s *search) run(ctx context.Context) ([]Hit, error) {
	all, err := s.candidates(ctx)
	if err != nil {
		return nil, err
	}
	// A phrase often turns out a little worse than the index promised. Once the results are full, only so many more are tried.
	spare := 30
	var hits []Hit
	best := map[int64]float64{}
	isDone := func(c candidate) bool {
		return len(hits) == s.Limit && (spare <= 0 || c.bound <= hits[len(hits)-1].Score+rounding)
	}
	for len(all) > 0 && !isDone(all[0]) {
		var tied []place
		if tied, all, err = s.nextPlaces(ctx, all, best); err != nil {
			return nil, err
		}
		for _, p := range tied {
			switch {
			case ctx.Err() != nil || isDone(p.candidate):
				return hits, ctx.Err()
			case p.bound <= best[p.id.Session()]+rounding:
				continue
			case len(hits) == s.Limit:
				spare--
			}
			if hit, found := s.check(p); found && hit.Score > best[p.id.Session()] {
				best[p.id.Session()], hits = hit.Score, ranked(hits, hit, s.Limit)
			}
		}
	}
	return hits, nil
}

// rounding is the difference within which two scores count as the same.
const rounding = 1e-9

// ranked puts a hit among the others, in the place of any from its session. It goes after those with the same score.
func ranked(hits []Hit, hit Hit, limit int) []Hit {
	hits = slices.DeleteFunc(hits, func(other Hit) bool { return other.Session == hit.Session })
	at := len(hits)
	for at > 0 && hits[at-1].Score+rounding < hit.Score {
		at--
	}
	hits = slices.Insert(hits, at, hit)
	return hits[:min(len(hits), limit)]
}

// place is a candidate with what the index knows of it.
type place struct {
	candidate
	key   string
	parts []Part
}

// nextPlaces takes the candidates that tie with the first, and returns them with the latest first.
// It passes over those whose sessions have a hit that is as good.
func (s *search) nextPlaces(ctx context.Context, all []candidate, best map[int64]float64) (tied []place, rest []candidate, _ error) {
	const mostTied = 500
	var ranges []Range
	for bound := all[0].bound; len(all) > 0 && all[0].bound == bound && len(tied) < mostTied; all = all[1:] {
		c, last := all[0], all[0].id
		if c.bound <= best[c.id.Session()]+rounding {
			continue
		} else if c.wholeAtom {
			last = c.id.EndOfAtom()
		}
		tied, ranges = append(tied, place{candidate: c}), append(ranges, Range{c.id, last})
	}
	if len(tied) == 0 {
		return nil, all, nil
	}
	err := s.lists.Parts(ctx, ranges, func(i int, key string, one Part) {
		if s.allows(one.ID) {
			tied[i].key, tied[i].parts = key, append(tied[i].parts, one)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	tied = slices.DeleteFunc(tied, func(p place) bool { return len(p.parts) == 0 })
	slices.SortFunc(tied, func(a, b place) int {
		return cmp.Or(cmp.Compare(b.parts[0].Ended, a.parts[0].Ended), cmp.Compare(a.key, b.key), cmp.Compare(a.id, b.id))
	})
	return tied, all, nil
}

// check reads a place's events, and returns the one that matches best.
func (s *search) check(p place) (hit Hit, found bool) {
	events := s.events(p.key)
	var best match
	for _, one := range p.parts {
		if one.Start+one.Count > len(events) || events[one.Start].ID != one.Event {
			continue // a pass has just changed the session
		}
		for i := one.Start; i < one.Start+one.Count; i++ {
			at, text := cmp.Or(events[i].Time, timeOf(one.Began)), textOf(events[i])
			if text == "" || !s.admits(at) {
				continue
			}
			m := s.match(text, outputStart(events[i], text))
			if !m.beats(best) && (found || !p.byMeaning) {
				continue
			}
			best, found = m, true
			hit = Hit{Atom{p.key, p.id.AtomNumber()}, s.score(m.phrases, p.words, one.ID.kind()), events[i].ID, at, m.shown(events[i], text), !m.holds, nil}
			if one.ID.kind() != ordinary && m.holds {
				hit.Failure = failureOf(events[i:], one.Cure)
			}
		}
	}
	return hit, found
}

func timeOf(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }

func (s *search) events(key string) []domain.Event {
	const mostLoaded = 8
	events, loaded := s.loaded[key]
	if !loaded {
		if len(s.loaded) == mostLoaded {
			clear(s.loaded)
		}
		var err error
		if events, err = s.source.Events(key); err != nil {
			events, s.unread[key] = nil, err
		}
		s.loaded[key] = events
	}
	return events
}

// failureOf describes the failed command that events start with.
func failureOf(events []domain.Event, cure domain.Cure) *Failure {
	f := &Failure{Command: plain(events[0].Command)}
	passed := slices.IndexFunc(events, func(e domain.Event) bool { return e.ID == cure.Passed })
	if cure.Passed == "" || passed < 0 {
		return f
	}
	f.Passed = events[passed]
	for _, e := range events[:passed] {
		if e.Type == adapter.EditEvent && !slices.Contains(f.Edited, e.Path) {
			f.Edited = append(f.Edited, e.Path)
		} else if slices.Contains(cure.Prepared, e.ID) {
			f.Prepared = append(f.Prepared, e.Command)
		}
	}
	return f
}
