package sessions

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
)

// FindTrajectory returns the one session whose ID, or AGENT/ID, is or starts with id.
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
		return domain.Trajectory{}, fault.NotFound("there is no session %q\nhint: `knack traj list` shows the sessions", id)
	case 1:
		return found[0], nil
	}
	return domain.Trajectory{}, fault.Invalid("%d sessions match %q\nhint: give more of it, as in %s/%s", len(found), id, found[0].Agent, found[0].ID)
}
