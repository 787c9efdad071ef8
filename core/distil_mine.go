package core

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
)

// manyTrajectories is the size from which a project has the memory to itself.
const manyTrajectories = 1000

// prospect is the part of a job that changes nothing, and so can be done ahead. Each function works once.
type prospect struct {
	runs   func() ([]domain.Run, error)
	mining func() (*mining, error)
}

// prospector mines the next few projects while one's skills are written.
type prospector struct {
	jobs      []job
	prospects []prospect
	started   int // the first job that may yet be started
	ahead     sync.WaitGroup
}

func (p *pass) newProspector(ctx context.Context, jobs []job) *prospector {
	r := &prospector{jobs: jobs}
	for _, j := range jobs {
		runs := sync.OnceValues(func() ([]domain.Run, error) { return p.loadRuns(ctx, j.trajectories) })
		r.prospects = append(r.prospects, prospect{runs, sync.OnceValues(func() (*mining, error) {
			loaded, err := runs()
			if err != nil {
				return nil, err
			}
			return p.mine(j, loaded)
		})})
	}
	return r
}

// take hands over the prospect of job i, having started on it and on those after it, unless they are large.
func (r *prospector) take(i int) prospect {
	const most = 4
	held := 0
	for next := i; next < min(i+most, len(r.jobs)); next++ {
		if held += len(r.jobs[next].trajectories); held >= manyTrajectories {
			break
		}
		if mine := r.prospects[next].mining; next >= r.started {
			r.started = next + 1
			r.ahead.Go(func() { _, _ = mine() }) // whoever takes it gets the error
		}
	}
	taken := r.prospects[i]
	r.prospects[i] = prospect{}
	return taken
}

// mining is a mined project, with what the pass knows of it.
type mining struct {
	*writing.Project
	evidence evidenceIndex
	rejected rejected
}

func (p *pass) mine(j job, runs []domain.Run) (*mining, error) {
	rejected, err := rejections(p.store)
	if err != nil {
		return nil, err
	}
	notes, _, err := p.store.Notes.Get(j.ID)
	if err != nil {
		return nil, err
	}
	if err := p.makeRoom(j); err != nil {
		return nil, err
	}
	evidence := newEvidenceIndex(p.store, runs)
	return &mining{writing.Mine(writing.Input{
		Project: j.Project, Runs: runs, Now: time.Now(), Checkouts: j.checkouts, Documented: j.documented, Notes: notes,
		Rejects: func(l domain.Lesson) bool { return rejected.cover(j.Project, l) }, Event: evidence.event,
	}), evidence, rejected}, evidence.err()
}

// mineNamed mines the project that has the given name, ID or folder, and changes nothing.
func (p *pass) mineNamed(ctx context.Context, name string) (*mining, error) {
	found, err := p.FindProject(ctx, name)
	if err != nil {
		return nil, err
	}
	projects, err := p.store.Projects.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return nil, err
	}
	j := job{Project: projects[found.ID], trajectories: groupByProject(trajectories)[found.ID]}
	if j.ID == "" || len(j.trajectories) == 0 {
		return nil, notFound("no session of %s has been read\nhint: run `knack learn`; `knack traj list` then shows each session's project", name)
	}
	j.checkouts = p.newSites().checkouts(projects, nil)[j.ID]
	if j.documented, err = p.documented(j.checkouts); err != nil {
		return nil, err
	}
	runs, err := p.loadRuns(ctx, j.trajectories)
	if err != nil {
		return nil, err
	}
	return p.mine(j, runs)
}

// makeRoom lets go of what the store and the heap hold in reserve, if the project is large.
// Badger's buffers and mapped files come to hundreds of megabytes, as the project's events do.
func (p *pass) makeRoom(j job) error {
	if len(j.trajectories) < manyTrajectories {
		return nil
	}
	defer debug.FreeOSMemory()
	return p.store.Rest()
}
