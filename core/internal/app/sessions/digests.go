package sessions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
)

// Observe returns some of one project's sessions, in the same order, ready to be joined. It restores each from its digest, and
// reads the events only of those that have none. It also returns the project's own digest, which may be empty.
func (p *Pass) Observe(ctx context.Context, trajectories []domain.Trajectory) (_ []*observe.Session, digest string, _ error) {
	if len(trajectories) == 0 {
		return nil, "", nil
	}
	digests, err := p.Store.Digests(trajectories[0].Project)
	if err != nil {
		return nil, "", err
	}
	// A session that has grown keeps its digest until a pass identifies it.
	grown, err := p.Store.Changed()
	if err != nil {
		return nil, "", err
	}
	for _, ref := range grown {
		delete(digests, ref)
	}
	reader, sessions, errs := observe.NewReader(time.Now()), make([]*observe.Session, len(trajectories)), make([]error, len(trajectories))
	parallel.For(len(trajectories), func(i int) {
		t := trajectories[i]
		if errs[i] = ctx.Err(); errs[i] != nil {
			return
		}
		if digest, ok := digests[t.Ref].Open(distill.Version); ok {
			if sessions[i], ok = reader.Restore(t, digest, p.eventsOf(t)); ok {
				return
			}
		}
		var run domain.Run
		if run, errs[i] = p.loadRun(t); errs[i] == nil {
			sessions[i] = reader.Read(run)
		}
	})
	digest, _ = digests[domain.Ref{}].Open(distill.Version)
	return sessions, digest, cmp.Or(errs...)
}

func (p *Pass) eventsOf(t domain.Trajectory) func() ([]domain.Event, error) {
	return func() ([]domain.Event, error) {
		run, err := LoadRun(p.Store, t)
		return run.Events, err
	}
}

// KeepDigests stores what mining has newly worked out about a project and its sessions, for the next pass.
func (p *Pass) KeepDigests(ctx context.Context, id string, project *observe.Project) error {
	// The project's own digest is kept as that of a session with no name.
	whole := domain.Trajectory{Standing: domain.Standing{Project: id}}
	if p.DryRun {
		return nil
	} else if len(project.Sessions) == 0 {
		return p.Store.DeleteDigest(whole)
	}
	if err := project.Err(); err != nil {
		return err
	}
	if err := p.Store.PutDigest(whole, distill.Version, project.Digest()); err != nil {
		return err
	}
	changed := slices.DeleteFunc(slices.Clone(project.Sessions), func(s *observe.Session) bool { return !s.HasChanged() })
	return parallel.Each(ctx, changed, func(_ int, s *observe.Session) error {
		if !s.IsRestored() {
			run, _ := s.Run() // it has its events
			if err := p.Store.PutObservations(s.Ref, distill.Version, run.Observed); err != nil {
				return err
			}
		}
		if digest, ok := s.Digest(); ok {
			return p.Store.PutDigest(s.Trajectory, distill.Version, digest)
		}
		return nil
	})
}
