package teamhub

import (
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

const (
	// activeWithin is how recently a member must have synced to take part in a trial.
	activeWithin = 7 * 24 * time.Hour
	// rosterLife is how long a member whom another process has enrolled may go unnoticed by the others' trials.
	rosterLife = 5 * time.Second
)

// roster lists who takes part in each project's trials, so that a sync need not read all members.
type roster struct {
	mu        sync.Mutex
	byProject map[string][]string
	read      time.Time
}

func (r *roster) expire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read = time.Time{}
}

// activeIn returns the members who upload, share a project and have synced of late.
func (r *roster) activeIn(s *store.Store, project string) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.read) >= rosterLife {
		members, err := s.Members().All()
		if err != nil {
			return nil, err
		}
		r.byProject, r.read = map[string][]string{}, time.Now()
		for name, m := range members {
			if m.Role == string(client.Reader) || time.Since(m.Synced) >= activeWithin {
				continue
			}
			for _, id := range m.Projects {
				r.byProject[id] = append(r.byProject[id], name)
			}
		}
	}
	return slices.Clone(r.byProject[project]), nil
}
