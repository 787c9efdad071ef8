package lifecycle

import (
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
)

// Follow records how an adopted skill's folder looks now. If the skill is gone from there, it is withdrawn until it is back.
type Follow struct{ State domain.FolderState }

func (e Follow) plan(t *transition) error {
	if err := t.expectAny(""); err != nil {
		return err
	}
	wasLive := t.life.WasLive
	if e.State.Stamp == "" {
		wasLive = t.has(domain.Main) || wasLive && !t.has(domain.Review)
		t.withdraw()
	}
	t.changeLife(func(l *domain.Life) { l.Original, l.WasLive = e.State, wasLive })
	return nil
}

// allowedIfAdopted refuses the events that would make an adopted skill differ from the person's own files.
func (t *transition) allowedIfAdopted(e Event) error {
	adopted := t.versions.Current().Adopted()
	if adopted == nil {
		return nil
	}
	switch e.(type) {
	case Edit, Rollback, Freeze, Merge:
		return fault.Invalid("%s is adopted, and knack only follows its files\nhint: change it in %s, or end that with `knack adopt --undo %[1]s`", t.name, adopted.Folder)
	}
	return nil
}
