package mining

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"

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
	jobs      []Job
	prospects []prospect
	started   int // the first job that may yet be started
	ahead     sync.WaitGroup
}

func (p *Pass) newProspector(ctx context.Context, jobs []Job) *prospector {
	r := &prospector{jobs: jobs}
	for _, j := range jobs {
		runs := sync.OnceValues(func() ([]domain.Run, error) { return p.sessions.LoadRuns(ctx, j.trajectories) })
		r.prospects = append(r.prospects, prospect{runs, sync.OnceValues(func() (*mining, error) {
			loaded, err := runs()
			if err != nil {
				return nil, err
			}
			return p.Mine(j, loaded)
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
	evidence sessions.EvidenceIndex
	rejected skillset.Rejections
}

func (p *Pass) Mine(j Job, runs []domain.Run) (*mining, error) {
	rejected, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return nil, err
	}
	notes, _, err := p.Store.Notes.Get(j.ID)
	if err != nil {
		return nil, err
	}
	if err := p.makeRoom(j); err != nil {
		return nil, err
	}
	evidence := sessions.NewEvidenceIndex(p.Store, runs)
	return &mining{writing.Mine(writing.Input{
		Project: j.Project, Runs: runs, Now: time.Now(), Checkouts: j.Checkouts, Documented: j.Documented, Notes: notes,
		Rejects: func(l domain.Lesson) bool { return rejected.Cover(j.Project, l) }, Event: evidence.Event,
	}), evidence, rejected}, evidence.Err()
}

// mineNamed mines the project that has the given name, ID or folder, and changes nothing.
func (p *Pass) mineNamed(ctx context.Context, name string) (*mining, error) {
	found, err := p.svc.sessions.FindProject(ctx, name)
	if err != nil {
		return nil, err
	}
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return nil, err
	}
	j := Job{Project: projects[found.ID], trajectories: sessions.GroupByProject(trajectories)[found.ID]}
	if j.ID == "" || len(j.trajectories) == 0 {
		return nil, fault.NotFound("no session of %s has been read\nhint: run `knack learn`; `knack traj list` then shows each session's project", name)
	}
	j.Checkouts = p.svc.sessions.NewSites().Checkouts(projects, nil)[j.ID]
	if j.Documented, err = p.svc.Instructions(j.Checkouts); err != nil {
		return nil, err
	}
	runs, err := p.sessions.LoadRuns(ctx, j.trajectories)
	if err != nil {
		return nil, err
	}
	return p.Mine(j, runs)
}

// makeRoom lets go of what the store and the heap hold in reserve, if the project is large.
// Badger's buffers and mapped files come to hundreds of megabytes, as the project's events do.
func (p *Pass) makeRoom(j Job) error {
	if len(j.trajectories) < manyTrajectories {
		return nil
	}
	defer debug.FreeOSMemory()
	return p.Store.Rest()
}
