package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// Import takes in a version from another library. It takes the place of an import that waited.
type Import struct {
	Revision domain.Revision
	Message  string
	// Holds says why it must wait for approval. With none it goes live.
	Holds domain.Holds
	// Frozen and Past are taken only for a skill that is not live here.
	Frozen bool
	Past   []PastVersion
}

// PastVersion is a version that an imported skill had in its own library.
type PastVersion struct {
	Revision domain.Revision
	Message  string
	When     time.Time
}

func (e Import) plan(t *transition) error {
	if err := t.notRetired(); err != nil {
		return err
	}
	wasLive := t.has(domain.Main)
	t.setAside(domain.Review)
	if !wasLive && !t.has(domain.Retired) {
		t.setAside(domain.Baby)
		for _, v := range e.Past {
			t.put(domain.Baby, v.Revision, v.Message, v.When)
		}
	}
	t.changeLife(func(l *domain.Life) { l.Holds, l.Frozen = e.Holds, l.Frozen || (e.Frozen && !wasLive) })
	if len(e.Holds) > 0 {
		t.put(domain.Review, e.Revision, e.Message, t.now)
		return nil
	}
	if wasLive {
		t.mineAgain()
		t.endTrial(domain.Withdrawn)
	}
	t.put(domain.Main, e.Revision, e.Message, t.now)
	return nil
}

// Receive makes a version from the team's hub live, with the person's edits carried over.
// A new or changed executable goes live without its executable bit, and the version that has the bit waits for approval.
type Receive struct {
	Revision domain.Revision
	// Holds says why the whole version must wait for approval.
	Holds domain.Holds
}

func (e Receive) plan(t *transition) error {
	if err := cmp.Or(t.notRetired(), t.notFrozen()); err != nil {
		return err
	}
	rev, live := e.Revision, t.versions[domain.Main]
	if live.Edited() {
		var conflicts int
		if rev.Files, conflicts = skillset.MergeFiles(skillset.WrittenFiles(live.Provenance), live.Files, rev.Files, false); conflicts > 0 {
			t.warn("the hub changed lines that you edited, and yours stay; `knack skill rollback " + t.name + "` takes the hub's")
		}
	}
	message := skillset.DescribeChange("from the team's hub", live.Lessons, rev.Lessons)
	if len(e.Holds) > 0 {
		waiting := t.versions[domain.Review].Upstream
		if commit := rev.Upstream.Commit; commit != t.life.Declined && (waiting == nil || waiting.Commit != commit) {
			t.hold(rev, message, e.Holds)
		}
		return nil
	}
	t.endTrial(domain.Withdrawn)
	t.drop(domain.Review)
	safe, unapproved := rev, skillset.NewExecutables(rev, live.Revision)
	safe.Executable = slices.DeleteFunc(slices.Clone(rev.Executable), unapproved.Has)
	if t.commit(domain.Main, safe, message) && len(unapproved) > 0 {
		t.hold(rev, "Make files from the team's hub executable", domain.NoteHolds(skillset.ExecutableRisks(unapproved)...))
	}
	return nil
}

// hold puts a revision in review, in the place of one that waited.
func (t *transition) hold(rev domain.Revision, message string, holds domain.Holds) {
	t.drop(domain.Review)
	t.changeLife(func(l *domain.Life) { l.Holds = holds })
	t.commit(domain.Review, rev, message)
}
