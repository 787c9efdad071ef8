package deliver

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// Install makes agents' folders agree with the live skills, and ends a pause.
func (svc *Service) Install(ctx context.Context, req client.InstallRequest) (client.Installation, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Installation{}, err
	}
	defer unlock()
	p, err := svc.passes.Begin(req.DryRun)
	if err != nil {
		return client.Installation{}, err
	}
	return p.resumeInstalling(ctx, req.Dir)
}

// InstallLearnt is the last stage of a pass over the logs.
func (p *Pass) InstallLearnt(ctx context.Context, req client.LearnRequest) (client.Installation, error) {
	switch {
	case req.NoInstall:
		return p.InstallNothing(), nil
	case req.Resume:
		return p.resumeInstalling(ctx, req.Dir)
	}
	held := req.DryRun || (req.PreviewFirst && !p.HasInstalled())
	return p.InstallUnlessPaused(ctx, req.Dir, !held)
}

func (p *Pass) resumeInstalling(ctx context.Context, dir string) (client.Installation, error) {
	if !p.DryRun {
		if err := p.svc.installer.Resume(); err != nil {
			return client.Installation{}, err
		}
	}
	return p.install(ctx, dir, !p.DryRun)
}

// InstallUnlessPaused plans an install, and carries it out if apply is set. After `uninstall` it does nothing.
func (p *Pass) InstallUnlessPaused(ctx context.Context, dir string, apply bool) (client.Installation, error) {
	if p.svc.installer.Paused() {
		return p.InstallNothing(), nil
	}
	return p.install(ctx, dir, apply)
}

// InstallNothing returns the result of a pass that installs nothing.
func (p *Pass) InstallNothing() client.Installation {
	return client.Installation{Writes: []client.Write{}, Problems: lists.OrEmpty(p.Shelf.Problems()), Paused: p.svc.installer.Paused(), Never: !p.Home.Installs()}
}

func (p *Pass) install(ctx context.Context, dir string, apply bool) (client.Installation, error) {
	if !p.Home.Installs() {
		return p.InstallNothing(), nil
	}
	if apply {
		if err := adapterset.RememberProfile(p.Home.Env, p.Home.Dir); err != nil {
			return client.Installation{}, err
		}
	}
	plan, err := p.PlanInstall(ctx, dir)
	if err != nil {
		return client.Installation{}, err
	}
	installation, err := p.svc.carryOut(plan, apply)
	if err == nil && len(p.svc.installer.Placements()) > 0 && !p.HasInstalled() {
		err = p.Store.Began.Put(BeganInstalling, true)
	}
	installation.Problems = append(installation.Problems, p.Shelf.Problems()...)
	return installation, err
}

// BeganInstalling is the key in the store's Began table that marks the first install.
const BeganInstalling = "install"

// HasInstalled reports whether the first writes to agents' folders have been made, even if no skill is live now.
func (p *Pass) HasInstalled() bool {
	began, _, _ := p.Store.Began.Get(BeganInstalling) // in doubt, the person is asked
	return began
}

// PlanInstall returns the changes that would make agents' folders agree with the live skills. Dir is where the person is.
func (p *Pass) PlanInstall(ctx context.Context, dir string) (install.Plan, error) {
	if !p.Home.Installs() {
		return install.Plan{}, nil
	}
	checkouts, err := p.knownCheckouts(dir)
	if err != nil {
		return install.Plan{}, err
	}
	var skills []install.Skill
	for _, name := range p.Shelf.Names() {
		if v := p.InstalledSide(name); v.Commit != "" {
			skills = append(skills, asAdopted(install.Skill{
				Name: name, Commit: v.Commit, Side: v.Branch, Files: v.Files, Executable: v.Executable,
				Checkouts: checkouts[v.Project], Personal: v.Project == "",
			}, v))
		}
	}
	for name := range p.Shelf.Damaged {
		skills = append(skills, install.Skill{Name: name, Frozen: true})
	}
	adapters, _, err := p.svc.adapterset.WorkingAdapters()
	if err != nil {
		return install.Plan{}, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return install.Plan{}, err
	}
	var agents []install.Agent
	for _, a := range adapters {
		if len(a.Manifest.Targets) > 0 && p.svc.adapterset.Present(a.Manifest, trajectories) {
			agents = append(agents, install.Agent{Manifest: a.Manifest, Emit: a.Emit})
		}
	}
	return p.svc.installer.Plan(ctx, agents, skills, slices.Concat(slices.Collect(maps.Values(checkouts))...)...)
}

// knownCheckouts returns the roots of each project: where its trajectories ran,
// what is registered, where the person is, and where skills were installed before.
func (p *Pass) knownCheckouts(dir string) (map[string][]string, error) {
	projects, err := p.projects()
	if err != nil {
		return nil, err
	}
	registry, err := p.Store.Registry.All()
	if err != nil {
		return nil, err
	}
	others := append(slices.Collect(maps.Keys(registry)), dir)
	checkouts := p.svc.sessions.NewSites().Checkouts(projects, append(others, p.svc.installer.Checkouts()...))
	for _, s := range p.Shelf.Skills {
		id := s[domain.Main].Project
		checkouts[id] = checkouts[currentID(projects, id)]
	}
	return checkouts, nil
}

// currentID returns the ID of the project that a skill's project ID stands for. A skill that was imported, or came from a hub,
// keeps its ID when the project is renamed, moved or joined to another.
func currentID(projects map[string]domain.Project, id string) string {
	if _, ok := projects[id]; ok || id == "" {
		return id
	}
	for _, other := range slices.Sorted(maps.Keys(projects)) {
		if slices.Contains(projects[other].Aliases, id) || (filepath.IsAbs(id) && projects[other].WasKnownAs(id)) || identity.RemoteKey(other) == identity.RemoteKey(id) {
			return other
		}
	}
	return id
}

// projects returns the store's projects, with those that only a skill or a share tells of.
func (p *Pass) projects() (map[string]domain.Project, error) {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	for _, s := range p.Shelf.Skills {
		id := currentID(projects, s[domain.Main].Project)
		if _, stored := projects[id]; stored || id == "" {
			continue
		}
		if filepath.IsAbs(id) && s[domain.Main].Topic == domain.RulesTopic { // a folder with no remote, and no session yet
			projects[id] = domain.Project{ID: id, Name: filepath.Base(id), Folders: []string{id}}
			continue
		}
		// A checkout belongs to one project, and a skill that names its remote says which.
		for other, project := range projects {
			project.Remotes = slices.DeleteFunc(project.Remotes, func(remote string) bool { return remote == id })
			projects[other] = project
		}
		projects[id] = domain.Project{ID: id, Name: path.Base(id), Remotes: []string{id}}
	}
	m, err := p.Store.Membership()
	for id, dir := range m.Shared {
		id = currentID(projects, id)
		if project, known := projects[id]; known {
			project.Folders = append(project.Folders, dir)
			projects[id] = project
		}
	}
	return projects, err
}

// carryOut applies a plan if asked to, and describes it.
func (svc *Service) carryOut(plan install.Plan, apply bool) (_ client.Installation, err error) {
	if apply {
		if plan, err = svc.installer.Apply(plan); err != nil {
			return client.Installation{}, err
		}
	}
	result := client.Installation{Applied: apply, Writes: []client.Write{}, Problems: []client.Problem{}, Edited: map[string][]string{}}
	result.Committed = svc.installer.Committed()
	changes := map[string]int{}
	for _, c := range plan.Changes {
		changes[c.Skill]++
	}
	for _, c := range plan.Changes {
		// A write in knack's own folder is news only when it alone brings a skill back.
		if !domain.Within(svc.home.Dir, c.Path) || (c.Action == install.Write && changes[c.Skill] == 1) {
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
