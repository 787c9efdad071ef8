package core

import (
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
)

// The events of this file change only a skill's record, and none of its versions.

// recountEvent brings the counts of a skill's discarded versions up to the evidence that its lessons have now.
type recountEvent struct{ lessons []domain.Lesson }

func (e recountEvent) plan(t *transition) error {
	if discards, changed := trial.Recount(t.life.Discards, e.lessons); changed {
		t.changeLife(func(l *domain.Life) { l.Discards = discards })
	}
	return nil
}

// unwantedEvent notes whether a writer's last reply left a live skill with no line.
type unwantedEvent struct{ unwanted bool }

func (e unwantedEvent) plan(t *transition) error {
	if err := t.expect(domain.Main, ""); err != nil || t.life.Unwanted == e.unwanted {
		return err
	}
	t.changeLife(func(l *domain.Life) { l.Unwanted = e.unwanted })
	return nil
}

// folderEvent notes where the person kept a skill before they imported it.
type folderEvent struct{ folder string }

func (e folderEvent) plan(t *transition) error {
	if err := t.expectAny(""); err != nil {
		return err
	}
	t.changeLife(func(l *domain.Life) { l.Folder = e.folder })
	return nil
}

// redirectEvent sends a merged skill's later lessons to another skill, since the one that took them has been merged too.
type redirectEvent struct{ into string }

func (e redirectEvent) plan(t *transition) error {
	if t.life.MergedInto == "" {
		return invalid("%s was not merged into another skill", t.name)
	}
	t.changeLife(func(l *domain.Life) { l.MergedInto = e.into })
	return nil
}

// rewriteEvent follows a rewrite of the skill's history. Commit returns the ID that an old commit has now.
type rewriteEvent struct{ commit func(string) string }

func (e rewriteEvent) plan(t *transition) error {
	t.changeLife(func(l *domain.Life) { *l = l.WithCommits(e.commit) })
	return nil
}

// scrubEvent takes the lines of forgotten sessions out of the skill's record. Scrubbed is the record without them.
type scrubEvent struct{ scrubbed domain.Life }

func (e scrubEvent) plan(t *transition) error {
	t.changeLife(func(l *domain.Life) {
		l.Approved, l.Holds, l.Discards = e.scrubbed.Approved, e.scrubbed.Holds, e.scrubbed.Discards
	})
	return nil
}
