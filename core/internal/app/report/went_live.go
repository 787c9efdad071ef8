package report

import (
	"errors"
	"maps"
	"time"

	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
)

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	library *library.Library
}

// NewPass returns this package's part of a pass.
func NewPass(state *pass.State, library *library.Library) *Pass { return &Pass{state, library} }

// NoteLive records the time for each live lesson that has none, and drops those of lessons that no skill holds any more.
// Git cannot give it, since a version may wait for days between its commit and its approval.
func (p *Pass) NoteLive() error {
	known, begun, err := p.Store.WentLive().Get("")
	if err != nil {
		return err
	}
	noted, now := map[string]time.Time{}, time.Now().UTC()
	if len(p.Shelf.Damaged) > 0 { // their lessons cannot be listed
		maps.Copy(noted, known)
	}
	for name, versions := range p.Shelf.Skills {
		var committed map[string]time.Time
		if !begun {
			if committed, err = firstCommits(p.library, name); errors.Is(err, fault.ErrAway) {
				return err
			}
		}
		for branch, v := range versions {
			for _, l := range v.Lessons {
				if id := skillset.LessonID(v.Project, l); !known[id].IsZero() {
					noted[id] = known[id]
				} else if branch == domain.Main {
					noted[id] = domain.Earliest(committed[l.ID], now)
				}
			}
		}
	}
	if begun && maps.EqualFunc(noted, known, time.Time.Equal) {
		return nil
	}
	return p.Store.WentLive().Put("", noted)
}

// firstCommits returns when each lesson was first committed to a skill's live history. It stands in for a record that was never
// made or is lost. It leaves out what cannot be read, and returns why.
func firstCommits(lib *library.Library, name string) (map[string]time.Time, error) {
	first := map[string]time.Time{}
	history, err := lib.Log(name, domain.Main)
	for _, entry := range history {
		rev, unread := lib.Read(name, entry.Commit)
		err = errors.Join(err, unread)
		for _, l := range rev.Lessons {
			first[l.ID] = entry.Time.UTC()
		}
	}
	return first, err
}
