package member

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/place"

	"github.com/knack/knack/core/internal/app/fence"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
)

// sharedPlaces decides which events of a shared project's session may leave this machine.
type sharedPlaces struct {
	ignored sessions.IgnoreList
	// shared holds the folder of each shared project, by its remote.
	shared map[string]string
	// others are the folders that sessions of projects which are not shared began in.
	others []string
	// scope changes with the set of shared projects.
	scope string
}

func (s *sender) sharedPlaces(projects map[string]domain.Project) (sharedPlaces, error) {
	ignored, err := s.svc.sessions.IgnoreList(s.Store)
	places := sharedPlaces{ignored: ignored, shared: s.membership.Shared}
	places.scope = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(s.result.Projects, "\n"))))
	for _, project := range projects {
		shared := slices.ContainsFunc(s.result.Projects, project.WasKnownAs)
		for _, dir := range project.Folders {
			// Joining a folder to a shared project does not share it.
			if shared && (len(project.Aliases) == 0 || sharedRemote(places.shared, ignored.Sites.Of(dir).Remote) != "") {
				continue
			}
			if dir = place.Resolved(dir); !ignored.Sites.TooWide(dir) {
				places.others = append(places.others, dir)
			}
		}
	}
	trajectories, unread := s.Store.Catalogue()
	for _, t := range trajectories {
		// Such a session counts for a checkout below the folder that it began in, but that folder is not shared.
		if dir := place.Resolved(t.Cwd); t.WorkedIn != "" && !ignored.Sites.TooWide(dir) && !slices.Contains(places.others, dir) {
			places.others = append(places.others, dir)
		}
	}
	return places, cmp.Or(err, unread)
}

// blank returns a session's events with a blank for each that happened in an ignored folder, or in a project that is not shared.
func (s sharedPlaces) blank(t domain.Trajectory, events []domain.Event) []domain.Event {
	sites := s.ignored.Sites
	own := []string{t.Checkout}
	if start := place.Resolved(t.Cwd); t.Cwd != "" && !sites.TooWide(start) {
		own = append(own, start)
	}
	for _, dir := range s.shared {
		own = append(own, dir)
	}
	begun, home := sites.Around(t.Cwd), place.Resolved(sites.Home)
	return fence.Fence{Home: sites.Home, Closed: func(spot fence.Place) bool {
		if len(s.ignored.Entries) > 0 && s.ignored.CoversPlace(spot) {
			return true
		}
		path := place.Resolved(spot.Path)
		holds := func(dir string) bool { return domain.Within(dir, path) }
		other := slices.ContainsFunc(s.others, holds)
		switch at := sites.Around(path); {
		case !other && fence.IsInstalled(home, path) && (at.Main == "" || !spot.Entered):
			return false
		case !other && at.Remote == "" && spot.Origin == fence.Empty && !holds(home) && fence.IsTemporary(path):
			return false
		case at.Main != "":
			return sharedRemote(s.shared, at.Remote) == "" && at.Main != cmp.Or(t.Checkout, begun.Main)
		case slices.ContainsFunc(own, holds), sites.TooWide(path), path == place.Resolved("/tmp"), spot.Origin == fence.Worktree && !other:
			return false
		}
		// Outside git, or in a checkout that is gone, nothing marks a project. System files and tools' settings are none,
		// but a name that a mask hides may be any project's.
		personal := holds(home) && !strings.HasPrefix(path, home+string(filepath.Separator)+".")
		return spot.Entered || personal || strings.Contains(path, redact.Mask) || other
	}}.Apply(t.Cwd, events)
}
