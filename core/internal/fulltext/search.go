package fulltext

import (
	"cmp"
	"context"
	"slices"
	"strings"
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
	*file
	// second is another connection, which reads the summaries while the first reads the parts.
	second *file
	Query
	parsed
	totals Totals
	source Source
	// allowed holds the parts that the filter allows, and allowedAtoms their atoms. Both are nil if it allows all.
	allowed, allowedAtoms map[row]bool
	// weights holds the rarity of each of the query's terms.
	weights map[string]float64
	cutter  cutter
	// loaded holds the events of the last few sessions that were checked, and unread why any could not be.
	loaded map[string][]domain.Event
	unread map[string]error
}

func newSearch(f *file, totals Totals, source Source, q Query) *search {
	c := cutter{}
	return &search{
		file: f, Query: q, parsed: parse(c, q.Text), totals: totals, source: source,
		weights: map[string]float64{}, cutter: c, loaded: map[string][]domain.Event{}, unread: map[string]error{},
	}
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
		if tied, all, err = s.nextPlaces(all, best); err != nil {
			return nil, err
		}
		for _, p := range tied {
			switch {
			case ctx.Err() != nil || isDone(p.candidate):
				return hits, ctx.Err()
			case p.bound <= best[p.id.session()]+rounding:
				continue
			case len(hits) == s.Limit:
				spare--
			}
			if hit, found := s.check(p); found && hit.Score > best[p.id.session()] {
				best[p.id.session()], hits = hit.Score, ranked(hits, hit, s.Limit)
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
	parts []part
}

// nextPlaces takes the candidates that tie with the first, and returns them with the latest first.
// It passes over those whose sessions have a hit that is as good.
func (s *search) nextPlaces(all []candidate, best map[int64]float64) (tied []place, rest []candidate, _ error) {
	const mostTied = 500
	for bound := all[0].bound; len(all) > 0 && all[0].bound == bound && len(tied) < mostTied; all = all[1:] {
		p, last := place{candidate: all[0]}, all[0].id
		if p.bound <= best[p.id.session()]+rounding {
			continue
		} else if p.wholeAtom {
			last = p.id.endOfAtom()
		}
		var one part
		var prepared string
		err := s.each(`SELECT key, p.id, start, count, began, ended, event, prepared, passed FROM sessions s, parts p
			WHERE s.id = ? AND p.id BETWEEN ? AND ? ORDER BY p.id`, []any{p.id.session(), p.id, last},
			[]any{&p.key, &one.id, &one.start, &one.count, &one.began, &one.ended, &one.event, &prepared, &one.cure.Passed}, func() {
				if s.allows(one.id) {
					one.cure.Prepared = strings.FieldsFunc(prepared, func(r rune) bool { return r == '\n' })
					p.parts = append(p.parts, one)
				}
			})
		if err != nil {
			return nil, nil, err
		} else if len(p.parts) > 0 {
			tied = append(tied, p)
		}
	}
	slices.SortFunc(tied, func(a, b place) int {
		return cmp.Or(cmp.Compare(b.parts[0].ended, a.parts[0].ended), cmp.Compare(a.key, b.key), cmp.Compare(a.id, b.id))
	})
	return tied, all, nil
}

// check reads a place's events, and returns the one that matches best.
func (s *search) check(p place) (hit Hit, found bool) {
	events := s.events(p.key)
	var best match
	for _, one := range p.parts {
		if one.start+one.count > len(events) || events[one.start].ID != one.event {
			continue // a pass has just changed the session
		}
		for i := one.start; i < one.start+one.count; i++ {
			at, text := cmp.Or(events[i].Time, timeOf(one.began)), textOf(events[i])
			if text == "" || !s.admits(at) {
				continue
			}
			m := s.match(text, events[i].Type == adapter.CommandEvent)
			if !m.beats(best) && (found || !p.byMeaning) {
				continue
			}
			best, found = m, true
			hit = Hit{Atom{p.key, p.id.atomNumber()}, s.score(m.phrases, p.words, one.id.kind()), events[i].ID, at, m.excerpt(text), !m.holds, nil}
			if one.id.kind() != ordinary && m.holds {
				hit.Failure = failureOf(events[i:], one.cure)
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
