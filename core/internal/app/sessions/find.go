package sessions

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/domain"
)

func (svc *Service) ProjectsCalled(name string) ([]domain.Project, error) {
	all, err := svc.store.Projects.All()
	if err != nil {
		return nil, err
	}
	at := svc.NewSites().Of(name)
	var found []domain.Project
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if p := all[id]; name == "" || name == p.Name || slices.ContainsFunc([]string{name, at.Remote, at.Main}, p.WasKnownAs) {
			found = append(found, p)
		}
	}
	if name != "" && len(found) == 0 {
		return nil, fault.NotFound("there is no project %q\nhint: `knack traj list` shows each trajectory's project", name)
	}
	return found, nil
}

func GroupByProject(trajectories []domain.Trajectory) map[string][]domain.Trajectory {
	groups := map[string][]domain.Trajectory{}
	for _, t := range trajectories {
		groups[t.Project] = append(groups[t.Project], t)
	}
	return groups
}

func (svc *Service) FindTrajectory(id string) (domain.Trajectory, error) {
	if t, stored, err := svc.store.Trajectory(domain.RefOf(id)); stored || err != nil {
		return t, err
	}
	all, err := svc.store.Catalogue()
	if err != nil {
		return domain.Trajectory{}, err
	}
	matching := func(match func(name, id string) bool) []domain.Trajectory {
		return slices.DeleteFunc(slices.Clone(all), func(t domain.Trajectory) bool { return !match(t.ID, id) && !match(t.Key(), id) })
	}
	found := matching(func(name, id string) bool { return name == id })
	if len(found) == 0 && id != "" {
		found = matching(strings.HasPrefix)
	}
	switch len(found) {
	case 0:
		return domain.Trajectory{}, fault.NotFound("there is no trajectory %q\nhint: `knack traj list` shows the trajectories", id)
	case 1:
		return found[0], nil
	}
	return domain.Trajectory{}, fault.Invalid("%d trajectories match %q\nhint: give more of it, as in %s/%s", len(found), id, found[0].Agent, found[0].ID)
}
