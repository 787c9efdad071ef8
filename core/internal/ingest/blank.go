package ingest

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// blank returns fresh with blanks for the events that must not be stored. It judges them together with
// the stored ones, and blanks those too: only the work that follows a prompt shows what it was about.
func (b *batch) blank(h domain.Header, fresh []domain.Event) ([]domain.Event, error) {
	stored, err := b.Store.Events(h.Ref)
	if err != nil && !errors.Is(err, store.ErrDamagedEvents) { // distil reports the damage
		return nil, err
	}
	all := b.Blank(h.Cwd, domain.Latest(slices.Concat(stored, fresh)))
	blanks := map[string]domain.Event{}
	for _, e := range all {
		if e.IsBlank() {
			blanks[e.ID], b.withheld = e, true
		}
	}
	for i, e := range fresh {
		if blank, ok := blanks[e.ID]; ok {
			fresh[i] = blank
		}
	}
	if late := domain.NewBlanks(stored, all); len(late) > 0 {
		if err := b.Store.WantScrub(h.Ref, late...); err != nil {
			return nil, err
		}
		return fresh, b.Store.Overwrite(h.Ref, late)
	}
	return fresh, nil
}
