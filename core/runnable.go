package core

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Runnables lists by name the live skills that can be run: those that pass verify, and wait for no approval.
func (h *Hub) Runnables(context.Context) ([]client.Runnable, error) {
	p, err := h.begin(true)
	if err != nil {
		return nil, err
	}
	list := []client.Runnable{}
	for _, name := range p.shelf.names() {
		if s, v, err := p.runnable(name); err == nil {
			list = append(list, client.Runnable{Name: name, Description: v.description(), Project: v.Project, Kind: s.Kind(), Parameters: s.Parameters})
		}
	}
	return list, nil
}

// runnable returns the version that agents are given. It is verified at each
// use, since plain git can commit anything to a skill.
func (p *pass) runnable(name string) (*runnable.Skill, version, error) {
	v := p.installedSide(name)
	file, ok := v.Files[runnable.File]
	_, pending := p.shelf.skills[name][domain.Review].Files[runnable.File]
	switch {
	case !ok && pending:
		return nil, v, invalid("%s waits for approval\nhint: read it with `knack skill diff %[1]s`, then `knack skill approve %[1]s`", name)
	case v.commit == "":
		return nil, v, p.shelf.skills[name].require(name, domain.Main)
	case !ok:
		return nil, v, invalid("%s is not runnable: it has no %s\nhint: draft a skill with `knack skill forge`, or add one to its installed folder; "+
			"`knack learn` takes it in once it has been left alone for watcher.edit_settle_seconds", name, runnable.File)
	}
	if findings := verify.Skill(name, v.Revision); findings.Refused() {
		return nil, v, invalid("%s does not pass verify: %s\nhint: mend it in its installed folder, or use `knack skill rollback %[1]s`", name, findings)
	}
	if risks := runRisks(v, p.lives[name]); len(risks) > 0 {
		return nil, v, invalid("%s waits for approval: %s\nhint: `knack skill approve %[1]s` lets it run", name, strings.Join(risks, "; "))
	}
	s, err := runnable.Parse(file)
	return s, v, err
}

// runFile returns a version's run.yaml as a lesson would carry it.
func (v version) runFile() domain.File {
	return domain.File{Path: runnable.File, Content: string(v.Files[runnable.File])}
}

// runRisks says why a version's run.yaml needs approval, unless it has had that, or is a lesson's and has it with the lesson.
func runRisks(v version, life domain.Life) (risks []string) {
	file := v.runFile()
	if file.Content == "" || slices.ContainsFunc(slices.Concat(v.Lessons, life.Approved), func(l domain.Lesson) bool { return l.File == file }) {
		return nil
	}
	for _, finding := range verify.Runnable(file.Content) {
		if finding.Verdict == verify.Review {
			risks = append(risks, runnable.File+": "+finding.Detail)
		}
	}
	return risks
}

// RenderSkill returns a runnable skill's prompt or plan. It runs nothing.
func (h *Hub) RenderSkill(_ context.Context, name string, req client.RenderRequest) (client.Rendering, error) {
	if _, err := h.skill(name); err != nil {
		return client.Rendering{}, err
	}
	p, err := h.begin(true)
	if err != nil {
		return client.Rendering{}, err
	}
	s, v, err := p.runnable(name)
	if err != nil {
		return client.Rendering{}, err
	}
	r, err := s.Render(name, req)
	if err != nil {
		return client.Rendering{}, invalid("%s: %v\nhint: it takes %s", name, err, s.Usage())
	}
	r.Text = adapter.Marker{Name: name, Side: string(v.branch), SHA: v.commit}.String() + "\n" + r.Text
	if req.Dir != "" && r.Kind == client.Workflow {
		r.Root, err = p.rootFor(name, v.Project, req.Dir)
	}
	return r, err
}

// rootFor returns the top of the project's checkout that dir is in. A skill of the person's own runs in dir.
func (p *pass) rootFor(name, project, dir string) (root string, err error) {
	if err := p.onThisMachine("run a skill"); err != nil {
		return "", err
	}
	if err := checkPath(dir); err != nil || project == "" {
		return dir, err
	}
	checkouts, err := p.knownCheckouts(dir)
	if err != nil {
		return "", err
	}
	for _, checkout := range checkouts[project] {
		if domain.Within(checkout, resolved(dir)) && len(checkout) > len(root) {
			root = checkout
		}
	}
	switch {
	case root != "":
		return root, nil
	case len(checkouts[project]) > 0:
		return "", invalid("%s is a skill of %s, and %s is in no checkout of that\nhint: run it in %s", name, project, dir, checkouts[project][0])
	}
	return "", invalid("%s is a skill of %s, which has no checkout on this machine\nhint: clone it, and run the skill there", name, project)
}

// AskSkill renders a template and puts it to the hub's model, if there is one, within the daily cap.
func (h *Hub) AskSkill(ctx context.Context, name string, req client.RenderRequest) (client.Answer, error) {
	r, err := h.RenderSkill(ctx, name, req)
	if err != nil {
		return client.Answer{}, err
	}
	if r.Kind != client.Template {
		return client.Answer{}, invalid("%s is a workflow, and has no prompt\nhint: `knack skill run %[1]s` runs it", name)
	}
	answer := client.Answer{Prompt: r.Prompt}
	if answer.Text, answer.Asked, err = h.model.Say(ctx, r.Prompt); errors.Is(err, model.ErrCap) {
		err = invalid("%v", err)
	}
	return answer, err
}
