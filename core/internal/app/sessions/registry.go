package sessions

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Registry lists the folders that every pass searches for logs.
func (svc *Service) Registry(context.Context) ([]client.Registered, error) {
	all, err := svc.store.Registry.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := svc.store.Trajectories()
	list := []client.Registered{}
	for _, r := range slices.SortedFunc(maps.Values(all), func(a, b store.Registered) int { return cmp.Compare(a.ID, b.ID) }) {
		list = append(list, describeRegistered(r, trajectories))
	}
	return list, err
}

func describeRegistered(r store.Registered, trajectories []domain.Trajectory) client.Registered {
	described := client.Registered{ID: r.ID, Path: r.Path, Label: r.Label}
	agents := map[string]bool{}
	for _, t := range trajectories {
		if !domain.Within(r.Path, t.Source) {
			continue
		}
		agents[t.Agent] = true
		if described.Trajectories++; t.Root != "" {
			described.Indexed++
		}
	}
	described.Agents = lists.OrEmpty(slices.Sorted(maps.Keys(agents)))
	return described
}

// Register adds a folder to the registry, or sets its label.
func (svc *Service) Register(ctx context.Context, req client.FolderRequest) (client.Registered, error) {
	if err := fault.CheckPath(req.Path); err != nil {
		return client.Registered{}, err
	}
	if info, err := os.Stat(req.Path); err != nil || !info.IsDir() {
		return client.Registered{}, fault.Invalid("%s is not a folder\nhint: register the folder that holds it, or read it once with `knack learn FILE`", req.Path)
	}
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Registered{}, err
	}
	defer unlock()
	all, err := svc.store.Registry.All()
	if err != nil {
		return client.Registered{}, err
	}
	path := place.Resolved(req.Path)
	r, known := all[path]
	if !known {
		r = store.Registered{ID: 1, Path: path}
		for _, other := range all {
			r.ID = max(r.ID, other.ID+1)
		}
	}
	r.Label = cmp.Or(req.Label, r.Label)
	svc.home.Cues.WantPass()
	if err := svc.store.Registry.Put(path, r); err != nil {
		return client.Registered{}, err
	}
	trajectories, err := svc.store.Trajectories()
	return describeRegistered(r, trajectories), err
}

// Unregister takes a folder off the registry. What was read from it stays.
func (svc *Service) Unregister(ctx context.Context, path string) (client.Registered, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Registered{}, err
	}
	defer unlock()
	r, known, err := svc.store.Registry.Get(place.Resolved(path))
	if err != nil {
		return client.Registered{}, err
	} else if !known {
		return client.Registered{}, fault.NotFound("%s is not registered\nhint: `knack registry list` shows the folders that are", path)
	}
	return describeRegistered(r, nil), svc.store.Registry.Delete(r.Path)
}
