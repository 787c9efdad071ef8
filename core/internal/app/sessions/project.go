package sessions

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// FindProject returns the project that has the given ID or name, or that a folder lies in. A folder
// that no agent has worked in gets the ID that it would have, and one as wide as the home folder gets none.
func (svc *Service) FindProject(_ context.Context, project string) (client.Project, error) {
	if filepath.IsAbs(project) && !svc.home.IsTenant() {
		return svc.projectOf(project)
	}
	if project == "" {
		return client.Project{}, fault.Invalid("no project is named\nhint: give its ID, its name or a folder of it")
	}
	found, err := svc.ProjectsCalled(project)
	if err != nil {
		return client.Project{}, err
	}
	if len(found) > 1 {
		return client.Project{}, fault.Invalid("%d projects are called %q\nhint: give an ID, such as %s", len(found), project, found[0].ID)
	}
	return client.Project{ID: found[0].ID}, nil
}

func (svc *Service) projectOf(dir string) (client.Project, error) {
	all, err := svc.store.Projects.All()
	if err != nil {
		return client.Project{}, err
	}
	places := slices.DeleteFunc(PlacesOf(dir, svc.home.Env.Home), func(place string) bool { return place == "" })
	if len(places) == 0 {
		return client.Project{}, nil
	}
	ids := slices.Sorted(maps.Keys(all))
	for _, place := range places {
		if _, ok := all[place]; ok {
			return client.Project{ID: place}, nil
		}
		if i := slices.IndexFunc(ids, func(id string) bool { return answersTo(all[id], place) }); i >= 0 {
			return client.Project{ID: ids[i]}, nil
		}
	}
	return client.Project{ID: places[0]}, nil
}

// ProjectsCalled returns the projects that have the given name, ID or folder. An empty name gives all of them.
func (svc *Service) ProjectsCalled(name string) ([]domain.Project, error) {
	all, err := svc.store.Projects.All()
	if err != nil {
		return nil, err
	}
	if p, ok := all[name]; ok {
		return []domain.Project{p}, nil
	}
	at := svc.NewSites().Of(name)
	var found []domain.Project
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if p := all[id]; name == "" || name == p.Name || answersTo(p, name) || answersTo(p, at.Remote) || answersTo(p, at.Main) {
			found = append(found, p)
		}
	}
	if name != "" && len(found) == 0 {
		return nil, fault.NotFound("there is no project %q\nhint: `knack project list` shows the projects", name)
	}
	return found, nil
}

// answersTo reports whether a folder, or a remote in any spelling, is or was a project's.
func answersTo(p domain.Project, id string) bool {
	return p.WasKnownAs(id) || slices.ContainsFunc(p.Remotes, func(remote string) bool { return identity.RemoteKey(remote) == identity.RemoteKey(id) })
}

// Projects lists the projects by ID.
func (svc *Service) Projects(context.Context) ([]client.ProjectSummary, error) {
	all, err := svc.store.Projects.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := svc.store.Catalogue()
	if err != nil {
		return nil, err
	}
	sessions, checkouts := GroupByProject(trajectories), svc.NewSites().Checkouts(all, svc.installer.Checkouts())
	list := []client.ProjectSummary{}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		p := all[id]
		list = append(list, client.ProjectSummary{
			ID: id, Name: p.Name, Sessions: len(sessions[id]), Checkouts: lists.OrEmpty(checkouts[id]),
			Remotes: lists.OrEmpty(p.Remotes), Folders: lists.OrEmpty(p.Folders),
		})
	}
	return list, nil
}

// GroupByProject groups sessions by the ID of their project.
func GroupByProject(trajectories []domain.Trajectory) map[string][]domain.Trajectory {
	groups := map[string][]domain.Trajectory{}
	for _, t := range trajectories {
		groups[t.Project] = append(groups[t.Project], t)
	}
	return groups
}
