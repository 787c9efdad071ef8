package core

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// job is a project that has to be mined.
type job struct {
	domain.Project
	trajectories []domain.Trajectory
	// checkouts are its top folders on this machine, and documented is what they already tell agents.
	checkouts  []string
	documented string
}

// distil brings the skills of each project that has changed up to date, and then the person's own.
func (p *pass) distil(ctx context.Context) error {
	projects, err := p.store.Projects.All()
	if err != nil {
		return err
	}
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
	if err := writing.CarryNotes(p.store, projects, gone); err != nil {
		return err
	}
	prospector := p.newProspector(ctx, jobs)
	defer prospector.ahead.Wait()
	for i, j := range jobs {
		p.progress(client.Progress{Stage: client.StageDistil, Done: i, Total: len(jobs)})
		err := p.distilProject(ctx, j, prospector.take(i), projects)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.putOff(j.ID, err)
	}
	p.putOff("", p.retireOrphans(projects))
	p.putOff("", p.revisePersonal())
	p.putOff("", p.reviseImported())
	return p.store.Sync()
}

// putOff reports the error, if any, of work that stays pending, so that it holds up no other.
func (p *pass) putOff(project string, err error) {
	if err != nil {
		p.skipped = append(p.skipped, client.Problem{Path: project, Reason: err.Error() + "; the next pass tries again"})
	}
}

// basis digests all that a project's skills depend on beside its trajectories
// and rejections. The names are in it so that a lost skill is written again.
func (p *pass) basis(j job) string {
	damaged := slices.Sorted(maps.Keys(p.shelf.damaged))
	return fmt.Sprintf("%d:%x", distill.Version, sha256.Sum256(fmt.Append(nil, surveyVersion, p.shelf.namesIn(j.ID), damaged, j.documented, p.supplied(j.Project))))
}

func (p *pass) dueJobs(projects map[string]domain.Project) ([]job, error) {
	unmined, err := p.store.Unmined.All()
	if err != nil {
		return nil, err
	}
	checkouts := p.newSites().checkouts(projects, nil)
	ids := slices.Concat(slices.Collect(maps.Keys(projects)), slices.Collect(maps.Keys(unmined)))
	slices.Sort(ids)
	var jobs []job
	for _, id := range slices.Compact(ids) {
		j := job{Project: projects[id], checkouts: checkouts[id]}
		j.ID = id // it may be gone, or be the empty ID of the trajectories that have no project
		if j.documented, err = p.documented(j.checkouts); err != nil {
			return nil, err
		}
		mined, _, err := p.store.Mined.Get(id)
		if err != nil {
			return nil, err
		}
		_, summed, err := p.store.Recurring.Get(id)
		if err != nil {
			return nil, err
		}
		_, due := unmined[id]
		awaitsModel := mined.Model == store.ModelPending || (p.advisor != nil && mined.Model == "")
		if due || !summed || awaitsModel || mined.Basis != p.basis(j) || writing.Changed(mined.Reliance, j.checkouts) {
			jobs = append(jobs, j)
		}
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	trajectories, err := p.store.Trajectories()
	byProject := groupByProject(trajectories)
	for i := range jobs {
		jobs[i].trajectories = byProject[jobs[i].ID]
	}
	return jobs, err
}

func groupByProject(trajectories []domain.Trajectory) map[string][]domain.Trajectory {
	groups := map[string][]domain.Trajectory{}
	for _, t := range trajectories {
		groups[t.Project] = append(groups[t.Project], t)
	}
	return groups
}

// revisePersonal gathers the lessons about the person's own machine from all projects.
func (p *pass) revisePersonal() error {
	mined, err := p.store.Mined.All()
	if err != nil {
		return err
	}
	rejected, err := rejections(p.store)
	if err != nil {
		return err
	}
	var lessons []domain.Lesson
	for _, id := range slices.Sorted(maps.Keys(mined)) {
		lessons = append(lessons, mined[id].Personal...)
	}
	lessons = slices.DeleteFunc(lessons, func(l domain.Lesson) bool { return rejected.cover(domain.Project{}, l) })
	return p.revise(draft{standing: lessons, rejected: rejected}, distill.PersonalTopics(lessons), func(id string) bool { return id == "" }, newEvidenceIndex(p.store, nil))
}
