package core

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Forget erases trajectories from the store, the index and the team's hub, takes what rested only
// on them out of the skills and their histories, and keeps them from being read again.
func (h *Hub) Forget(ctx context.Context, req client.ForgetRequest) (result client.Forgotten, failure error) {
	if named := slices.DeleteFunc([]string{req.Trajectory, req.Project, req.Person}, func(s string) bool { return s == "" }); len(named) != 1 {
		return result, invalid("name one trajectory, project or person to forget")
	}
	if !req.DryRun {
		defer func() { failure = errors.Join(failure, h.forgetCopies(ctx)) }()
	}
	h.syncing.Lock()
	defer h.syncing.Unlock()
	var err error
	result.Outcome, err = h.decide(ctx, req.DryRun, func(p *pass) error {
		h.team.intake.Lock()
		defer h.team.intake.Unlock()
		if err := errors.Join(p.takeUploads(), p.identify(ctx)); err != nil {
			return err
		}
		all, err := p.store.Trajectories()
		if err != nil {
			return err
		}
		gone, err := p.onlyOnHubs()
		if err != nil {
			return err
		}
		var doomed func(domain.Trajectory) bool
		switch {
		case req.Trajectory != "":
			doomed, err = p.lineOf(req.Trajectory, all, gone)
		case req.Project != "":
			doomed, result.Ignored, err = p.forgetProject(ctx, req.Project, gone)
		default:
			doomed, err = p.forgetPerson(req.Person, all)
		}
		if err != nil {
			return err
		}
		result.Trajectories, err = p.erase(slices.DeleteFunc(append(all, gone...), func(t domain.Trajectory) bool { return !doomed(t) }))
		return errors.Join(err, p.warnOfLeftCopies(result.Trajectories))
	})
	if err != nil || req.DryRun {
		return result, err
	}
	var untold error
	if result.Retracted, untold = h.retractNow(ctx); untold != nil {
		result.Skipped = append(result.Skipped, client.Problem{Reason: "the team's hub still has its copy, until the next sync that can tell it: " + untold.Error()})
	} else if result.Retracted > 0 {
		err = h.takeErasures(ctx, &result.Outcome)
		return result, err
	}
	return result, nil
}

// lineOf picks a trajectory with all that descends from it, since a fork holds a copy of its origin.
func (p *pass) lineOf(id string, all, gone []domain.Trajectory) (func(domain.Trajectory) bool, error) {
	if i := slices.IndexFunc(gone, func(t domain.Trajectory) bool { return t.ID == id || t.Key() == id }); i >= 0 {
		return nil, invalid("only the team's hub has %s, since it is ignored here, and so its forks are not known\nhint: `knack forget --project %s` erases it with the rest, and an admin can forget it alone", id, gone[i].Project)
	}
	first, err := p.findTrajectory(id)
	line := map[domain.Ref]bool{first.Ref: true}
	for found := 0; found < len(line); {
		found = len(line)
		for _, t := range all {
			if t.Member == first.Member && line[domain.Ref{Agent: t.Agent, ID: t.Origin}] {
				line[t.Ref] = true
			}
		}
	}
	return func(t domain.Trajectory) bool { return line[t.Ref] }, err
}

// forgetProject also ignores the project, unless it is a folder that holds others.
func (p *pass) forgetProject(ctx context.Context, name string, gone []domain.Trajectory) (doomed func(domain.Trajectory) bool, ignored string, _ error) {
	all, err := p.store.Projects.All()
	if err != nil {
		return nil, "", err
	}
	found, err := p.FindProject(ctx, name)
	project, known := all[found.ID]
	if !known && len(gone) > 0 { // it may be ignored already
		remote := p.newSites().of(name).remote
		doomed = func(t domain.Trajectory) bool { return t.Project == name || (remote != "" && t.Project == remote) }
		if slices.ContainsFunc(gone, doomed) {
			return doomed, "", nil
		}
	}
	if err != nil {
		return nil, "", err
	} else if !known {
		return nil, "", notFound("nothing is stored of %s\nhint: `knack traj list` shows the projects, and `knack ignore DIR` keeps one out", name)
	}
	doomed = func(t domain.Trajectory) bool { return t.Project == project.ID }
	holdsOthers := slices.ContainsFunc(slices.Collect(maps.Values(all)), func(other domain.Project) bool {
		return other.ID != project.ID && slices.ContainsFunc(other.Folders, func(dir string) bool { return domain.Within(project.ID, dir) })
	})
	if holdsOthers || (filepath.IsAbs(project.ID) && p.newSites().tooWide(project.ID)) {
		return doomed, "", nil
	}
	return doomed, project.ID, p.store.Ignored.Put(project.ID, store.Ignored{Path: project.ID, Remotes: project.Remotes})
}

func (p *pass) forgetPerson(name string, all []domain.Trajectory) (func(domain.Trajectory) bool, error) {
	doomed := func(t domain.Trajectory) bool { return t.Member == name }
	if _, known, err := p.store.Members().Get(name); err != nil {
		return nil, err
	} else if !known && !slices.ContainsFunc(all, doomed) {
		return nil, notFound("%q is no member of this hub\nhint: run this on the hub, where `knack team members` lists them", name)
	}
	return doomed, errors.Join(
		p.store.ForgottenPeople().Put(name, time.Now().UTC()),
		dropEdits(p.store, func(e store.MemberEdit) bool { return e.Member == name }),
		p.store.Members().Delete(name))
}

// noteForgottenEvents keeps hashes of a trajectory's own events, so that no other log brings them back.
func (p *pass) noteForgottenEvents(t domain.Trajectory) error {
	events, err := p.store.Events(t.Ref)
	if errors.Is(err, store.ErrDamagedEvents) {
		return nil // damage must not stop the forgetting
	} else if err != nil || len(events) <= t.Copied {
		return err
	}
	return p.store.ForgottenEvents().Put(t.Key(), erasure.Fingerprints(t.Header, events[t.Copied:]))
}

// erase marks trajectories as forgotten. The rest of the pass deletes them.
func (p *pass) erase(trajectories []domain.Trajectory) ([]client.TrajectoryRef, error) {
	m, err := p.store.Membership()
	if err != nil {
		return nil, err
	}
	projects, err := p.store.Projects.All()
	if err = errors.Join(err, p.store.WantPurge()); err != nil {
		return nil, err
	}
	refs := []client.TrajectoryRef{}
	for _, t := range trajectories {
		if err := p.noteForgottenEvents(t); err != nil {
			return nil, err
		}
		// A sync that was killed may have sent one without noting it.
		_, sent, err := p.store.Sent().Get(t.Key())
		untold := sent || (m.Role != string(client.Reader) && sharedAs(m, t, projects[t.Project]) != "")
		if err = errors.Join(err, p.store.Forgotten().Put(t.Key(), store.Forgotten{Untold: untold, Member: t.Member})); err != nil {
			return nil, err
		}
		refs = append(refs, client.TrajectoryRef(t.Ref))
	}
	return refs, nil
}
