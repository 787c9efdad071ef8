package sessions

import (
	"errors"
	"maps"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/store"
)

// blanker returns what blanks a session's work in ignored folders, or nil if no folder is ignored.
func (l IgnoreList) blanker() func(dir string, events []domain.Event) []domain.Event {
	if len(l.Entries) == 0 {
		return nil
	}
	return fence.Fence{Home: l.Sites.Home, Closed: l.CoversPlace}.Apply
}

// CoversPlace reports whether a path is in an ignored folder, or in any checkout of an ignored project.
func (l IgnoreList) CoversPlace(spot fence.Place) bool {
	target := place.Resolved(spot.Path)
	at := l.Sites.Around(target)
	for _, ignored := range l.Entries {
		if domain.Within(ignored.Path, spot.Path) || domain.Within(ignored.Path, target) || domain.Within(ignored.Path, at.Main) {
			return true
		}
	}
	return l.hasCheckout(at)
}

// SweepIgnored takes out of the stored sessions what they did in ignored folders, once for each such folder.
// It returns how many it deleted and how many it changed. Those that plainly began in one are left to [Pass.ForgetIgnored].
func (p *Pass) SweepIgnored() (deleted, trimmed int, _ error) {
	list, err := p.svc.IgnoreList(p.Store)
	if err != nil {
		return 0, 0, err
	}
	due := list
	due.Entries = maps.Clone(list.Entries)
	maps.DeleteFunc(due.Entries, func(_ string, entry store.Ignored) bool { return entry.Swept })
	whole := true
	if len(due.Entries) == 0 {
		return 0, 0, nil
	}
	if list, err = p.withSureProjects(list); err != nil {
		return 0, 0, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return 0, 0, err
	}
	for _, t := range trajectories {
		if t.Member != "" || list.coversStored(t) {
			continue
		}
		switch gone, changed, err := p.sweep(newMaskedList(due, p.Home.Masks().Storing()), t); {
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
	for _, entry := range due.Entries {
		entry.Swept = whole
		err = errors.Join(err, p.Store.Ignored.Put(entry.Path, entry))
	}
	return deleted, trimmed, err
}

// overwrite stores the blanks last, so that a pass which is killed before that does all of it again.
func (p *Pass) overwrite(t domain.Trajectory, blanks []domain.Event) error {
	if err := errors.Join(writing.Forget(p.Store, t), p.withholdLog(t.Source), p.Store.WantScrub(t.Ref, blanks...)); err != nil {
		return err
	}
	p.traced.Delete(t.Ref)
	return p.Store.Overwrite(t.Ref, blanks)
}
