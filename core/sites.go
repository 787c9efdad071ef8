package core

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
)

// site is where a project lies on this machine. The zero site is nowhere.
type site struct {
	// roots are the top folders of a checkout and its worktrees, or one folder that is not in git.
	roots []string
	// main is the root of the main worktree, and remote is normalised. Both are empty outside git.
	main, remote string
}

// sites looks up the site of each folder once. It is safe for concurrent use.
type sites struct {
	home string
	// nowhere is set for a tenant, whose folders are on other machines whatever lies at their paths here.
	nowhere bool
	mu      sync.Mutex
	known   map[string]site
}

func (h *Hub) newSites() *sites {
	return &sites{home: h.env.Home, nowhere: h.isTenant(), known: map[string]site{}}
}

func (s *sites) of(dir string) site {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.known[dir]
	if !ok {
		found = s.find(dir)
		s.known[dir] = found
	}
	return found
}

// around returns the site of the nearest folder that exists, at or above path.
func (s *sites) around(path string) site {
	for {
		parent := filepath.Dir(path)
		if info, err := os.Stat(path); parent == path || (err == nil && info.IsDir()) {
			return s.of(path)
		}
		path = parent
	}
}

func (s *sites) find(dir string) site {
	if s.nowhere {
		return site{}
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return site{}
	}
	if c, ok := checkout.Find(dir); ok && !s.tooWide(c.Root) {
		found := site{roots: c.Worktrees(), main: c.Root, remote: identity.Remote(c.Remote)}
		if main := filepath.Dir(c.CommonDir); slices.Contains(found.roots, main) {
			found.main = main
		}
		return found
	}
	if dir = resolved(dir); !s.tooWide(dir) {
		return site{roots: []string{dir}}
	}
	return site{}
}

// tooWide reports whether dir is no project's own: skills put there would apply to all that lies below.
func (s *sites) tooWide(dir string) bool {
	return domain.Within(dir, s.home) || domain.Within(dir, resolved(os.TempDir()))
}

// roots returns the sorted roots of the sites of dirs.
func (s *sites) roots(dirs []string) []string {
	var roots []string
	for _, dir := range dirs {
		roots = append(roots, s.of(dir).roots...)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// checkouts returns the roots of each project on this machine. Beside the
// folders that its trajectories ran in, those of others that have its remote count.
func (s *sites) checkouts(projects map[string]domain.Project, others []string) map[string][]string {
	owner := map[string]string{}
	for id, project := range projects {
		others = append(others, project.Folders...)
		for _, remote := range project.Remotes {
			owner[remote] = id
		}
	}
	dirs := map[string][]string{}
	for _, dir := range others {
		if id, owned := owner[s.of(dir).remote]; owned {
			dirs[id] = append(dirs[id], dir)
		}
	}
	roots := map[string][]string{}
	for id, project := range projects {
		for _, dir := range project.Folders {
			// A folder with another remote now holds another repository.
			if at := s.of(dir); at.remote == "" || (len(project.Remotes) == 0 && owner[at.remote] == "") {
				dirs[id] = append(dirs[id], dir)
			}
		}
		roots[id] = s.roots(dirs[id])
	}
	return roots
}
