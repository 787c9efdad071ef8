package identity

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// group is families that are known to share a project.
type group struct {
	// key is the remote or folder that it would have as its ID, and aliases are its others.
	key     string
	aliases []string
	// pinned says that a person chose the key. Started is when its first family began.
	pinned  bool
	started time.Time
	members []int
	// remotes and folders count the families that have each.
	remotes, folders map[string]int
	touched, known   fileSet // the known files are those touched or listed
	local            bool
	// parted are the groups that a person said it is not, and into is the one that absorbed it.
	parted []*group
	into   *group
	// matched are the groups that were merged with it for their files.
	matched []*group
}

func newGroup(key string) *group {
	return &group{key: key, remotes: map[string]int{}, folders: map[string]int{}, touched: fileSet{}, known: fileSet{}}
}

// add takes the families oldest first.
func (g *group) add(f family, remote string) {
	if len(g.members) == 0 {
		g.started = f.started
	}
	g.members, g.local = append(g.members, f.members...), g.local || f.local
	if remote != "" {
		g.remotes[remote]++
	}
	if f.folder != "" {
		g.folders[f.folder]++
	}
	if f.loggedFolder != f.folder && !slices.Contains(g.aliases, f.loggedFolder) {
		g.aliases = append(g.aliases, f.loggedFolder)
	}
	for _, p := range f.paths {
		g.touched[p], g.known[p] = true, true
	}
	for _, p := range f.listed {
		g.known[p] = true
	}
}

// current returns the group that g is now a part of.
func (g *group) current() *group {
	for g.into != nil {
		g = g.into
	}
	return g
}

func (g *group) partedFrom(other *group) bool {
	return slices.ContainsFunc(g.parted, func(p *group) bool { return p.current() == other })
}

// absorb takes in another group's sessions.
func (g *group) absorb(other *group) {
	g.members, g.local = append(g.members, other.members...), g.local || other.local
	for remote, n := range other.remotes {
		g.remotes[remote] += n
	}
	for folder, n := range other.folders {
		g.folders[folder] += n
	}
	maps.Copy(g.touched, other.touched)
	maps.Copy(g.known, other.known)
	g.parted, other.into = append(g.parted, other.parted...), g
}

// project names the group after the remote, or else the folder, that most sessions have. Its aliases count towards that.
func (g *group) project() domain.Project {
	p := domain.Project{Remotes: slices.Sorted(maps.Keys(g.remotes)), Folders: slices.Sorted(maps.Keys(g.folders))}
	counts := g.remotes
	if len(counts) == 0 {
		counts = g.folders
	}
	sessions := func(part *group) int {
		n := counts[part.key]
		for _, alias := range part.aliases {
			n += counts[alias]
		}
		return n
	}
	chief := slices.MaxFunc(append(g.matched, g), func(a, b *group) int {
		return cmp.Or(compareBools(a.pinned, b.pinned), compareBools(a.keyIsRemote(), b.keyIsRemote()),
			cmp.Compare(sessions(a), sessions(b)), cmp.Compare(b.key, a.key))
	})
	p.ID, p.Name, p.Aliases = chief.key, nameOf(chief.key), slices.Compact(slices.Sorted(slices.Values(chief.aliases)))
	if !chief.keyIsRemote() {
		p.Name = path.Base(p.ID)
	}
	return p
}

func (g *group) keyIsRemote() bool {
	_, ok := g.remotes[g.key]
	return ok
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// names returns what the group's repositories and folders are called, less
// punctuation. A name that many projects have is left out.
func (g *group) names() map[string]bool {
	names := map[string]bool{}
	for _, places := range []map[string]int{g.remotes, g.folders} {
		for place := range places {
			if name := strings.ToLower(path.Base(place)); !slices.Contains(vagueNames, name) {
				names[strings.NewReplacer("-", "", "_", "").Replace(name)] = true
			}
		}
	}
	return names
}
