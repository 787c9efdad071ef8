package ui

import (
	"slices"
	"time"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

type timelinePage struct {
	client.Timeline
	Steps []step
	Pager pager
	// Outline holds the atoms near this page, and Lessons each lesson that was fed, once.
	Outline []client.Atom
	Lessons []client.FedLesson
	// Marks are the places of note on a strip that stands for all events, and Here and Width the part that is shown.
	Marks       []mark
	Here, Width percent
}

// step is an event, and what knack made of it.
type step struct {
	adapter.Event
	Index int
	At    time.Time
	// Atom is the number, from 1, of the atom that it starts, or 0.
	Atom          int
	Failed, Cited bool
	Fed           []client.FedLesson
}

func (s step) Seconds() int { return int(s.DurationMS / 1000) }

type mark struct {
	Kind  string
	Index int
	At    percent
}

func timeline(v *visit) error {
	req := client.TimelineRequest{ID: v.param("+"), Event: v.Query("event"), Page: v.page(stepsPerPage)}
	t, err := v.hub.Timeline(v.ctx, req)
	if err != nil {
		return err
	}
	req.Offset = t.Offset
	p := timelinePage{Timeline: t, Steps: stepsOf(t, req.Event), Pager: v.pager(req.Page, t.Total), Marks: marksOf(t)}
	if len(t.Events) < t.Total {
		p.Here, p.Width = share(t.Offset, t.Total), share(len(t.Events), t.Total)
	}
	const outlined = 40
	first := max(slices.IndexFunc(t.Atoms, func(a client.Atom) bool { return a.To > t.Offset }), 0)
	p.Outline = cut(t.Atoms, client.Page{Offset: max(min(first-2, len(t.Atoms)-outlined), 0), Limit: outlined})
	for _, fed := range t.Fed {
		if !slices.ContainsFunc(p.Lessons, func(l client.FedLesson) bool { return l.Lesson == fed.Lesson }) {
			p.Lessons = append(p.Lessons, fed)
		}
	}
	title := "Session " + t.ID
	if len(t.Atoms) > 0 && t.Atoms[0].Intent != "" {
		title = clip(110, t.Atoms[0].Intent)
	}
	return v.render("timeline", title, p)
}

func stepsOf(t client.Timeline, cited string) []step {
	steps := make([]step, len(t.Events))
	for i, e := range t.Events {
		at, _ := time.Parse(time.RFC3339, e.Time) // an event need have no time
		steps[i] = step{Event: e, Index: t.Offset + i, At: at, Cited: cited != "" && e.ID == cited}
	}
	// Indexes that lie on other pages land here.
	var elsewhere step
	at := func(index int) *step {
		if i := index - t.Offset; i >= 0 && i < len(steps) {
			return &steps[i]
		}
		return &elsewhere
	}
	for i, atom := range t.Atoms {
		at(atom.From).Atom = i + 1
	}
	for _, index := range t.Failures {
		at(index).Failed = true
	}
	for _, fed := range t.Fed {
		at(fed.Index).Fed = append(at(fed.Index).Fed, fed)
	}
	return steps
}

// marksOf keeps one mark of each kind for each stretch of the strip, so that their number is bounded.
func marksOf(t client.Timeline) (marks []mark) {
	const stretches = 150
	taken := map[mark]bool{}
	add := func(kind string, index int) {
		if stretch := (mark{Kind: kind, Index: index * stretches / t.Total}); !taken[stretch] {
			taken[stretch], marks = true, append(marks, mark{kind, index, share(float64(index)+0.5, float64(t.Total))})
		}
	}
	for _, index := range t.Failures {
		add("failure", index)
	}
	for _, load := range t.Loads {
		add("load", load.Index)
	}
	for _, fed := range t.Fed {
		add("evidence", fed.Index)
	}
	return marks
}
