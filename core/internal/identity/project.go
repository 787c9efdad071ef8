package identity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// family is a root trajectory with its forks and sub-agents, which share its project.
type family struct {
	members []int
	started time.Time
	// folder is where its checkout is now, and loggedFolder where it was at the time.
	folder, folderKey, loggedFolder string
	// renamedTo is the last remote that its checkout had, if that took the place of remote.
	remote, renamedTo string
	// checkout is its checkout as that was last seen, and ownsRemote says that remote was that checkout's at the time.
	checkout   domain.Repository
	ownsRemote bool
	// local says that folder was seen to be a checkout, which leaves nothing to guess.
	local         bool
	paths, listed []string
}

// findProjects gives each standing its project. Without guess, it leaves apart what may be different projects.
func findProjects(subjects []Subject, standings []domain.Standing, groupings []domain.Grouping, guess bool) []domain.Project {
	families := gatherFamilies(subjects, standings)
	respellFolders(families)
	findRenames(families)
	groups := groupSet{}
	for i, remote := range remotesOf(families) {
		if key := cmp.Or(remote, families[i].folder); key != "" {
			groups.at(key).add(families[i], remote)
		}
	}
	groups.obey(groupings)
	groups.joinRenamed(families, guess)
	groups.joinSpellings(sshHostOf(subjects))
	all := groups.finish()
	if guess {
		all = mergeByFiles(all)
	}
	var projects []domain.Project
	for _, g := range all {
		project := g.project()
		for _, member := range g.members {
			standings[member].Project = project.ID
		}
		projects = append(projects, project)
	}
	return projects
}

// sshHostOf returns the SSH settings of this machine, which all subjects that have any share.
func sshHostOf(subjects []Subject) func(alias string) string {
	if i := slices.IndexFunc(subjects, func(s Subject) bool { return s.SSHHost != nil }); i >= 0 {
		return subjects[i].SSHHost
	}
	return func(string) string { return "" }
}

// respellFolders gives the families that ran in one Windows folder the oldest one's spelling of it.
func respellFolders(families []family) {
	spellings := map[string]string{}
	for i, f := range families {
		if spellings[f.folderKey] == "" {
			spellings[f.folderKey] = f.folder
		}
		families[i].folder = spellings[f.folderKey]
	}
}

// gatherFamilies returns the families, oldest first.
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
	slices.SortStableFunc(families, func(a, b family) int { return a.started.Compare(b.started) })
	return families
}

// newFamily takes a family's folder and remote from its root, or else from its oldest member that has a folder.
func newFamily(root string, members []int, subjects []Subject) family {
	slices.SortFunc(members, func(a, b int) int { return domain.CompareStart(subjects[a].Trajectory, subjects[b].Trajectory) })
	if i := slices.IndexFunc(members, func(i int) bool { return subjects[i].ID == root }); i > 0 {
		members = slices.Concat(members[i:i+1], members[:i], members[i+1:])
	}
	f := family{members: members, started: subjects[members[0]].Started}
	var printed []string
	for _, i := range members {
		s := subjects[i]
		// A member's paths must never become a project's folders, into which skills are installed.
		if s.Member != "" {
			f.remote = cmp.Or(f.remote, Remote(s.Remote))
			continue
		}
		if f.folder == "" {
			f.placeAt(s)
		}
		// A sub-agent may have been sent to another project. The files of a session that began above its checkout have other paths.
		if key := folderKey(cmp.Or(s.Now.Root, s.Checkout, s.Cwd)); s.WorkedIn == "" && (key == "" || key == f.folderKey) {
			printed = append(printed, s.Traces.Remotes...)
			f.paths, f.listed = append(f.paths, s.Traces.Paths...), append(f.listed, s.Traces.Listed...)
		}
	}
	if slices.Sort(printed); f.remote == "" && len(slices.Compact(printed)) == 1 {
		f.remote = printed[0]
	}
	return f
}

// placeAt takes the family's folder and remote from one of its sessions.
func (f *family) placeAt(s Subject) {
	logged, seenRemote := cmp.Or(s.Checkout, s.WorkedIn, s.Cwd), cmp.Or(s.CheckoutRemote, s.WorkedInRemote)
	now := cmp.Or(s.Now.Root, logged)
	f.started, f.local = s.Started, cmp.Or(s.Checkout, s.Now.Root) != ""
	f.folder, f.folderKey, f.loggedFolder = folderOf(now), folderKey(now), folderOf(logged)
	f.remote = cmp.Or(f.remote, Remote(s.Remote), seenRemote)
	// A remote that only the log names was this checkout's too, if the checkout is older than the session.
	wasItsOwn := f.remote == seenRemote || (!s.Now.Created.IsZero() && s.Now.Created.Before(s.Started))
	f.checkout, f.ownsRemote = s.Now, f.remote != "" && s.Now.Root != "" && wasItsOwn
}

// findRenames notes which remote took the place of each family's. A checkout that has none now goes by the last that it had.
func findRenames(families []family) {
	last := map[domain.Repository]string{}
	for _, f := range families {
		if f.ownsRemote {
			last[f.checkout] = cmp.Or(f.checkout.Remote, f.remote)
		}
	}
	for i, f := range families {
		if f.ownsRemote && f.remote != last[f.checkout] {
			families[i].renamedTo = last[f.checkout]
		}
	}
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
