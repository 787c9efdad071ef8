package core

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
)

// sharedPlaces decides which events of a shared project's session may leave this machine.
type sharedPlaces struct {
	ignored ignoreList
	// shared holds the folder of each shared project, by its remote.
	shared map[string]string
	// others are the folders that sessions of projects which are not shared began in.
	others []string
	// scope changes with the set of shared projects.
	scope string
}

func (s *sender) sharedPlaces(projects map[string]domain.Project) (sharedPlaces, error) {
	ignored, err := s.ignoreList(s.store)
	places := sharedPlaces{ignored: ignored, shared: s.membership.Shared}
	places.scope = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(s.result.Projects, "\n"))))
	for _, project := range projects {
		if slices.ContainsFunc(s.result.Projects, project.WasKnownAs) {
			continue
		}
		for _, dir := range project.Folders {
			if dir = resolved(dir); !ignored.sites.tooWide(dir) {
				places.others = append(places.others, dir)
			}
		}
	}
	return places, err
}

// blank returns a session's events with a blank for each that happened in an ignored folder, or in a project that is not shared.
func (s sharedPlaces) blank(t domain.Trajectory, events []domain.Event) []domain.Event {
	sites := s.ignored.sites
	own := []string{t.Checkout}
	if start := resolved(t.Cwd); t.Cwd != "" && !sites.tooWide(start) {
		own = append(own, start)
	}
	for _, dir := range s.shared {
		own = append(own, dir)
	}
	begun, home := sites.around(t.Cwd), resolved(sites.home)
	return fence.Fence{Home: sites.home, Closed: func(place fence.Place) bool {
		if len(s.ignored.entries) > 0 && s.ignored.coversPlace(place) {
			return true
		}
		path := resolved(place.Path)
		holds := func(dir string) bool { return domain.Within(dir, path) }
		other := slices.ContainsFunc(s.others, holds)
		switch at := sites.around(path); {
		case !other && fence.IsInstalled(home, path) && (at.main == "" || !place.Entered):
			return false
		case !other && at.remote == "" && place.Origin == fence.Empty && !holds(home) && fence.IsTemporary(path):
			return false
		case at.main != "":
			_, shared := s.shared[at.remote]
			return !shared && at.main != cmp.Or(t.Checkout, begun.main)
		case slices.ContainsFunc(own, holds), sites.tooWide(path), path == resolved("/tmp"), place.Origin == fence.Worktree && !other:
			return false
		}
		// Outside git, or in a checkout that is gone, nothing marks a project. System files and tools' settings are none,
		// but a name that a mask hides may be any project's.
		personal := holds(home) && !strings.HasPrefix(path, home+string(filepath.Separator)+".")
		return place.Entered || personal || strings.Contains(path, redact.Mask) || other
	}}.Apply(t.Cwd, events)
}
