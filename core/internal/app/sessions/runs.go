package sessions

import (
	"context"
	"slices"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
)

// LoadRun reads a trajectory's own events.
func LoadRun(s *store.Store, t domain.Trajectory) (domain.Run, error) {
	events, err := s.Events(t.Ref)
	return runOf(t, events), err
}

func runOf(t domain.Trajectory, all []domain.Event) domain.Run {
	return domain.Run{Trajectory: t, Events: slices.Delete(all, 0, min(t.Copied, len(all)))}
}

// LoadRuns reads the own events of many sessions in parallel, with their cached observations.
func (p *Pass) LoadRuns(ctx context.Context, trajectories []domain.Trajectory) ([]domain.Run, error) {
	runs := make([]domain.Run, len(trajectories))
	return runs, parallel.Each(ctx, trajectories, func(i int, t domain.Trajectory) (err error) {
		runs[i], err = p.loadRun(t)
		return err
	})
}

func (p *Pass) loadRun(t domain.Trajectory) (run domain.Run, err error) {
	if events, ok := p.traced.LoadAndDelete(t.Ref); ok {
		run = runOf(t, events.([]domain.Event))
	} else {
		run, err = LoadRun(p.Store, t)
	}
	if run.Observed = domain.NewObservations(nil); t.Tally != (domain.Tally{}) { // else it has never been mined
		run.Observed = p.Store.Observations(t.Ref, distill.Version)
	}
	return run, err
}

// DropCached forgets the events that the pass has kept of a session, since they are about to change.
func (p *Pass) DropCached(ref domain.Ref) { p.traced.Delete(ref) }

// WireEvents returns a run's events in the form that adapters and the API use.
func WireEvents(run domain.Run) []adapter.Event {
	events := make([]adapter.Event, len(run.Events))
	for i, e := range run.Events {
		events[i] = e.Wire(run.ID)
	}
	return events
}
