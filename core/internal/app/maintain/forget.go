package maintain

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/member"
	"github.com/knack/knack/core/internal/app/scrub"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Forget erases trajectories from the store, the index and the team's hub. It removes the lessons that only they supported from
// the skills and their histories, and keeps them from being read again.
func (svc *Service) Forget(ctx context.Context, req client.ForgetRequest) (result client.Forgotten, failure error) {
	if named := slices.DeleteFunc([]string{req.Trajectory, req.Project, req.Person}, func(s string) bool { return s == "" }); len(named) != 1 {
		return result, fault.Invalid("name one session, project or person to forget")
	}
	if !req.DryRun {
		defer func() { failure = errors.Join(failure, svc.forgetCopies(ctx)) }()
	}
	defer svc.member.PauseSync()()
	var err error
	result.Outcome, err = svc.passes.Decide(ctx, req.DryRun, func(p *Pass) error {
		resume, err := svc.store.PauseUploads()
		if err != nil {
			return err
		}
		defer resume()
		if err := p.teamhub.TakeUploads(); err != nil {
			return err
		}
		if err := p.sessions.Identify(ctx); err != nil {
			return err
		}
		all, err := p.Store.Trajectories()
		if err != nil {
			return err
		}
		gone, err := p.member.OnlyOnHubs()
		if err != nil {
			return err
		}
		var selected func(domain.Trajectory) bool
		switch {
		case req.Trajectory != "":
			selected, err = p.withDescendants(req.Trajectory, all, gone)
		case req.Project != "":
			selected, result.Ignored, err = p.forgetProject(ctx, req.Project, gone)
		default:
			if selected, err = p.forgetPerson(req.Person, all); err == nil {
				result.Rules, err = p.forgottenRules()
			}
		}
		if err != nil {
			return err
		}
		result.Trajectories, err = p.erase(slices.DeleteFunc(append(all, gone...), func(t domain.Trajectory) bool { return !selected(t) }))
		if err != nil {
			return err
		}
		return p.member.WarnOfLeftCopies(result.Trajectories)
	})
	if err != nil || req.DryRun {
		return result, err
	}
	var untold error
	if result.Retracted, untold = svc.member.RetractNow(ctx); untold != nil {
		result.Skipped = append(result.Skipped, client.Problem{Reason: "the team's hub still has its copy, until the next successful sync: " + untold.Error()})
	} else if result.Retracted > 0 {
		err = svc.member.TakeErasures(ctx, &result.Outcome)
		return result, err
	}
	return result, nil
}

// withDescendants selects a trajectory and all its descendants, since a fork holds a copy of its origin.
func (p *Pass) withDescendants(id string, all, gone []domain.Trajectory) (func(domain.Trajectory) bool, error) {
	if i := slices.IndexFunc(gone, func(t domain.Trajectory) bool { return t.ID == id || t.Key() == id }); i >= 0 {
		return nil, fault.Invalid("only the team's hub has %s, since it is ignored here, and so its forks are not known\nhint: `knack forget --project %s` erases it with the rest, and an admin can forget it alone", id, gone[i].Project)
	}
	first, err := p.svc.sessions.FindTrajectory(id)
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

// forgetProject selects a project's trajectories, but none that only a guess put there.
// It also ignores the project, unless it is a folder that holds other projects.
func (p *Pass) forgetProject(ctx context.Context, name string, gone []domain.Trajectory) (selected func(domain.Trajectory) bool, ignored string, _ error) {
	all, err := p.Store.Projects.All()
	if err != nil {
		return nil, "", err
	}
	found, err := p.svc.sessions.FindProject(ctx, name)
	project, known := all[found.ID]
	if !known && len(gone) > 0 { // it may be ignored already
		remote := p.svc.sessions.NewSites().Of(name).Remote
		selected = func(t domain.Trajectory) bool { return t.Project == name || (remote != "" && t.Project == remote) }
		if slices.ContainsFunc(gone, selected) {
			return selected, "", nil
		}
	}
	if err != nil {
		return nil, "", err
	} else if !known {
		return nil, "", fault.NotFound("nothing is stored of %s\nhint: `knack traj list` shows the projects, and `knack ignore DIR` keeps one out", name)
	}
	sure, err := p.sessions.SureProjects()
	if err != nil {
		return nil, "", err
	}
	whole := project.ID
	if part, ok := sure.Named(cmp.Or(p.svc.sessions.NewSites().Of(name).Main, name)); ok && project.WasKnownAs(part.ID) {
		project = part
	} else if part, ok := sure.Named(whole); ok {
		project = part
	}
	if err := p.sessions.WarnOfGuessed(sure, project.ID); err != nil {
		return nil, "", err
	}
	selected = func(t domain.Trajectory) bool { return sure.Of(t) == project.ID }
	holdsOthers := slices.ContainsFunc(slices.Collect(maps.Values(all)), func(other domain.Project) bool {
		return other.ID != whole && slices.ContainsFunc(other.Folders, func(dir string) bool { return domain.Within(project.ID, dir) })
	})
	if holdsOthers || (filepath.IsAbs(project.ID) && p.svc.sessions.NewSites().TooWide(project.ID)) {
		return selected, "", nil
	}
	return selected, project.ID, p.Store.Ignored.Put(project.ID, store.Ignored{Path: project.ID, Remotes: project.Remotes})
}

func (p *Pass) forgetPerson(name string, all []domain.Trajectory) (func(domain.Trajectory) bool, error) {
	selected := func(t domain.Trajectory) bool { return t.Member == name }
	if _, known, err := p.Store.Members().Get(name); err != nil {
		return nil, err
	} else if !known && !slices.ContainsFunc(all, selected) {
		return nil, fault.NotFound("%q is no member of this hub\nhint: run this on the hub, where `knack team members` lists them", name)
	}
	if err := p.Store.ForgottenPeople().Put(name, time.Now().UTC()); err != nil {
		return nil, err
	}
	if err := scrub.DropEdits(p.Store, func(e store.MemberEdit) bool { return e.Member == name }); err != nil {
		return nil, err
	}
	return selected, p.Store.Members().Delete(name)
}

// forgottenRules returns the live and waiting rules that the rest of the pass erases.
func (p *Pass) forgottenRules() (texts []string, _ error) {
	for _, held := range p.Shelf.Lessons() {
		if !held.IsRemembered() {
			continue
		}
		if gone, _, err := scrub.ForgottenRules(p.State, held.Project); err != nil {
			return nil, err
		} else if line := held.Line(); slices.Contains(gone, held.ID) && !slices.Contains(texts, line) {
			texts = append(texts, line)
		}
	}
	return texts, nil
}

// noteForgottenEvents keeps hashes of a trajectory's own events, so that no other log brings them back.
func (p *Pass) noteForgottenEvents(t domain.Trajectory) error {
	events, err := p.Store.Events(t.Ref)
	if errors.Is(err, store.ErrDamagedEvents) {
		return nil // damage must not stop the forgetting
	} else if err != nil || len(events) <= t.Copied {
		return err
	}
	return p.Store.ForgottenEvents().Put(t.Key(), erasure.Fingerprints(t.Header, events[t.Copied:]))
}

// erase marks trajectories as forgotten. The rest of the pass deletes them.
func (p *Pass) erase(trajectories []domain.Trajectory) ([]client.TrajectoryRef, error) {
	m, err := p.Store.Membership()
	if err != nil {
		return nil, err
	}
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	if err := p.Store.WantPurge(); err != nil {
		return nil, err
	}
	refs := []client.TrajectoryRef{}
	for _, t := range trajectories {
		if err := errors.Join(p.noteForgottenEvents(t), p.sessions.ForgetNotesOf(t)); err != nil {
			return nil, err
		}
		// A sync that was killed may have sent one without noting it.
		_, sent, err := p.Store.Sent().Get(t.Key())
		if err != nil {
			return nil, err
		}
		untold := sent || (m.Role != string(client.Reader) && member.SharedAs(m, t, projects[t.Project]) != "")
		if err := p.Store.Forgotten().Put(t.Key(), store.Forgotten{Untold: untold, Member: t.Member}); err != nil {
			return nil, err
		}
		refs = append(refs, client.TrajectoryRef(t.Ref))
	}
	return refs, nil
}

// Retract forgets those of the given trajectories that the caller uploaded, and returns them.
func (svc *Service) Retract(ctx context.Context, caller client.Token, req client.Retraction) (erased client.Retraction, err error) {
	defer func() { err = errors.Join(err, svc.forgetCopies(ctx)) }()
	_, err = svc.passes.Decide(ctx, false, func(p *Pass) error {
		if err := p.teamhub.TakeUploads(); err != nil {
			return err
		}
		var own []domain.Trajectory
		for _, ref := range req.Trajectories {
			if t, _, err := p.Store.Trajectory(domain.Ref(ref)); err != nil {
				return err
			} else if t.Member != "" && t.Member == caller.Name {
				own = append(own, t)
			}
		}
		if erased.Trajectories = []client.TrajectoryRef{}; len(own) > 0 {
			erased.Trajectories, err = p.erase(own)
		}
		return err
	})
	return erased, err
}
