package core

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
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

func (p *pass) mine(j job, runs []domain.Run) (m *mining, err error) {
	m = &mining{project: j.Project, runs: runs, evidence: newEvidenceIndex(p.store, runs)}
	if m.rejected, err = rejections(p.store); err != nil {
		return nil, err
	}
	if m.notes, err = loadNotes(p.store, j.ID); err != nil {
		return nil, err
	}
	if err := p.makeRoom(j); err != nil {
		return nil, err
	}
	m.observed = distill.Observe(j.Name, runs, time.Now())
	if j.ID != "" { // the runs that have no project give no lessons
		m.findings = m.observed.Findings(j.documented)
	}
	for i, f := range m.findings {
		if f.Guard == "" && verify.Lesson(f.Lesson, m.evidence.event).Refused() {
			m.findings[i].Guard = guard.Unverified
		}
	}
	m.mined = domain.LessonsOf(m.findings)
	return m, nil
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
