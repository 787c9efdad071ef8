package writing

import (
	"slices"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/verify"
)

// Library is what a writer is told of the person's library, beside the project's own lessons.
type Library struct {
	// Elsewhere holds the lines that agents get from the person's edits and from skills that no reply changes.
	Elsewhere []string
	// Rejected holds the lines that the person refused, the latest first.
	Rejected []string
	// Retired holds the lessons of the skills that the person retired.
	Retired []domain.Lesson
	// Waits reports whether a lesson needs an approval that it lacks.
	Waits func(domain.Lesson) bool
	// Scrub masks secrets.
	Scrub func(string) string
}

// Desk is the working state of one exchange with a writer: the project's dossier, which the reply is then checked against.
type Desk struct {
	*Project
	library Library
	items   []dossier.Item
}

// Desk makes the project's dossier. The project must have runs.
func (p *Project) Desk(library Library) *Desk {
	standing, _ := p.Lessons()
	var lines []domain.Lesson
	for _, l := range standing {
		switch {
		case slices.ContainsFunc(library.Retired, l.SameClaim), p.Rejects(l):
		case l.Personal && !l.Modelled():
			library.Elsewhere = append(library.Elsewhere, l.Line())
		default:
			lines = append(lines, l)
		}
	}
	items := dossier.Items(dossier.Source{
		Project: p.Observed.Project(), Findings: p.Findings, Lines: lines, Memories: p.Memories, Instructs: verify.Instructs, Overrides: verify.Overrides,
	})
	return &Desk{p, library, items}
}

// Request returns the whole request for a writer, with secrets masked.
func (d *Desk) Request() dossier.Request { return d.request(d.items, dossier.MostTokens, false) }

func (d *Desk) request(items []dossier.Item, tokens int, onlyNew bool) dossier.Request {
	scrub := d.library.Scrub
	bg := dossier.Background{
		Project: d.Observed.Project(), Documented: scrub(d.Documented), Elsewhere: d.library.Elsewhere, Rejected: d.library.Rejected, OnlyNew: onlyNew,
	}
	for _, root := range d.Checkouts {
		if bg.Layout = checkout.Layout(root); bg.Layout != "" {
			break
		}
	}
	// A mask can be longer than what it hides, so the request is measured again once it is masked.
	for room := tokens; ; {
		r := dossier.Fit(items, bg, dossier.Size{Tokens: room, Count: model.Tokens})
		r.Text = scrub(r.Text)
		if over := model.Tokens(r.Text) - tokens; over > 0 && room > 0 {
			room -= max(over, tokens/20)
			continue
		}
		for i := range r.Items {
			r.Items[i].Text = scrub(r.Items[i].Text)
		}
		return r
	}
}

// newItems returns the present lines, and the items that are new or have grown since a writer last saw them. The buffer holds
// their weights.
func (d *Desk) newItems() ([]dossier.Item, domain.Buffer) {
	var items []dossier.Item
	buffer := domain.Buffer{}
	for _, item := range d.items {
		seen, known := d.Notes.Seen[item.ID]
		switch {
		case item.Kind == dossier.Line:
			if !item.Lesson.Modelled() && !known {
				buffer[item.ID] = domain.RewriteWeight
			}
		case known && seen >= item.Sessions:
			continue
		case !known || seen == 1:
			buffer[item.ID] = item.Weight
		case item.Sessions >= 2*seen:
			buffer[item.ID] = min(1, item.Weight) // more evidence for a known item counts for little
		}
		items = append(items, item)
	}
	return items, buffer
}

// markSeen records that a writer has seen the dossier's items as they are now, except those withheld from it.
func (d *Desk) markSeen(withheld []dossier.Item) {
	seen := map[string]int{}
	for _, item := range d.items {
		if !item.Lesson.Modelled() {
			seen[item.ID] = item.Sessions
		}
	}
	for _, item := range withheld {
		delete(seen, item.ID)
	}
	d.Notes.Seen = seen
}
