package core

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/sdk/client"
)

// Install makes agents' folders agree with the live skills, and ends a pause.
func (h *Hub) Install(ctx context.Context, req client.InstallRequest) (client.Installation, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(req.DryRun)
	if err != nil {
		return client.Installation{}, err
	}
	return p.resumeInstalling(ctx, req.Dir)
}

// installLearnt is the last stage of a pass over the logs.
func (p *pass) installLearnt(ctx context.Context, req client.LearnRequest) (client.Installation, error) {
	switch {
	case req.NoInstall:
		return p.installNothing(), nil
	case req.Resume:
		return p.resumeInstalling(ctx, req.Dir)
	}
	held := req.DryRun || (req.PreviewFirst && !p.hasInstalled())
	return p.installUnlessPaused(ctx, req.Dir, !held)
}

func (p *pass) resumeInstalling(ctx context.Context, dir string) (client.Installation, error) {
	if !p.dryRun {
		if err := p.installer.Resume(); err != nil {
			return client.Installation{}, err
		}
	}
	return p.install(ctx, dir, !p.dryRun)
}

func (p *pass) installUnlessPaused(ctx context.Context, dir string, apply bool) (client.Installation, error) {
	if p.installer.Paused() {
		return p.installNothing(), nil
	}
	return p.install(ctx, dir, apply)
}

func (p *pass) installNothing() client.Installation {
	return client.Installation{Writes: []client.Write{}, Problems: orEmpty(p.shelf.problems()), Paused: p.installer.Paused()}
}

func (p *pass) install(ctx context.Context, dir string, apply bool) (client.Installation, error) {
	if p.isTenant() {
		return p.installNothing(), nil
	}
	plan, err := p.planInstall(ctx, dir)
	if err != nil {
		return client.Installation{}, err
	}
	installation, err := p.carryOut(plan, apply)
	if err == nil && len(p.installer.Placements()) > 0 && !p.hasInstalled() {
		err = p.store.Began.Put(beganInstalling, true)
	}
	installation.Problems = append(installation.Problems, p.shelf.problems()...)
	return installation, err
}

const beganInstalling = "install"

// hasInstalled reports whether the first writes to agents' folders have been made, even if no skill is live now.
func (p *pass) hasInstalled() bool {
	began, _, _ := p.store.Began.Get(beganInstalling) // in doubt, the person is asked
	return began
}

func (p *pass) planInstall(ctx context.Context, dir string) (install.Plan, error) {
	if p.isTenant() {
		return install.Plan{}, nil
	}
	checkouts, err := p.knownCheckouts(dir)
	if err != nil {
		return install.Plan{}, err
	}
	var skills []install.Skill
	for _, name := range p.shelf.names() {
		if v := p.installedSide(name); v.commit != "" {
			skills = append(skills, install.Skill{
				Name: name, Commit: v.commit, Side: v.branch, Files: v.Files,
				Checkouts: checkouts[v.Project], Personal: v.Project == "",
			})
		}
	}
	for name := range p.shelf.damaged {
		skills = append(skills, install.Skill{Name: name, Frozen: true})
	}
	adapters, _, err := p.workingAdapters()
	if err != nil {
		return install.Plan{}, err
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return install.Plan{}, err
	}
	var agents []install.Agent
	for _, a := range adapters {
		if len(a.Manifest.Targets) > 0 && p.present(a.Manifest, trajectories) {
			agents = append(agents, install.Agent{Manifest: a.Manifest, Emit: a.Emit})
		}
	}
	return p.installer.Plan(ctx, agents, skills)
}

// knownCheckouts returns the roots of each project: where its trajectories ran,
// what is registered, where the person is, and where skills were installed before.
func (p *pass) knownCheckouts(dir string) (map[string][]string, error) {
	projects, err := p.projects()
	if err != nil {
		return nil, err
	}
	registry, err := p.store.Registry.All()
	if err != nil {
		return nil, err
	}
	others := append(slices.Collect(maps.Keys(registry)), dir)
	return p.newSites().checkouts(projects, append(others, p.installer.Checkouts()...)), nil
}

// projects returns the store's projects, with those that only a skill or a share tells of.
func (p *pass) projects() (map[string]domain.Project, error) {
	projects, err := p.store.Projects.All()
	if err != nil {
		return nil, err
	}
	for _, s := range p.shelf.skills {
		id := s[domain.Main].Project
		if _, stored := projects[id]; stored || id == "" {
			continue
		}
		// A checkout belongs to one project, and a skill that names its remote says which.
		for other, project := range projects {
			project.Remotes = slices.DeleteFunc(project.Remotes, func(remote string) bool { return remote == id })
			projects[other] = project
		}
		projects[id] = domain.Project{ID: id, Name: path.Base(id), Remotes: []string{id}}
	}
	m, err := p.store.Membership()
	for id, dir := range m.Shared {
		if project, known := projects[id]; known {
			project.Folders = append(project.Folders, dir)
			projects[id] = project
		}
	}
	return projects, err
}

// carryOut applies a plan if asked to, and describes it.
func (h *Hub) carryOut(plan install.Plan, apply bool) (_ client.Installation, err error) {
	if apply {
		if plan, err = h.installer.Apply(plan); err != nil {
			return client.Installation{}, err
		}
	}
	result := client.Installation{Applied: apply, Writes: []client.Write{}, Problems: []client.Problem{}, Edited: map[string][]string{}}
	changes := map[string]int{}
	for _, c := range plan.Changes {
		changes[c.Skill]++
	}
	for _, c := range plan.Changes {
		// A write in knack's own folder is news only when it alone brings a skill back.
		if !domain.Within(h.dir, c.Path) || (c.Action == install.Write && changes[c.Skill] == 1) {
			result.Writes = append(result.Writes, client.Write{Action: client.Action(c.Action), Path: c.Path, Skill: c.Skill, Agents: c.Agents})
		}
	}
	for _, problem := range plan.Problems {
		result.Problems = append(result.Problems, client.Problem{Path: problem.Path, Reason: problem.Reason})
		if problem.Fault && problem.Path != "" && !slices.Contains(result.Unfinished, problem.Path) {
			result.Unfinished = append(result.Unfinished, problem.Path)
		}
		if skill := problem.Edited; skill != "" {
			result.Edited[skill] = append(result.Edited[skill], problem.Path)
		}
	}
	return result, nil
}
