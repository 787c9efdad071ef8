package query

import (
	"context"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// readRun holds a session's events, and where its failures and skill loads are. It is never changed.
type readRun struct {
	ref     domain.Ref
	written store.Moment
	// The first events may be copies from a parent session. Copied counts those.
	events   []domain.Event
	copied   int
	failures []int
	loads    []client.SkillLoad
}

// own returns the events that are not copies.
func (r *readRun) own() []domain.Event { return r.events[r.copied:] }

// position returns an event's index, counting the copied events too, or -1.
func (r *readRun) position(id string) int {
	for i := range r.events {
		if r.events[i].ID == id {
			return i
		}
	}
	return -1
}

// recentRuns keeps the last few runs that were shown, so that turning a page does not read all again.
type recentRuns struct {
	mu   sync.Mutex
	runs []*readRun // latest first
}

func (c *recentRuns) load(ctx context.Context, s *store.Store, t domain.Trajectory) (*readRun, error) {
	const most = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	var run *readRun
	if i := slices.IndexFunc(c.runs, func(r *readRun) bool { return r.ref == t.Ref }); i >= 0 {
		run = c.runs[i]
		c.runs = slices.Delete(c.runs, i, i+1)
	}
	if run == nil || run.written != s.Written(t.Ref) || run.copied != min(t.Copied, len(run.events)) {
		var err error
		if run, err = readWholeRun(ctx, s, t); err != nil {
			return nil, err
		}
	}
	c.runs = append([]*readRun{run}, c.runs[:min(len(c.runs), most-1)]...)
	return run, nil
}

func (c *recentRuns) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runs = nil
}

func readWholeRun(ctx context.Context, s *store.Store, t domain.Trajectory) (_ *readRun, err error) {
	run := &readRun{ref: t.Ref, written: s.Written(t.Ref), loads: []client.SkillLoad{}}
	if run.events, err = s.Events(t.Ref); err != nil {
		return nil, err
	}
	run.copied = min(t.Copied, len(run.events))
	for i, e := range run.own() {
		if e.Type == adapter.SkillEvent {
			run.loads = append(run.loads, client.SkillLoad{Index: i, LoadedSkill: client.LoadedSkill{Name: e.Name, Side: e.Side}})
		}
	}
	run.failures, err = failuresIn(ctx, run.own())
	return run, err
}

// failuresIn returns the indexes of the failed commands, in a list that is never nil.
func failuresIn(ctx context.Context, events []domain.Event) ([]int, error) {
	const batch = 256
	failed := make([]bool, len(events))
	err := parallel.Each(ctx, slices.Collect(slices.Chunk(events, batch)), func(n int, events []domain.Event) error {
		for i, e := range events {
			failed[n*batch+i] = distill.Failed(e)
		}
		return nil
	})
	failures := []int{}
	for i := range failed {
		if failed[i] {
			failures = append(failures, i)
		}
	}
	return failures, err
}

// DropRecent frees the events that were kept for the next page of a timeline.
func (svc *Service) DropRecent() { svc.recent.drop() }
