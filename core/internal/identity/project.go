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

// family is a root trajectory with its forks and sub-agents, which share its project.
type family struct {
	members []int
	started time.Time
	folder  string
	remote  string
	// local says that folder was seen to be a checkout, which leaves nothing to guess.
	local         bool
	paths, listed []string
}

func findProjects(subjects []Subject, standings []domain.Standing) []domain.Project {
	families := gatherFamilies(subjects, standings)
	byKey := map[string]*group{}
	for i, remote := range remotesOf(families) {
		key := cmp.Or(remote, families[i].folder)
		if key == "" {
			continue
		}
		if byKey[key] == nil {
			byKey[key] = newGroup(key)
		}
		byKey[key].add(families[i], remote)
	}
	var groups []*group
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	var projects []domain.Project
	for _, g := range mergeByFiles(groups) {
		project := g.project()
		for _, member := range g.members {
			standings[member].Project = project.ID
		}
		projects = append(projects, project)
	}
	return projects
}

func gatherFamilies(subjects []Subject, standings []domain.Standing) []family {
	members := map[string][]int{}
	for i, s := range subjects {
		key := standings[i].Root + "\x00" + s.Member
		members[key] = append(members[key], i)
	}
	var families []family
	for _, key := range slices.Sorted(maps.Keys(members)) {
		families = append(families, newFamily(standings[members[key][0]].Root, members[key], subjects))
	}
	return families
}

// newFamily takes a family's folder and remote from its root, or else from its oldest member that has a folder.
func newFamily(root string, members []int, subjects []Subject) family {
	slices.SortFunc(members, func(a, b int) int { return domain.CompareStart(subjects[a].Trajectory, subjects[b].Trajectory) })
	if i := slices.IndexFunc(members, func(i int) bool { return subjects[i].ID == root }); i > 0 {
		members = slices.Concat(members[i:i+1], members[:i], members[i+1:])
	}
	f := family{members: members}
	var printed []string
	for _, i := range members {
		s := subjects[i]
		// A member's paths must never become a project's folders, into which skills are installed.
		if s.Member != "" {
			f.remote = cmp.Or(f.remote, Remote(s.Remote))
			continue
		}
		folder := folderOf(cmp.Or(s.Checkout, s.Cwd))
		if f.folder == "" {
			f.started, f.local = s.Started, s.Checkout != ""
			f.folder, f.remote = folder, cmp.Or(f.remote, Remote(s.Remote), s.CheckoutRemote)
		}
		// A sub-agent may have been sent to another project.
		if folder == "" || folder == f.folder {
			printed = append(printed, s.Traces.Remotes...)
			f.paths, f.listed = append(f.paths, s.Traces.Paths...), append(f.listed, s.Traces.Listed...)
		}
	}
	if slices.Sort(printed); f.remote == "" && len(slices.Compact(printed)) == 1 {
		f.remote = printed[0]
	}
	return f
}

// remotesOf returns each family's remote. One that showed none takes that of
// the nearest in time that ran in the same folder, since a folder can be reused
// for another repository.
func remotesOf(families []family) []string {
	known := map[string][]family{}
	for _, f := range families {
		if f.remote != "" && f.folder != "" && !homeFolder.MatchString(f.folder) {
			known[f.folder] = append(known[f.folder], f)
		}
	}
	remotes := make([]string, len(families))
	for i, f := range families {
		if remotes[i] = f.remote; f.remote == "" && len(known[f.folder]) > 0 {
			remotes[i] = slices.MinFunc(known[f.folder], func(a, b family) int {
				return cmp.Compare(a.started.Sub(f.started).Abs(), b.started.Sub(f.started).Abs())
			}).remote
		}
	}
	return remotes
}

// group is families that are known to share a project.
type group struct {
	key              string
	members          []int
	remotes, folders map[string]int // how many families have each
	touched, known   fileSet        // the known files are those touched or listed
	local            bool
}

func newGroup(key string) *group {
	return &group{key: key, remotes: map[string]int{}, folders: map[string]int{}, touched: fileSet{}, known: fileSet{}}
}

func (g *group) add(f family, remote string) {
	g.members, g.local = append(g.members, f.members...), g.local || f.local
	if remote != "" {
		g.remotes[remote]++
	}
	if f.folder != "" {
		g.folders[f.folder]++
	}
	for _, p := range f.paths {
		g.touched[p], g.known[p] = true, true
	}
	for _, p := range f.listed {
		g.known[p] = true
	}
}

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
}

func (g *group) project() domain.Project {
	p := domain.Project{Remotes: slices.Sorted(maps.Keys(g.remotes)), Folders: slices.Sorted(maps.Keys(g.folders))}
	if len(p.Remotes) > 0 {
		p.ID = slices.MaxFunc(p.Remotes, func(a, b string) int { return cmp.Compare(g.remotes[a], g.remotes[b]) })
		p.Name = nameOf(p.ID)
	} else {
		p.ID = slices.MaxFunc(p.Folders, func(a, b string) int { return cmp.Compare(g.folders[a], g.folders[b]) })
		p.Name = path.Base(p.ID)
	}
	return p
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
