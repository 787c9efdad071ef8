package mining

import (
	"cmp"
	"context"
	"runtime/debug"
	"sync"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
)

// manyTrajectories is the size from which projects are mined one at a time, to limit memory use.
const manyTrajectories = 300

// prefetch mines a job's project, which can be done ahead of time since it changes nothing. It does so only once.
type prefetch func() (*MinedProject, error)

// prefetcher mines the next few projects in the background while the current one's skills are written.
type prefetcher struct {
	jobs       []Job
	prefetches []prefetch
	started    int // the first job that may yet be started
	ahead      sync.WaitGroup
}

func (p *Pass) newPrefetcher(ctx context.Context, jobs []Job) *prefetcher {
	r := &prefetcher{jobs: jobs}
	for _, j := range jobs {
		r.prefetches = append(r.prefetches, sync.OnceValues(func() (*MinedProject, error) { return p.Mine(ctx, j, j.trajectories) }))
	}
	return r
}

// take returns the prefetch of job i. It first starts mining that job and the next few in the background, unless they are
// large.
func (r *prefetcher) take(i int) prefetch {
	const most = 4
	held := 0
	for next := i; next < min(i+most, len(r.jobs)); next++ {
		if held += len(r.jobs[next].trajectories); held >= manyTrajectories {
			break
		}
		if mine := r.prefetches[next]; next >= r.started {
			r.started = next + 1
			r.ahead.Go(func() { _, _ = mine() }) // the error is kept for the caller of take
		}
	}
	taken := r.prefetches[i]
	r.prefetches[i] = nil
	return taken
}

// MinedProject is a mined project, with what the pass knows of it.
type MinedProject struct {
	*writing.Project
	evidence sessions.EvidenceIndex
	rejected skillset.Rejections
}

// Err returns the first failure to read what mining asked for. Nothing may then be made of the result.
func (m *MinedProject) Err() error { return cmp.Or(m.evidence.Err(), m.Observed.Project().Err()) }

// Mine extracts the lessons from some of a project's sessions. It changes nothing.
func (p *Pass) Mine(ctx context.Context, j Job, trajectories []domain.Trajectory) (*MinedProject, error) {
	observed, digest, err := p.sessions.Observe(ctx, trajectories)
	if err != nil {
		return nil, err
	}
	p.svc.mined.Add(int64(len(observed)))
	rejected, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return nil, err
	}
	notes, _, err := p.Store.Notes.Get(j.ID)
	if err != nil {
		return nil, err
	}
	memories, _, err := p.Store.Memories().Get(j.ID)
	if err != nil {
		return nil, err
	}
	if err := p.makeRoom(countRead(observed)); err != nil {
		return nil, err
	}
	evidence := sessions.NewEvidenceIndex(p.Store, observed)
	m := &MinedProject{writing.Mine(writing.Input{
		Project: j.Project, Sessions: observed, Digest: digest, Checkouts: j.Checkouts, Documented: j.Documented, Notes: notes, Memories: memories,
		Rejects: func(l domain.Lesson) bool { return rejected.Cover(j.Project, l) || givesBlocked(l, j.rules) }, Event: evidence.Event,
	}), evidence, rejected}
	return m, m.Err()
}

// mineNamed mines the project that has the given name, ID or folder, and changes nothing.
func (p *Pass) mineNamed(ctx context.Context, name string) (*MinedProject, error) {
	found, err := p.svc.sessions.FindProject(ctx, name)
	if err != nil {
		return nil, err
	}
	return p.mineStored(ctx, found.ID, name)
}

// mineStored is [Pass.mineNamed] for a project whose ID is known.
func (p *Pass) mineStored(ctx context.Context, id, name string) (*MinedProject, error) {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return nil, err
	}
	j := Job{Project: projects[id], trajectories: sessions.GroupByProject(trajectories)[id]}
	if j.ID == "" || len(j.trajectories) == 0 {
		return nil, fault.NotFound("no session of %s has been read\nhint: run `knack learn`; `knack traj list` then shows each session's project", name)
	}
	j.Checkouts = p.svc.sessions.NewSites().Checkouts(projects, nil)[j.ID]
	if j.Documented, err = p.svc.Instructions(j.Checkouts); err != nil {
		return nil, err
	}
	j.rules = p.Shelf.RememberedIn(j.Project)
	j.Documented += asInstructions(j.rules)
	return p.Mine(ctx, j, j.trajectories)
}

// countRead counts the sessions that were read from their events.
func countRead(observed []*observe.Session) (n int) {
	for _, s := range observed {
		if !s.IsRestored() {
			n++
		}
	}
	return n
}

// makeRoom frees the store's buffers and the unused heap if the events of many sessions are read. Badger's buffers and mapped
// files take hundreds of megabytes, and so do those events.
func (p *Pass) makeRoom(read int) error {
	if read < manyTrajectories {
		return nil
	}
	defer debug.FreeOSMemory()
	return p.Store.Rest()
}
