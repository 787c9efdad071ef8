package sessions

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/place"
)

// PlacesOf returns what the project of a folder may be known by, likeliest first.
func PlacesOf(dir, home string) []string {
	s := &Sites{Home: home}
	at := s.find(dir)
	if at.Main != "" {
		return []string{at.Remote, at.Main, identity.RemoteKey(at.Remote)}
	}
	var places []string
	for _, dir := range at.Roots {
		for ; !s.TooWide(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			places = append(places, dir)
		}
	}
	return places
}

// Site is where a project lies on this machine. The zero site is nowhere.
type Site struct {
	// Roots are the top folders of a checkout and its worktrees, or one folder that is not in git.
	Roots []string
	// Main is the root of the main worktree, and Remote is normalised. Both are empty outside git.
	Main, Remote string
	// Stamp and Created are those of [checkout.Checkout.Stamp].
	Stamp   string
	Created time.Time
}

// Sites looks up the site of each folder once. It is safe for concurrent use.
type Sites struct {
	Home string
	// nowhere is set for a tenant, whose folders are on other machines whatever lies at their paths here.
	nowhere bool
	mu      sync.Mutex
	known   map[string]Site
}

// NewSites returns an empty cache of sites.
func (svc *Service) NewSites() *Sites {
	return &Sites{Home: svc.home.Env.Home, nowhere: svc.home.IsTenant(), known: map[string]Site{}}
}

// Of returns the site that a folder lies in.
func (s *Sites) Of(dir string) Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.known[dir]
	if !ok {
		found = s.find(dir)
		s.known[dir] = found
	}
	return found
}

// Around returns the site of the nearest folder that exists, at or above path.
func (s *Sites) Around(path string) Site {
	for {
		parent := filepath.Dir(path)
		if info, err := os.Stat(path); parent == path || (err == nil && info.IsDir()) {
			return s.Of(path)
		}
		path = parent
	}
}

func (s *Sites) find(dir string) Site {
	if s.nowhere {
		return Site{}
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return Site{}
	}
	if c, ok := checkout.Find(dir); ok && !s.TooWide(c.Root) {
		found := Site{Roots: c.Worktrees(), Main: c.Root, Remote: identity.Remote(c.Remote)}
		found.Stamp, found.Created = c.Stamp()
		if main := filepath.Dir(c.CommonDir); slices.Contains(found.Roots, main) {
			found.Main = main
		}
		return found
	}
	if dir = place.Resolved(dir); !s.TooWide(dir) {
		return Site{Roots: []string{dir}}
	}
	return Site{}
}

// TooWide reports whether dir is, or holds, the person's home or the temporary folder, and so cannot be one project's.
func (s *Sites) TooWide(dir string) bool {
	return domain.Within(dir, s.Home) || domain.Within(dir, place.Resolved(os.TempDir()))
}

// roots returns the sorted roots of the sites of dirs.
func (s *Sites) roots(dirs []string) []string {
	var roots []string
	for _, dir := range dirs {
		roots = append(roots, s.Of(dir).Roots...)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// Checkouts returns the roots of each project on this machine. Beside the
// folders that its trajectories ran in, those of others that have its remote count.
func (s *Sites) Checkouts(projects map[string]domain.Project, others []string) map[string][]string {
	owner := map[string]string{}
	spelt := map[string]string{} // the owners by [identity.RemoteKey]
	for _, id := range slices.Sorted(maps.Keys(projects)) {
		others = append(others, projects[id].Folders...)
		for _, remote := range projects[id].Remotes {
			owner[remote], spelt[identity.RemoteKey(remote)] = id, id
		}
	}
	ownerOf := func(remote string) string { return cmp.Or(owner[remote], spelt[identity.RemoteKey(remote)]) }
	dirs := map[string][]string{}
	for _, dir := range others {
		if id := ownerOf(s.Of(dir).Remote); id != "" {
			dirs[id] = append(dirs[id], dir)
		}
	}
	roots := map[string][]string{}
	for id, project := range projects {
		for _, dir := range project.Folders {
			// A folder with another remote now holds another repository.
			if at := s.Of(dir); at.Remote == "" || (len(project.Remotes) == 0 && ownerOf(at.Remote) == "") {
				dirs[id] = append(dirs[id], dir)
			}
		}
		roots[id] = s.roots(dirs[id])
	}
	return roots
}
