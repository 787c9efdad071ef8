package identity

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// groupSet holds a group for each remote, and for each folder that has none.
type groupSet map[string]*group

func (groups groupSet) at(key string) *group {
	if groups[key] == nil {
		groups[key] = newGroup(key)
	}
	return groups[key]
}

// named returns the group that has a remote or a folder, or had it. If none does, it adds one with no sessions.
func (groups groupSet) named(id string) *group {
	if g := groups[id]; g != nil {
		return g
	}
	if Remote("https://"+id) == id {
		groups.at(id).remotes[id] = 0
		return groups[id]
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if g := groups[key]; g.folders[id] > 0 || slices.Contains(g.aliases, id) {
			return g
		}
	}
	groups.at(id).folders[id] = 0
	return groups[id]
}

// obey carries out a person's joins, and notes the partings that no later step may undo.
func (groups groupSet) obey(groupings []domain.Grouping) {
	pairs := make([]pair, len(groupings))
	for i, grouping := range groupings {
		a, b := groups.named(grouping.First), groups.named(grouping.Second)
		if pairs[i] = (pair{a, b}); grouping.Apart {
			a.parted, b.parted = append(a.parted, b), append(b.parted, a)
		}
	}
	for i, p := range pairs {
		if a, b := p.a.current(), p.b.current(); !groupings[i].Apart && a != b && !a.partedFrom(b) {
			a.pinned = len(a.members) > 0
			unite(a, b)
		}
	}
}

// joinRenamed joins each remote to the one that took its place in a checkout, unless the old one lives on elsewhere. If checkouts
// of one remote went on to repositories with different names, that remote was a template, and only the first is joined to it.
func (groups groupSet) joinRenamed(families []family, guess bool) {
	successors, seen := map[string]string{}, map[[2]string]bool{}
	for _, f := range families {
		rename := [2]string{f.remote, f.renamedTo}
		if f.renamedTo == "" || seen[rename] {
			continue
		}
		seen[rename], successors[f.remote] = true, cmp.Or(successors[f.remote], f.renamedTo)
		name := path.Base(f.renamedTo)
		sameName := name == path.Base(successors[f.remote]) || name == path.Base(f.remote)
		if onlyAliased(f.remote, f.renamedTo) || sameName && !groups.livesOn(f.remote, f.renamedTo, families, guess) {
			groups.join(f.remote, f.renamedTo)
		}
	}
}

// livesOn reports whether a remote that a checkout has left for another is still a project of its own. It is if another
// checkout has it, or had it after the new one came into use. Without guess, any session of it in another place is enough.
func (groups groupSet) livesOn(old, next string, families []family, guess bool) bool {
	oldKey, nextKey, successor := RemoteKey(old), RemoteKey(next), groups[next]
	return slices.ContainsFunc(families, func(f family) bool {
		if !guess && RemoteKey(f.remote) == oldKey {
			return RemoteKey(f.renamedTo) != nextKey
		}
		later := successor != nil && len(successor.members) > 0 && f.started.After(successor.started)
		return RemoteKey(f.checkout.Remote) == oldKey && (!f.checkout.Lost || later)
	})
}

// joinSpellings joins the remotes that name one repository.
func (groups groupSet) joinSpellings(sshHost func(alias string) string) {
	remotes := slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(key string) bool { return !groups[key].keyIsRemote() })
	first := map[string]string{}
	for _, remote := range remotes {
		key := RemoteKey(remote)
		first[key] = cmp.Or(first[key], remote)
		groups.join(first[key], remote)
		if other := behindAlias(remote, remotes, sshHost); other != "" {
			groups.join(other, remote)
		}
	}
}

// join makes two groups one, unless a person parted them. The older gives its key, so that a project's ID does not change as
// sessions are added.
func (groups groupSet) join(one, other string) {
	a, b := groups.named(one).current(), groups.named(other).current()
	if a == b || a.partedFrom(b) {
		return
	}
	if cmp.Or(compareBools(a.pinned, b.pinned), compareBools(len(a.members) > 0, len(b.members) > 0), b.started.Compare(a.started)) < 0 {
		a, b = b, a
	}
	unite(a, b)
}

// unite makes b a part of a, under a's key.
func unite(a, b *group) {
	a.absorb(b)
	a.aliases = append(append(a.aliases, b.key), b.aliases...)
}

// finish returns the groups that have sessions, in the order of their keys.
func (groups groupSet) finish() (all []*group) {
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if g := groups[key]; g.into == nil && len(g.members) > 0 {
			all = append(all, g)
		}
	}
	return all
}
