package sessions

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/store"
)

// Identify gives each trajectory its root and its project, and marks the projects that must be mined again.
func (p *Pass) Identify(ctx context.Context) error {
	changed, err := p.Store.Changed()
	if err != nil {
		return err
	}
	sites := p.svc.NewSites()
	const kept = 64 << 20
	var size atomic.Int64
	err = parallel.Each(ctx, changed, func(_ int, ref domain.Ref) error {
		events, err := p.Trace(ref, sites)
		if errors.Is(err, store.ErrDamagedEvents) {
			return nil // distil reports it, and it holds up only its own project
		}
		if err == nil && size.Add(int64(domain.SizeOf(events))) <= kept {
			p.traced.Store(ref, events)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := p.followCheckouts(sites); err != nil {
		return err
	}
	if due, _, err := p.Store.Regrouping().Get(""); err != nil || (!due && len(changed) == 0) {
		return err
	}
	return p.Resolve(changed)
}

// Trace notes what tells a trajectory's root and project, and returns its events.
func (p *Pass) Trace(ref domain.Ref, sites *Sites) ([]domain.Event, error) {
	t, _, err := p.Store.Trajectory(ref)
	if err != nil {
		return nil, err
	}
	events, err := p.Store.Compact(ref)
	if err != nil {
		return nil, err
	}
	if err := p.Store.PutTraces(ref, identity.Trace(t, events)); err != nil {
		return nil, err
	}
	// The checkout is noted now, since a worktree may be gone by the next pass.
	at := Site{Main: t.MemberCheckout, Remote: identity.Remote(t.Remote)}
	var below Site
	if t.Member == "" {
		at, below = sites.Of(t.Cwd), sites.workedIn(t.Cwd, events)
	}
	vanished := t.WorkedIn != "" && sites.Of(t.WorkedIn).Main == ""
	return events, p.Store.Update(ref, func(t *domain.Trajectory) {
		if at.Main != "" && t.CheckoutRemote == "" {
			t.Checkout, t.CheckoutRemote = at.Main, at.Remote
		}
		if below.Main != t.WorkedIn && (below.Main != "" || !vanished) && t.Checkout == "" {
			t.WorkedIn, t.WorkedInRemote, t.Repository = below.Main, below.Remote, ""
		}
		if t.Started.IsZero() && len(events) > 0 {
			t.Started = events[0].Time
		}
	})
}

// Resolve works out every session's root and project from the stored traces, and stores those that have changed.
func (p *Pass) Resolve(changed []domain.Ref) error {
	subjects, err := p.subjects()
	if err != nil {
		return err
	}
	groupings, _, err := p.Store.Groupings().Get("")
	if err != nil {
		return err
	}
	standings, projects := identity.Resolve(subjects, groupings...)
	if err := p.carryRejections(subjects, standings, projects); err != nil {
		return err
	}
	if err := p.replaceProjects(projects); err != nil {
		return err
	}
	isChanged := map[domain.Ref]bool{}
	for _, ref := range changed {
		isChanged[ref] = true
	}
	for i, t := range subjects {
		if standings[i] == t.Standing && !isChanged[t.Ref] {
			continue
		}
		if err := p.Store.Assign(t.Ref, standings[i]); err != nil {
			return err
		}
	}
	if err := p.Store.Regrouping().Delete(""); err != nil {
		return err
	}
	return p.Store.Sync()
}

// subjects returns every session, with all that tells its project.
func (p *Pass) subjects() ([]identity.Subject, error) {
	trajectories, err := p.Store.Catalogue()
	if err != nil {
		return nil, err
	}
	repositories, err := p.Store.Repositories().All()
	if err != nil {
		return nil, err
	}
	var sshHost func(string) string
	if !p.Home.IsTenant() {
		sshHost = func(alias string) string { return checkout.SSHHost(p.Home.Env.Home, alias) }
	}
	traces, err := p.traces()
	if err != nil {
		return nil, err
	}
	subjects := make([]identity.Subject, len(trajectories))
	for i, t := range trajectories {
		subjects[i] = identity.Subject{Trajectory: t, Traces: traces[t.Ref], Now: repositories[t.Repository], SSHHost: sshHost}
	}
	return subjects, nil
}

func (p *Pass) replaceProjects(projects []domain.Project) error {
	stale, err := p.Store.Projects.All()
	if err != nil {
		return err
	}
	for _, project := range projects {
		stored := stale[project.ID]
		if delete(stale, project.ID); reflect.DeepEqual(stored, project) {
			continue
		}
		if err := p.Store.Projects.Put(project.ID, project); err != nil {
			return err
		}
	}
	for id := range stale {
		if err := p.Store.Projects.Delete(id); err != nil {
			return err
		}
	}
	return nil
}
