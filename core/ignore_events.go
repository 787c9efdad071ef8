package core

import (
	"errors"
	"maps"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// blanker returns what blanks a session's work in ignored folders, or nil if no folder is ignored.
func (l ignoreList) blanker() func(dir string, events []domain.Event) []domain.Event {
	if len(l.entries) == 0 {
		return nil
	}
	return fence.Fence{Home: l.sites.home, Closed: l.coversPlace}.Apply
}

func (l ignoreList) coversPlace(place fence.Place) bool {
	target := resolved(place.Path)
	at := l.sites.around(target)
	for _, ignored := range l.entries {
		if domain.Within(ignored.Path, place.Path) || domain.Within(ignored.Path, target) || domain.Within(ignored.Path, at.main) {
			return true
		}
	}
	return l.hasRemote(at.remote)
}

// sweepIgnored takes out of the stored sessions what they did in ignored folders, once for each such folder.
// It returns how many it deleted and how many it changed. Those that plainly began in one are left to forgetIgnored.
func (p *pass) sweepIgnored() (deleted, trimmed int, _ error) {
	list, err := p.ignoreList(p.store)
	if err != nil {
		return 0, 0, err
	}
	due := list
	due.entries = maps.Clone(list.entries)
	maps.DeleteFunc(due.entries, func(_ string, entry store.Ignored) bool { return entry.Swept })
	whole := true
	if len(due.entries) == 0 {
		return 0, 0, nil
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return 0, 0, err
	}
	for _, t := range trajectories {
		if t.Member != "" || list.hasRemote(t.Project) || list.covers(t.Header) {
			continue
		}
		switch gone, changed, err := p.sweep(maskedList{due, p.masks().Storing().Text}, t); {
		case errors.Is(err, store.ErrDamagedEvents):
			whole = false // distil reports the damage, and the next pass tries again
		case err != nil:
			return deleted, trimmed, err
		case gone:
			deleted++
		case changed:
			trimmed++
		}
	}
	for _, entry := range due.entries {
		entry.Swept = whole
		err = errors.Join(err, p.store.Ignored.Put(entry.Path, entry))
	}
	return deleted, trimmed, err
}

// overwrite stores the blanks last, so that a pass which is killed before that does all of it again.
func (p *pass) overwrite(t domain.Trajectory, blanks []domain.Event) error {
	if err := errors.Join(writing.Forget(p.store, t), p.withholdLog(t.Source), p.store.WantScrub(t.Ref, blanks...)); err != nil {
		return err
	}
	p.traced.Delete(t.Ref)
	return p.store.Overwrite(t.Ref, blanks)
}
