package proposals

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/procedure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/route"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/client"
)

// ForgeSkill drafts a runnable skill from one successful run. It waits for approval, and mining leaves it alone.
func (svc *Service) ForgeSkill(ctx context.Context, req client.ForgeRequest) (forged client.Forged, err error) {
	forged.Outcome, err = svc.passes.Decide(ctx, false, func(p *Pass) error {
		t, err := svc.sessions.FindTrajectory(req.Trajectory)
		if err != nil {
			return err
		}
		project, f, err := p.forge(ctx, t)
		if err != nil {
			return err
		}
		for _, name := range p.Shelf.NamesIn(project.ID) {
			if v := p.Shelf.Skills[name].Latest(); req.Name == "" && v.IsOffered() && v.RunFile().Content == f.File {
				return fault.Invalid("%s has these steps already\nhint: `knack skill show %[1]s` prints it, and --name drafts another", name)
			}
		}
		name := cmp.Or(req.Name, route.Skills([]domain.Topic{{Name: f.Name}}, nil, p.Shelf.Taken)[0])
		doc, err := skillmd.Render(f.Doc(name, project.Name))
		if err != nil {
			return err
		}
		files := map[string][]byte{domain.SkillFile: doc, runnable.File: []byte(f.File)}
		if err := p.lifecycle.CreateOwn(name, project.ID, files, slices.Concat([]string{"it was drafted from one run, " + t.Key()}, f.Notes)...); err != nil {
			return err
		}
		forged.Name, forged.File, forged.Notes = name, f.File, lists.OrEmpty(append(f.Notes, skillset.RunRisks(p.Shelf.Skills[name][domain.Review], domain.Life{})...))
		return nil
	})
	return forged, err
}

func (p *Pass) forge(ctx context.Context, t domain.Trajectory) (project domain.Project, f procedure.Forged, err error) {
	peers := []domain.Trajectory{t}
	if t.Project != "" {
		if project, _, err = p.Store.Projects.Get(t.Project); err != nil {
			return project, f, err
		}
		all, err := p.Store.Trajectories()
		if err != nil {
			return project, f, err
		}
		peers = sessions.GroupByProject(all)[t.Project]
	}
	runs, err := p.sessions.LoadRuns(ctx, peers)
	if err != nil {
		return project, f, err
	}
	if f, err = procedure.Forge(distill.Observe(project.Name, runs, time.Now()).Project(), t.Ref); err != nil {
		err = fault.Invalid("no skill was drafted from %s: %v\nhint: `knack traj show %[1]s` shows the run", t.ID, err)
	}
	return project, f, err
}
