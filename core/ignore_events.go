package core

import (
	"errors"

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

// blankIgnored blanks what stored sessions that began elsewhere did in ignored
// folders, once for each such folder. It returns how many sessions it changed.
func (p *pass) blankIgnored() (changed int, _ error) {
	list, err := p.ignoreList(p.store)
	if err != nil {
		return 0, err
	}
	var due []store.Ignored
	for _, entry := range list.entries {
		if !entry.Swept {
			due = append(due, entry)
		}
	}
	if len(due) == 0 {
		return 0, nil
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return 0, err
	}
	for _, t := range trajectories {
		if t.Member != "" || list.hasRemote(t.Project) || list.covers(t.Header) {
			continue
		}
		events, err := p.store.Events(t.Ref)
		if errors.Is(err, store.ErrDamagedEvents) {
			due = nil // distil reports the damage, and the next pass tries again
			continue
		} else if err != nil {
			return changed, err
		}
		if blanks := domain.NewBlanks(events, list.blanker()(t.Cwd, events)); len(blanks) > 0 {
			if err := p.overwrite(t, blanks); err != nil {
				return changed, err
			}
			changed++
		}
	}
	for _, entry := range due {
		entry.Swept = true
		err = errors.Join(err, p.store.Ignored.Put(entry.Path, entry))
	}
	return changed, err
}

// overwrite stores the blanks last, so that a pass which is killed before that does all of it again.
func (p *pass) overwrite(t domain.Trajectory, blanks []domain.Event) error {
	if err := errors.Join(writing.Forget(p.store, t), p.withholdLog(t.Source), p.store.WantPurge()); err != nil {
		return err
	}
	p.traced.Delete(t.Ref)
	return p.store.Overwrite(t.Ref, blanks)
}
