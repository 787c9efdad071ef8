package lifecycle

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/trial"
)

// The events of this file change only a skill's record, and none of its versions.

// Recount brings the counts of a skill's discarded versions up to the evidence that its lessons have now.
type Recount struct {
	Lessons []domain.Lesson
	// discarded holds, by commit, the lessons of the discarded versions whose records have no claims yet.
	discarded map[string][]domain.Lesson
}

func (e Recount) plan(t *transition) error {
	discards := slices.Clone(t.life.Discards)
	for i, d := range discards {
		if lessons, ok := e.discarded[d.Commit]; ok && d.Claims == nil {
			discards[i] = trial.WithClaims(d, lessons)
		}
	}
	if discards, changed := trial.Recount(discards, e.Lessons); changed || len(e.discarded) > 0 {
		t.changeLife(func(l *domain.Life) { l.Discards = discards })
	}
	return nil
}

// Unwanted notes whether a writer's last reply left a live skill with no line.
type Unwanted struct{ Unwanted bool }

func (e Unwanted) plan(t *transition) error {
	if err := t.expect(domain.Main, ""); err != nil || t.life.Unwanted == e.Unwanted {
		return err
	}
	t.changeLife(func(l *domain.Life) { l.Unwanted = e.Unwanted })
	return nil
}

// Folder notes where the person kept a skill before they imported it.
type Folder struct{ Folder string }

func (e Folder) plan(t *transition) error {
	if err := t.expectAny(""); err != nil {
		return err
	}
	t.changeLife(func(l *domain.Life) { l.Folder = e.Folder })
	return nil
}

// Redirect sends a merged skill's later lessons to another skill, since the one that took them has been merged too.
type Redirect struct{ Into string }

func (e Redirect) plan(t *transition) error {
	if t.life.MergedInto == "" {
		return fault.Invalid("%s was not merged into another skill", t.name)
	}
	t.changeLife(func(l *domain.Life) { l.MergedInto = e.Into })
	return nil
}

// Rewrite follows a rewrite of the skill's history. Commit returns the ID that an old commit has now.
type Rewrite struct{ Commit func(string) string }

func (e Rewrite) plan(t *transition) error {
	t.changeLife(func(l *domain.Life) { *l = l.WithCommits(e.Commit) })
	return nil
}

// Scrub takes the lines of forgotten sessions out of the skill's record. Scrubbed is the record without them.
type Scrub struct{ Scrubbed domain.Life }

func (e Scrub) plan(t *transition) error {
	t.changeLife(func(l *domain.Life) {
		l.Approved, l.Holds, l.Discards = e.Scrubbed.Approved, e.Scrubbed.Holds, e.Scrubbed.Discards
	})
	return nil
}
