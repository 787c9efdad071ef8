package mining

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Job is a project that has to be mined.
type Job struct {
	domain.Project
	trajectories []domain.Trajectory
	// Checkouts are the project's top folders on this machine. Documented is the text of their instruction files for agents.
	Checkouts  []string
	Documented string
	// rules are the dictated ones that hold in it.
	rules []skillset.Line
}

// Distil brings the skills of each project that has changed up to date, and then the person's own.
func (p *Pass) Distil(ctx context.Context) error {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return err
	}
	p.PutOff("", p.revision.ReviseRules())
	jobs, err := p.dueJobs(projects)
	if err != nil {
		return err
	}
	var gone []string
	for _, j := range jobs {
		if len(j.trajectories) == 0 {
			gone = append(gone, j.ID)
		}
	}
	if err := writing.CarryNotes(p.Store, projects, gone); err != nil {
		return err
	}
	p.followSessions(jobs)
	p.scored = sync.OnceValues(p.Store.Uses.All)
	prefetcher := p.newPrefetcher(ctx, jobs)
	defer prefetcher.ahead.Wait()
	for i, j := range jobs {
		p.Progress(client.Progress{Stage: client.StageDistil, Done: i, Total: len(jobs)})
		err := p.distilProject(ctx, j, prefetcher.take(i), projects)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.PutOff(j.ID, err)
	}
	p.PutOff("", p.revision.RetireOrphans(projects))
	p.PutOff("", p.revisePersonal())
	p.PutOff("", p.revision.ReviseImported())
	return p.Store.Sync()
}

// followSessions moves the skills whose sessions have gone from one of the jobs' projects to another.
func (p *Pass) followSessions(jobs []Job) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j Job) bool { return j.ID == "" || len(j.trajectories) == 0 })
	if len(jobs) < 2 {
		return
	}
	projectOf := map[domain.Ref]string{}
	for _, j := range jobs {
		for _, t := range j.trajectories {
			projectOf[t.Ref] = j.ID
		}
	}
	for _, j := range jobs {
		for _, name := range p.Shelf.NamesIn(j.ID) {
			p.PutOff(j.ID, p.revision.FollowSessions(name, projectOf))
		}
	}
}

// basis hashes everything that a project's skills depend on, other than its trajectories and rejections. It includes the
// skills' names, so that a lost skill is written again.
func (p *Pass) basis(j Job) string {
	damaged := slices.Sorted(maps.Keys(p.Shelf.Damaged))
	var supplied []string
	for _, v := range p.SuppliedFor(j.Project) {
		supplied = append(supplied, v.Commit)
	}
	return fmt.Sprintf("%d:%x", distill.Version, sha256.Sum256(fmt.Append(nil, surveyVersion, p.Shelf.NamesIn(j.ID), damaged, j.Documented, supplied)))
}

func (p *Pass) dueJobs(projects map[string]domain.Project) ([]Job, error) {
	unmined, err := p.Store.Unmined.All()
	if err != nil {
		return nil, err
	}
	if uncounted, err := p.hasUncountedStrays(); err != nil {
		return nil, err
	} else if uncounted {
		unmined[""] = struct{}{}
	}
	checkouts := p.svc.sessions.NewSites().Checkouts(projects, nil)
	ids := slices.Concat(slices.Collect(maps.Keys(projects)), slices.Collect(maps.Keys(unmined)))
	slices.Sort(ids)
	var jobs []Job
	for _, id := range slices.Compact(ids) {
		j := Job{Project: projects[id], Checkouts: checkouts[id]}
		j.ID = id // it may be gone, or be the empty ID of the trajectories that have no project
		if j.Documented, err = p.svc.Instructions(j.Checkouts); err != nil {
			return nil, err
		}
		j.rules = p.Shelf.RememberedIn(j.Project)
		j.Documented += asInstructions(j.rules)
		mined, _, err := p.Store.Mined.Get(id)
		if err != nil {
			return nil, err
		}
		_, summed, err := p.Store.Recurring.Get(id)
		if err != nil {
			return nil, err
		}
		_, due := unmined[id]
		due = due || !summed || (p.advisor != nil && mined.Model == "") || mined.Basis != p.basis(j) || writing.Changed(mined.Reliance, j.Checkouts)
		if due || (mined.Model == store.ModelPending && !p.reuseEstimate(id)) {
			jobs = append(jobs, j)
		}
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	trajectories, err := p.Store.Trajectories()
	byProject := sessions.GroupByProject(trajectories)
	for i := range jobs {
		jobs[i].trajectories = byProject[jobs[i].ID]
	}
	return jobs, err
}

// hasUncountedStrays reports whether the sessions that have no project were surveyed, but their activity is not stored.
// They have no basis by which that would be noticed.
func (p *Pass) hasUncountedStrays() (bool, error) {
	if _, counted, err := p.Store.Activity().Get(""); counted || err != nil {
		return false, err
	}
	_, surveyed, err := SurveysIn(p.Store).Get("")
	return surveyed, err
}

// revisePersonal gathers the lessons about the person's own machine from all projects.
func (p *Pass) revisePersonal() error {
	mined, err := p.Store.Mined.All()
	if err != nil {
		return err
	}
	rejected, err := skillset.ReadRejections(p.Store)
	if err != nil {
		return err
	}
	var lessons []domain.Lesson
	for _, id := range slices.Sorted(maps.Keys(mined)) {
		lessons = append(lessons, mined[id].Personal...)
	}
	lessons = slices.DeleteFunc(lessons, func(l domain.Lesson) bool { return rejected.Cover(domain.Project{}, l) })
	return p.revision.Revise(skillset.Draft{Standing: lessons, Rejected: rejected}, distill.PersonalTopics(lessons), func(id string) bool { return id == "" }, sessions.NewEvidenceIndex(p.Store, nil))
}
