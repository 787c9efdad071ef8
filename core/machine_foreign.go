package core

import (
	"cmp"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// importEvent takes in a version from another library. It takes the place of an import that waited.
type importEvent struct {
	revision domain.Revision
	message  string
	// holds says why it must wait for approval. With none it goes live.
	holds domain.Holds
	// frozen and past are taken only for a skill that is not live here.
	frozen bool
	past   []pastVersion
}

// pastVersion is a version that an imported skill had in its own library.
type pastVersion struct {
	revision domain.Revision
	message  string
	when     time.Time
}

func (e importEvent) plan(t *transition) error {
	if err := t.notRetired(); err != nil {
		return err
	}
	wasLive := t.has(domain.Main)
	t.setAside(domain.Review)
	if !wasLive && !t.has(domain.Retired) {
		t.setAside(domain.Baby)
		for _, v := range e.past {
			t.put(domain.Baby, v.revision, v.message, v.when)
		}
	}
	t.changeLife(func(l *domain.Life) { l.Holds, l.Frozen = e.holds, l.Frozen || (e.frozen && !wasLive) })
	if len(e.holds) > 0 {
		t.put(domain.Review, e.revision, e.message, t.now)
		return nil
	}
	if wasLive {
		t.mineAgain()
		t.endTrial(domain.Withdrawn)
	}
	t.put(domain.Main, e.revision, e.message, t.now)
	return nil
}

// receiveEvent makes a version from the team's hub live, with the person's edits carried over.
type receiveEvent struct{ revision domain.Revision }

func (e receiveEvent) plan(t *transition) error {
	if err := cmp.Or(t.notRetired(), t.notFrozen()); err != nil {
		return err
	}
	rev, live := e.revision, t.versions[domain.Main]
	if live.edited() {
		var conflicts int
		if rev.Files, conflicts = mergeFiles(writtenFiles(live.Provenance), live.Files, rev.Files, false); conflicts > 0 {
			t.warn("the hub changed lines that you edited, and yours stay; `knack skill rollback " + t.name + "` takes the hub's")
		}
	}
	t.endTrial(domain.Withdrawn)
	t.drop(domain.Review)
	t.commit(domain.Main, rev, describeChange("from the team's hub", live.Lessons, rev.Lessons))
	return nil
}
