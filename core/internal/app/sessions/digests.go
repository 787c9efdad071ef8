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

// Digest stores what mining has newly worked out about a project, for the next pass. The sessions' digests, which are the bulk,
// are stored only by keep. That function holds no events, so the caller can free them first.
func (p *Pass) Digest(ctx context.Context, id string, project *observe.Project) (keep func() error, _ error) {
	// The project's own digest is kept as that of a session with no name.
	whole := domain.Trajectory{Standing: domain.Standing{Project: id}}
	if p.DryRun {
		return func() error { return nil }, nil
	} else if len(project.Sessions) == 0 {
		return func() error { return p.Store.DeleteDigest(whole) }, nil
	}
	if err := project.Err(); err != nil {
		return nil, err
	}
	if err := p.Store.PutDigest(whole, distill.Version, project.Digest()); err != nil {
		return nil, err
	}
	type digested struct {
		domain.Trajectory
		digest []byte // nil if the session has none
	}
	changed := slices.DeleteFunc(slices.Clone(project.Sessions), func(s *observe.Session) bool { return !s.HasChanged() })
	all := make([]digested, len(changed))
	keep = func() error {
		return parallel.Each(ctx, all, func(_ int, d digested) error {
			if d.digest == nil {
				return nil
			}
			return p.Store.PutDigest(d.Trajectory, distill.Version, d.digest)
		})
	}
	return keep, parallel.Each(ctx, changed, func(i int, s *observe.Session) error {
		if digest, ok := s.Digest(); ok {
			all[i] = digested{s.Trajectory, digest}
		}
		if s.IsRestored() {
			return nil
		}
		run, _ := s.Run() // it has its events
		return p.Store.PutObservations(s.Ref, distill.Version, run.Observed)
	})
}
