package member

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// leaveCopies records which sessions a hub still has when this machine disconnects from it.
func leaveCopies(s *store.Store, m store.Membership, untold []client.TrajectoryRef) error {
	sent, err := s.Sent().All()
	if err != nil {
		return err
	}
	left := store.LeftHub{URL: m.URL, Copies: map[string]string{}}
	for _, ref := range untold {
		left.Copies[domain.Ref(ref).Key()] = ""
	}
	for key, record := range sent {
		left.Copies[key] = record.Project
	}
	if len(left.Copies) == 0 {
		return nil
	} else if err := s.LeftHubs().Put(m.Hub+"/"+m.Name, left); err != nil {
		return err
	}
	if err := markTold(s, untold); err != nil {
		return err
	}
	return s.Sent().Clear()
}

// resumeCopies undoes leaveCopies for a hub that is joined again, which is then told what was forgotten meanwhile.
func resumeCopies(s *store.Store, m store.Membership) error {
	left, was, err := s.LeftHubs().Get(m.Hub + "/" + m.Name)
	if err != nil || !was {
		return err
	}
	for key, project := range left.Copies {
		_, forgotten, err := s.Forgotten().Get(key)
		if forgotten {
			err = errors.Join(err, s.Forgotten().Put(key, store.Forgotten{Untold: true}))
		}
		if err = errors.Join(err, s.Sent().Put(key, store.Sent{Project: project})); err != nil {
			return err
		}
	}
	return s.LeftHubs().Delete(m.Hub + "/" + m.Name)
}

// WarnOfLeftCopies says which hubs that were left have any of the erased trajectories.
func (p *Pass) WarnOfLeftCopies(erased []client.TrajectoryRef) error {
	hubs, err := p.Store.LeftHubs().All()
	for _, id := range slices.Sorted(maps.Keys(hubs)) {
		kept := slices.DeleteFunc(slices.Clone(erased), func(ref client.TrajectoryRef) bool {
			_, has := hubs[id].Copies[domain.Ref(ref).Key()]
			return !has
		})
		if len(kept) > 0 {
			p.Skipped = append(p.Skipped, client.Problem{Reason: fmt.Sprintf(
				"the hub at %s, which this machine has left, still has %d of them; `knack connect` and `knack sync` erase them there, as can an admin", hubs[id].URL, len(kept))})
		}
	}
	return err
}

// OnlyOnHubs returns the trajectories that were sent, and then deleted here but not forgotten. Each has just its Ref and Project.
func (p *Pass) OnlyOnHubs() (gone []domain.Trajectory, _ error) {
	sent, err := p.Store.Sent().All()
	if err != nil {
		return nil, err
	}
	hubs, err := p.Store.LeftHubs().All()
	if err != nil {
		return nil, err
	}
	copies := map[string]string{}
	for _, hub := range hubs {
		maps.Copy(copies, hub.Copies)
	}
	for key, record := range sent {
		copies[key] = record.Project
	}
	for _, key := range slices.Sorted(maps.Keys(copies)) {
		var t domain.Trajectory
		t.Ref, t.Project = domain.RefOf(key), copies[key]
		_, stored, err := p.Store.Trajectory(t.Ref)
		if err != nil {
			return nil, err
		}
		if _, forgotten, err := p.Store.Forgotten().Get(key); err != nil {
			return nil, err
		} else if !stored && !forgotten {
			gone = append(gone, t)
		}
	}
	return gone, nil
}

// WarnOfIgnoredCopies says, by project, how much a hub has of what is no longer stored here.
func (p *Pass) WarnOfIgnoredCopies() error {
	gone, err := p.OnlyOnHubs()
	counts := map[string]int{}
	for _, t := range gone {
		counts[t.Project]++
	}
	for _, project := range slices.Sorted(maps.Keys(counts)) {
		p.Skipped = append(p.Skipped, client.Problem{Path: project, Reason: fmt.Sprintf(
			"the team's hub keeps the %d that it was sent; `knack forget --project %s` erases all of the project, there too", counts[project], project)})
	}
	return err
}
