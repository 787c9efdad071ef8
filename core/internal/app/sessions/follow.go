package sessions

import (
	"cmp"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/place"
)

// follower finds out where the checkouts of the stored sessions are now, and which remotes they have.
type follower struct {
	*Pass
	sites        *Sites
	repositories map[string]domain.Repository
	// sessions holds the sessions of each repository, and loose those that have none yet.
	sessions map[string][]domain.Trajectory
	loose    []domain.Trajectory
	// taken holds the roots of the repositories that were known before, to which no other can have moved.
	taken map[string]bool
}

// followCheckouts brings the store's repositories up to date, and gives each new session one.
func (p *Pass) followCheckouts(sites *Sites) error {
	if sites.nowhere {
		return nil
	}
	stored, err := p.Store.Repositories().All()
	if err != nil {
		return err
	}
	trajectories, err := p.Store.Catalogue()
	if err != nil {
		return err
	}
	f := follower{Pass: p, sites: sites, repositories: map[string]domain.Repository{}, sessions: map[string][]domain.Trajectory{}, taken: map[string]bool{}}
	for _, t := range trajectories {
		if r, ok := stored[t.Repository]; ok {
			f.repositories[t.Repository], f.sessions[t.Repository] = r, append(f.sessions[t.Repository], t)
		} else if t.Member == "" {
			f.loose = append(f.loose, t)
		}
	}
	for _, root := range f.follow(slices.Sorted(maps.Keys(f.repositories))) {
		f.taken[root] = true
	}
	f.follow(f.adopt())
	f.adoptLate()
	return f.save(stored)
}

// follow updates some repositories, and returns the roots of those that it found.
func (f *follower) follow(keys []string) (roots []string) {
	var missing []string
	for _, key := range keys {
		if at := f.sites.Of(f.repositories[key].Root); f.stillAt(key, at) {
			f.repositories[key], roots = repositoryAt(at), append(roots, at.Main)
		} else {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 {
		return roots
	}
	seen := []string{f.dir}
	for _, t := range f.loose {
		seen = append(seen, cmp.Or(t.Checkout, t.WorkedIn))
	}
	seen = slices.Compact(slices.Sorted(slices.Values(seen)))
	for _, key := range missing {
		r, candidates := f.repositories[key], seen
		// One with a remote is known by that wherever it turns up, and is not worth a search.
		if !r.Lost && r.Remote == "" {
			candidates = slices.Concat(seen, checkout.Near(r.Root))
		}
		r.Lost = true
		for _, dir := range candidates {
			// A checkout that has sessions of its own from before this one left cannot be it.
			at := f.sites.Of(dir)
			if taken := f.taken[at.Main] || (r.Stamp != "" && slices.Contains(roots, at.Main)); !taken && f.movedTo(key, at) {
				r, roots = repositoryAt(at), append(roots, at.Main)
				break
			}
		}
		f.repositories[key] = r
	}
	return roots
}

func repositoryAt(at Site) domain.Repository {
	return domain.Repository{Root: at.Main, Remote: at.Remote, Stamp: at.Stamp, Created: at.Created}
}

// stillAt reports whether the checkout at a repository's root is that repository, and not another that took its place.
func (f *follower) stillAt(key string, at Site) bool {
	switch r := f.repositories[key]; {
	case at.Main != r.Root:
		return false
	case r.Remote != "" && r.Remote == at.Remote:
		return true
	case r.Stamp != "":
		return r.Stamp == at.Stamp
	case r.Remote == "":
		return true
	}
	older := !at.Created.IsZero() && at.Created.Before(f.sessions[key][0].Started)
	return older || (at.Stamp != "" && f.holdsSkillOf(key, at.Main))
}

// movedTo reports whether a checkout is a repository that has left its root.
func (f *follower) movedTo(key string, at Site) bool {
	r := f.repositories[key]
	if at.Main == "" || at.Main == r.Root {
		return false
	}
	return (r.Stamp != "" && r.Stamp == at.Stamp) || (r.Remote == "" && at.Remote == "" && f.holdsSkillOf(key, at.Main))
}

// holdsSkillOf reports whether root has a link that this home made to a skill of a repository's project. That shows
// which repository it is when the stamp was never noted, or was lost in copying.
func (f *follower) holdsSkillOf(key, root string) bool {
	if f.Shelf == nil {
		return false
	}
	project := f.sessions[key][0].Project
	entries, _ := os.ReadDir(root) // a folder that cannot be read shows no link
	for _, name := range f.Shelf.NamesIn(project) {
		for _, entry := range entries {
			target, err := os.Readlink(filepath.Join(root, entry.Name(), "skills", name))
			if err == nil && project != "" && domain.Within(place.Resolved(f.Home.Dir), place.Resolved(target)) {
				return true
			}
		}
	}
	return false
}

// adopt gives a repository to each loose session that ran in a checkout, and returns the keys of the new repositories.
func (f *follower) adopt() (added []string) {
	keys := map[domain.Repository]string{} // by root and remote
	for _, key := range slices.Sorted(maps.Keys(f.repositories)) {
		if r := f.repositories[key]; !r.Lost {
			keys[domain.Repository{Root: r.Root, Remote: r.Remote}] = key
		}
	}
	for _, t := range f.loose {
		r := domain.Repository{Root: cmp.Or(t.Checkout, t.WorkedIn), Remote: cmp.Or(t.CheckoutRemote, t.WorkedInRemote)}
		if r.Root == "" {
			continue
		}
		if keys[r] == "" {
			key := rand.Text()
			keys[r], f.repositories[key], added = key, r, append(added, key)
		}
		f.sessions[keys[r]] = append(f.sessions[keys[r]], t)
	}
	return added
}

// adoptLate gives a repository to each session that ran in its old folder, but was read only after it had moved.
func (f *follower) adoptLate() {
	left := map[string]string{} // the keys by old root
	for _, key := range slices.Sorted(maps.Keys(f.sessions)) {
		for _, t := range f.sessions[key] {
			if t.Checkout != "" && t.Checkout != f.repositories[key].Root {
				left[t.Checkout] = key
			}
		}
	}
	for _, t := range f.loose {
		if len(left) == 0 || t.Checkout != "" || t.WorkedIn != "" || len(f.sites.Of(t.Cwd).Roots) > 0 {
			continue
		}
		for dir := t.Cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if key := left[dir]; key != "" {
				f.sessions[key] = append(f.sessions[key], t)
				break
			}
		}
	}
}

// save stores what differs from before. A repository whose sessions are all gone is deleted.
func (f *follower) save(before map[string]domain.Repository) error {
	var writes []func() error
	for key, r := range f.repositories {
		if r != before[key] {
			writes = append(writes, func() error { return f.Store.Repositories().Put(key, r) })
		}
	}
	for key, sessions := range f.sessions {
		for _, t := range sessions {
			if t.Repository != key {
				writes = append(writes, func() error { return f.Store.Update(t.Ref, func(t *domain.Trajectory) { t.Repository = key }) })
			}
		}
	}
	for key := range before {
		if len(f.sessions[key]) == 0 {
			writes = append(writes, func() error { return f.Store.Repositories().Delete(key) })
		}
	}
	if len(writes) == 0 {
		return nil
	}
	err := f.Store.Regrouping().Put("", true)
	for _, write := range writes {
		if err == nil {
			err = write()
		}
	}
	return err
}
