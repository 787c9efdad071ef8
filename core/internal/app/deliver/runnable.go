package deliver

import (
	"context"
	"errors"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Runnables lists by name the live skills that can be run: those that pass verify, and wait for no approval.
func (svc *Service) Runnables(context.Context) ([]client.Runnable, error) {
	p, err := svc.passes.Begin(true)
	if err != nil {
		return nil, err
	}
	list := []client.Runnable{}
	for _, name := range p.Shelf.Names() {
		if s, v, err := p.runnable(name); err == nil {
			list = append(list, client.Runnable{Name: name, Description: v.Description(), Project: v.Project, Kind: s.Kind(), Parameters: s.Parameters})
		}
	}
	return list, nil
}

// runnable returns the version that agents are given. It is verified at each
// use, since plain git can commit anything to a skill.
func (p *Pass) runnable(name string) (*runnable.Skill, skillset.Version, error) {
	v := p.InstalledSide(name)
	file, ok := v.Files[runnable.File]
	_, pending := p.Shelf.Skills[name][domain.Review].Files[runnable.File]
	switch {
	case !ok && pending:
		return nil, v, fault.Invalid("%s waits for approval\nhint: read it with `knack skill diff %[1]s`, then `knack skill approve %[1]s`", name)
	case v.Commit == "":
		return nil, v, p.Shelf.Skills[name].Require(name, domain.Main)
	case !ok:
		return nil, v, fault.Invalid("%s is not runnable: it has no %s\nhint: draft a skill with `knack skill forge`, or add one to its installed folder; "+
			"`knack learn` takes it in once it has been left alone for watcher.edit_settle_seconds", name, runnable.File)
	}
	if findings := verify.Revised(name, v.Revision, v.Revision); findings.Refused() {
		return nil, v, fault.Invalid("%s does not pass verify: %s\nhint: mend it in its installed folder, or use `knack skill rollback %[1]s`", name, findings)
	}
	if risks := skillset.RunRisks(v, p.Lives[name]); len(risks) > 0 {
		return nil, v, fault.Invalid("%s waits for approval: %s\nhint: `knack skill approve %[1]s` lets it run", name, strings.Join(risks, "; "))
	}
	s, err := runnable.Parse(file)
	return s, v, err
}

// RenderSkill returns a runnable skill's prompt or plan. It runs nothing.
func (svc *Service) RenderSkill(_ context.Context, name string, req client.RenderRequest) (client.Rendering, error) {
	if _, err := svc.skillset.Skill(name); err != nil {
		return client.Rendering{}, err
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return client.Rendering{}, err
	}
	s, v, err := p.runnable(name)
	if err != nil {
		return client.Rendering{}, err
	}
	r, err := s.Render(name, req)
	if err != nil {
		return client.Rendering{}, fault.Invalid("%s: %v\nhint: it takes %s", name, err, s.Usage())
	}
	r.Text = adapter.Marker{Name: name, Side: string(v.Branch), SHA: v.Commit}.String() + "\n" + r.Text
	if req.Dir != "" && r.Kind == client.Workflow {
		r.Root, err = p.rootFor(name, v.Project, req.Dir)
	}
	return r, err
}

// rootFor returns the top of the project's checkout that dir is in. A skill of the person's own runs in dir.
func (p *Pass) rootFor(name, project, dir string) (root string, err error) {
	if err := p.Home.OnThisMachine("run a skill"); err != nil {
		return "", err
	}
	if err := fault.CheckPath(dir); err != nil || project == "" {
		return dir, err
	}
	checkouts, err := p.knownCheckouts(dir)
	if err != nil {
		return "", err
	}
	for _, checkout := range checkouts[project] {
		if domain.Within(checkout, place.Resolved(dir)) && len(checkout) > len(root) {
			root = checkout
		}
	}
	switch {
	case root != "":
		return root, nil
	case len(checkouts[project]) > 0:
		return "", fault.Invalid("%s is a skill of %s, and %s is in no checkout of that\nhint: run it in %s", name, project, dir, checkouts[project][0])
	}
	return "", fault.Invalid("%s is a skill of %s, which has no checkout on this machine\nhint: clone it, and run the skill there", name, project)
}

// AskSkill renders a template and puts it to the home's model, if there is one, within the daily cap.
func (svc *Service) AskSkill(ctx context.Context, name string, req client.RenderRequest) (client.Answer, error) {
	r, err := svc.RenderSkill(ctx, name, req)
	if err != nil {
		return client.Answer{}, err
	}
	if r.Kind != client.Template {
		return client.Answer{}, fault.Invalid("%s is a workflow, and has no prompt\nhint: `knack skill run %[1]s` runs it", name)
	}
	answer := client.Answer{Prompt: r.Prompt}
	if answer.Text, answer.Asked, err = svc.model.Say(ctx, r.Prompt); errors.Is(err, model.ErrCap) {
		err = fault.Invalid("%v", err)
	}
	return answer, err
}
