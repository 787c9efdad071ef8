package sessions

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// workedIn is for a session that began in dir, outside any checkout. It returns the checkout below dir in which the session
// ran commands or edited files, or else the one whose files it named. If there are several, it returns none, since one
// project's lessons must not become another's.
func (s *Sites) workedIn(dir string, events []domain.Event) Site {
	if s.nowhere || !filepath.IsAbs(dir) || s.Of(dir).Main != "" {
		return Site{}
	}
	top := place.Resolved(dir)
	if _, err := os.Stat(top); errors.Is(err, fs.ErrNotExist) && s.Around(top).Main == "" {
		return Site{} // the folder is gone, or is on another machine
	}
	worked, named := map[string]Site{}, map[string]Site{}
	note := func(in map[string]Site, path string) {
		if path = place.Resolved(path); domain.Within(top, path) {
			if at := s.Around(path); at.Main != "" && !fence.IsInstalled(place.Resolved(s.Home), path) {
				in[at.Main] = at
			}
		}
	}
	fence.Fence{Home: s.Home, Closed: func(spot fence.Place) bool {
		if note(named, spot.Path); spot.Entered {
			note(worked, spot.Path)
		}
		return false
	}}.Apply(dir, events)
	edits := slices.DeleteFunc(slices.Clone(events), func(e domain.Event) bool { return e.Type != adapter.EditEvent })
	fence.Fence{Home: s.Home, Closed: func(spot fence.Place) bool {
		note(worked, spot.Path)
		return false
	}}.Apply(dir, edits)
	if len(worked) == 0 {
		worked = named
	}
	if len(worked) == 1 {
		for _, at := range worked {
			return at
		}
	}
	return Site{}
}
