package sessions

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Join records that two projects are one, which keeps the first's ID. The second may be a checkout with no sessions yet.
func (p *Pass) Join(ctx context.Context, pair client.ProjectPair) error {
	first, err := p.projectNamed(ctx, pair.First)
	if err != nil {
		return err
	}
	second, err := p.projectNamed(ctx, pair.Second)
	if at := p.svc.NewSites().Of(pair.Second); err != nil && at.Main != "" {
		second.ID = cmp.Or(at.Remote, filepath.ToSlash(at.Main))
	} else if err != nil {
		return err
	}
	if first.ID == second.ID {
		return fault.Invalid("%s and %s are one project already\nhint: `knack project list` shows the projects", pair.First, pair.Second)
	}
	groupings, _, err := p.Store.Groupings().Get("")
	if err != nil {
		return err
	}
	groupings = slices.DeleteFunc(groupings, func(g domain.Grouping) bool {
		return first.WasKnownAs(g.First) && second.WasKnownAs(g.Second) || first.WasKnownAs(g.Second) && second.WasKnownAs(g.First)
	})
	return p.putGroupings(append(groupings, domain.Grouping{First: first.ID, Second: second.ID}))
}

// Part records that two remotes or folders of one project are different projects.
func (p *Pass) Part(ctx context.Context, pair client.ProjectPair) error {
	subjects, err := p.subjects()
	if err != nil {
		return err
	}
	project, first, err := p.partNamed(ctx, pair.First, subjects)
	if err != nil {
		return err
	}
	other, second, err := p.partNamed(ctx, pair.Second, subjects)
	if err != nil {
		return err
	}
	if project.ID != other.ID {
		return fault.Invalid("%s and %s are different projects already\nhint: `knack project list` shows the projects", pair.First, pair.Second)
	}
	groupings, _, err := p.Store.Groupings().Get("")
	if err != nil {
		return err
	}
	groupings = append(groupings, domain.Grouping{First: first, Second: second, Apart: true})
	_, after := identity.Resolve(subjects, groupings...)
	if slices.ContainsFunc(after, func(p domain.Project) bool { return p.WasKnownAs(first) && p.WasKnownAs(second) }) {
		return fault.Invalid("%s and %s have the same remote or are the same checkout, so they cannot be parted\n"+
			"hint: name two of the remotes or folders that `knack project list --json` shows for %s", pair.First, pair.Second, project.ID)
	}
	return p.putGroupings(groupings)
}

func (p *Pass) putGroupings(groupings []domain.Grouping) error {
	if err := p.Store.Regrouping().Put("", true); err != nil {
		return err
	}
	return p.Store.Groupings().Put("", groupings)
}

// projectNamed returns the stored project that has a name, an ID, a remote's URL or a folder.
func (p *Pass) projectNamed(ctx context.Context, name string) (domain.Project, error) {
	found, err := p.svc.FindProject(ctx, cmp.Or(identity.Remote(name), name))
	if err != nil {
		return domain.Project{}, err
	}
	// A folder that is gone, or is on another machine, is found by its path alone.
	project, err := p.ProjectKnownAs(cmp.Or(found.ID, name))
	if err == nil && project.Name == "" {
		err = fault.NotFound("no session has run in %s\nhint: `knack project list` shows the projects", name)
	}
	return project, err
}

// partNamed returns the project that a name stands for, and the remote or folder by which the named part of it is grouped.
func (p *Pass) partNamed(ctx context.Context, name string, subjects []identity.Subject) (_ domain.Project, part string, _ error) {
	project, err := p.projectNamed(ctx, name)
	if err != nil {
		return project, "", err
	}
	at := p.svc.NewSites().Of(name)
	part = cmp.Or(at.Remote, filepath.ToSlash(at.Main), identity.Remote(name), name)
	if !project.WasKnownAs(part) {
		return project, project.ID, nil
	}
	// The sessions of a folder that is not on this machine may name its remote.
	for _, s := range slices.Backward(subjects) {
		if remote := cmp.Or(identity.Remote(s.Remote), s.CheckoutRemote); remote != "" && domain.SameFolder(cmp.Or(s.Checkout, s.Cwd), part) {
			return project, remote, nil
		}
	}
	return project, part, nil
}

// carryRejections repeats a rejection in the project that a session which it cites is moving to, so that the lesson does not return there.
func (p *Pass) carryRejections(subjects []identity.Subject, standings []domain.Standing, projects []domain.Project) error {
	moving := map[domain.Ref]string{}
	for i, s := range subjects {
		if to := standings[i].Project; s.Project != "" && to != "" && to != s.Project {
			moving[s.Ref] = to
		}
	}
	if len(moving) == 0 {
		return nil
	}
	rejections, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return err
	}
	for _, r := range rejections {
		for _, e := range r.Lesson.Evidence {
			to := moving[domain.Ref{Agent: e.Agent, ID: e.Trajectory}]
			i := slices.IndexFunc(projects, func(project domain.Project) bool { return project.ID == to })
			if i < 0 || r.Project == "" || rejections.Cover(projects[i], r.Lesson) {
				continue
			}
			repeat := store.Rejection{Lesson: r.Lesson, Project: to, Time: r.Time, Spared: r.Spared}
			if err := p.Store.Rejected.Put(skillset.LessonID(to, r.Lesson), repeat); err != nil {
				return err
			}
		}
	}
	return nil
}
