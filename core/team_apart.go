package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// The default tenant's members and readers use its library only while that holds nothing of the owner's.
// From then on, for good, they belong to [client.TeamTenant], which starts with a copy of what they shared.

// ownWork remembers what [Hub.HoldsOwnWork] has found.
type ownWork struct {
	found, lookedBack atomic.Bool
	// copying is held while the team's tenant is made.
	copying sync.Mutex
}

// HoldsOwnWork reports whether this library has ever read a log on this machine, or joined another hub.
// The default tenant's members and readers then belong to [client.TeamTenant].
func (h *Hub) HoldsOwnWork() (bool, error) {
	h = h.top()
	state := &h.tenants.ownWork
	if state.found.Load() {
		return true, nil
	}
	found, err := h.findOwnWork(!state.lookedBack.Load())
	if err != nil {
		return false, err
	}
	if found {
		state.found.Store(true)
	}
	state.lookedBack.Store(true)
	return found, nil
}

// findOwnWork looks at what is stored now, and with lookBack also for traces of what once was.
func (h *Hub) findOwnWork(lookBack bool) (bool, error) {
	if lookBack {
		if made, err := h.hasTeamTenant(); err != nil || made {
			return made, err
		}
		if hubs, err := h.store.LeftHubs().Keys(); err != nil || len(hubs) > 0 {
			return true, err
		}
		if logs, err := h.store.Sources.Keys(); err != nil || len(logs) > 0 {
			return true, err
		}
	}
	if m, err := h.store.Membership(); err != nil || m.URL != "" {
		return true, err
	}
	all, err := h.store.Catalogue()
	for i := range all {
		if all[i].Member == "" {
			return true, nil
		}
	}
	return false, err
}

// placed returns a token with the tenant that serves it.
func (h *Hub) placed(token client.Token) (client.Token, error) {
	if token.Tenant != client.DefaultTenant || token.Role == client.Admin {
		return token, nil
	}
	apart, err := h.HoldsOwnWork()
	if err != nil {
		return client.Token{}, err
	} else if apart {
		token.Tenant = client.TeamTenant
	}
	return token, nil
}

func (h *Hub) hasTeamTenant() (bool, error) {
	_, err := os.Stat(h.tenantDir(client.TeamTenant))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// setTeamApart makes the team's tenant, if it is due. Its folder is filled under another name, so it appears whole or not at all.
func (h *Hub) setTeamApart() error {
	if made, err := h.hasTeamTenant(); err != nil || made {
		return err
	}
	if due, err := h.HoldsOwnWork(); err != nil || !due {
		return err
	}
	h.tenants.ownWork.copying.Lock()
	defer h.tenants.ownWork.copying.Unlock()
	if made, err := h.hasTeamTenant(); err != nil || made {
		return err
	}
	draft := h.tenantDir(".draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.MkdirAll(draft, 0o700); err != nil {
		return err
	}
	if err := h.copyTeam(draft); err != nil {
		return fmt.Errorf("copy what members shared to the tenant %s: %w", client.TeamTenant, err)
	}
	return os.Rename(draft, h.tenantDir(client.TeamTenant))
}

// copyTeam fills a tenant's folder with the members, their sessions, and the skills that rest on those alone.
func (h *Hub) copyTeam(dir string) error {
	if _, hadTeam, err := h.store.Team().Get(""); err != nil {
		return err
	} else if members, err := h.store.Members().Keys(); err != nil || (!hadTeam && len(members) == 0) {
		return err // there is nothing to copy, and so no need to wait for a pass
	}
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(false)
	if err != nil {
		return err
	}
	if err := p.takeUploads(); err != nil {
		return err
	}
	part, err := p.teamPart()
	if err != nil {
		return err
	}
	for _, name := range part.Skills {
		if err := copyDurably(filepath.Join(dir, "skill", name), h.library.Path(name)); err != nil {
			return err
		}
	}
	to, err := store.Open(filepath.Join(dir, "store"))
	if err != nil {
		return err
	}
	if err = h.store.CopyTeam(to, part); err == nil {
		err = to.Sync()
	}
	return errors.Join(err, to.Close())
}

// copyDurably copies a folder, and returns when its files are on disk.
func copyDurably(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() && !entry.IsDir() {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file, err := os.OpenFile(filepath.Join(to, name), os.O_WRONLY|os.O_CREATE, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

// teamPart picks the projects in which only members worked, and those of their skills that never cited anyone else.
func (p *pass) teamPart() (part store.TeamPart, _ error) {
	all, err := p.store.Catalogue()
	if err != nil {
		return part, err
	}
	uploaded, shared, own := map[domain.Ref]bool{}, map[string]bool{}, map[string]bool{}
	for _, t := range all {
		if uploaded[t.Ref] = t.Member != ""; t.Member != "" {
			shared[t.Project] = true
		} else {
			own[t.Project] = true
		}
	}
	for project := range shared {
		if project != "" && !own[project] {
			part.Projects = append(part.Projects, project)
		}
	}
	part.Uploaded = func(l domain.Lesson) bool {
		return !slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return !uploaded[domain.Ref{Agent: e.Agent, ID: e.Trajectory}] })
	}
	for _, name := range p.shelf.names() {
		if !slices.Contains(part.Projects, p.shelf.skills[name].current().Project) {
			continue
		}
		if teams, err := p.everyRevision(name, func(rev domain.Revision) bool {
			return rev.Upstream == nil && !slices.ContainsFunc(rev.Lessons, func(l domain.Lesson) bool { return !part.Uploaded(l) })
		}); err != nil {
			return part, err
		} else if teams {
			part.Skills = append(part.Skills, name)
		}
	}
	return part, nil
}

// everyRevision reports whether something holds of all revisions of a skill, on all of its branches.
func (h *Hub) everyRevision(name string, holds func(domain.Revision) bool) (bool, error) {
	heads, err := h.library.Heads(name)
	if err != nil {
		return false, err
	}
	for branch := range heads {
		entries, err := h.library.Log(name, branch)
		if err != nil {
			return false, err
		}
		for _, entry := range entries {
			if rev, err := h.library.Read(name, entry.Commit); err != nil || !holds(rev) {
				return false, err
			}
		}
	}
	return true, nil
}

// forgetCopies repeats what h has forgotten of members and their sessions in the other
// library that may hold them: the default tenant's for the team's, and the reverse.
func (h *Hub) forgetCopies(ctx context.Context) error {
	other := h.root
	if !h.isTenant() {
		made, err := h.hasTeamTenant()
		if err != nil || !made {
			return err
		}
		if other, err = h.Tenant(ctx, client.TeamTenant); err != nil {
			return err
		}
	} else if h.tenant != client.TeamTenant {
		return nil
	}
	people, sessions, err := forgottenIn(h.store, other.store)
	if err != nil || len(people)+len(sessions) == 0 {
		return err
	}
	_, err = other.decide(ctx, false, func(p *pass) error {
		other.team.intake.Lock()
		defer other.team.intake.Unlock()
		if err := p.takeUploads(); err != nil {
			return err
		}
		people, sessions, err := forgottenIn(h.store, p.store)
		if err == nil {
			_, err = p.erase(sessions)
		}
		if err != nil {
			return err
		}
		for name, when := range people {
			if _, err := p.forgetPerson(name, sessions); err != nil {
				return err
			}
			// With the same time in both stores, neither takes the other's record for a new one.
			if err := p.store.ForgottenPeople().Put(name, when); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// forgottenIn returns the members and the uploaded sessions that one store has forgotten and another still has.
func forgottenIn(s, other *store.Store) (people map[string]time.Time, sessions []domain.Trajectory, _ error) {
	people, err := s.ForgottenPeople().All()
	if err != nil {
		return nil, nil, err
	}
	for name, when := range people {
		known, _, err := other.ForgottenPeople().Get(name)
		if err != nil {
			return nil, nil, err
		}
		if _, member, err := other.Members().Get(name); err != nil {
			return nil, nil, err
		} else if !member || !known.Before(when) {
			delete(people, name)
		}
	}
	all, err := other.Catalogue()
	if err != nil {
		return nil, nil, err
	}
	for _, t := range all {
		if t.Member == "" {
			continue
		}
		if record, gone, err := s.Forgotten().Get(t.Key()); err != nil {
			return nil, nil, err
		} else if (gone && record.Member == t.Member) || !people[t.Member].IsZero() {
			sessions = append(sessions, t)
		}
	}
	return people, sessions, nil
}
