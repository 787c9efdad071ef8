package mining

import (
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/cost"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// distilProject takes one project from its trajectories to its skills: mine, split, judge, consult a model and write.
func (p *Pass) distilProject(ctx context.Context, j Job, mine prefetch, projects map[string]domain.Project) error {
	// This is only a guess at how many sessions will be read. The bar is high, or a busy hub would close its store in each pass.
	if guess := min(len(j.trajectories), p.sessions.Created); guess >= 1000 {
		if err := p.makeRoom(guess); err != nil {
			return err
		}
	}
	m, err := mine()
	if err != nil {
		return err
	}
	if err := p.split(ctx, m.Sessions); err != nil {
		return err
	}
	if err := p.judgeUses(ctx, j.Project, m.Sessions); err != nil {
		return err
	}
	if err := p.tally(j.ID, m.Observed.Project()); err != nil {
		return err
	}
	if j.ID == "" || len(m.Sessions) == 0 {
		delete(projects, j.ID)
		err = p.dropProject(ctx, j, m)
	} else {
		err = p.learnFrom(ctx, j, m, projects)
	}
	if err != nil {
		return err
	}
	return p.Store.Unmined.Delete(j.ID)
}

// dropProject deletes what was mined for a project that has no runs, or for the empty project ID. For runs that belong to no
// project, it still stores a survey.
func (p *Pass) dropProject(ctx context.Context, j Job, m *MinedProject) (err error) {
	if len(m.Sessions) == 0 {
		err = SurveysIn(p.Store).Delete(j.ID)
	} else {
		err = SurveysIn(p.Store).Put(j.ID, p.surveyOf(m.Observed.Project(), nil))
	}
	keep, undigested := p.sessions.Digest(ctx, j.ID, m.Observed.Project())
	if err := errors.Join(err, undigested); err != nil {
		return err
	}
	if err := keep(); err != nil {
		return err
	}
	if err := p.Store.Projects.Delete(j.ID); err != nil {
		return err
	}
	if err := p.Store.Mined.Delete(j.ID); err != nil {
		return err
	}
	return p.Store.Recurring.Delete(j.ID)
}

// miningResult is what mining a project produces. It keeps only the sessions that its lessons cite.
type miningResult struct {
	store.Mined
	standing  []domain.Lesson
	withdrawn skillset.Withdrawals
	notes     domain.Notes
	rejected  skillset.Rejections
	recurring []domain.Recurring
	survey    *ProjectSurvey
	evidence  sessions.EvidenceIndex
}

// gather consults a model, if there is one, and then collects all that the skills need from a mined project.
func (p *Pass) gather(ctx context.Context, m *MinedProject) (result miningResult) {
	result.survey = p.surveyOf(m.Observed.Project(), p.Proposable(m))
	result.Model = p.consultOn(ctx, m)
	standing, dropped := m.Lessons()
	result.standing, result.withdrawn = p.reviewExisting(m, standing, dropped)
	result.notes, result.rejected, result.Reliance, result.Unwritten = m.Notes, m.rejected, m.Reliance(), m.Unwritten()
	result.Replay, _ = m.Observed.Replay(writtenFixes(result.standing), p.givable(m))
	result.Foreseeable, result.Broken = m.Observed.Foreseeable(result.standing), p.brokenRules(m, result.standing)
	result.recurring = cost.Recurring(m.Observed.Project(), m.Observed.Recurring(result.standing), m.Findings, result.standing)
	for i := range result.recurring {
		result.recurring[i].Project = m.ID
	}
	result.evidence = m.evidence.CitedBy(result.standing)
	return result
}

// learnFrom writes a mined project's skills. To free memory first, it empties m.
func (p *Pass) learnFrom(ctx context.Context, j Job, m *MinedProject, projects map[string]domain.Project) error {
	if err := p.confirmRules(m); err != nil {
		return err
	}
	result, read := p.gather(ctx, m), countRead(m.Sessions)
	if err := m.Err(); err != nil {
		return err
	}
	effects, err := p.effectsOf(m, result.standing)
	if result.Effects = effects; err != nil {
		return err
	}
	keep, err := p.sessions.Digest(ctx, j.ID, m.Observed.Project())
	if err != nil {
		return err
	}
	*m = MinedProject{}
	// The first frees the events, and the second the buffers that writing the digests took.
	if err := errors.Join(p.makeRoom(read), keep(), p.makeRoom(read)); err != nil {
		return err
	}
	if err := SurveysIn(p.Store).Put(j.ID, result.survey); err != nil {
		return err
	}
	if err := p.Store.Recurring.Put(j.ID, result.recurring); err != nil {
		return err
	}
	result.Followed = map[string]domain.Followed{}
	var lessons []domain.Lesson
	for _, l := range result.standing {
		if l.Followed != (domain.Followed{}) {
			result.Followed[l.ID] = l.Followed
		}
		if !l.Personal {
			lessons = append(lessons, l)
		} else if !citesMember(l, j.trajectories) {
			result.Personal = append(result.Personal, l)
		}
	}
	if p.Supplied(j.Project) {
		result.Unwritten = 0
	}
	lessons = p.revision.WithoutSupplied(j.Project, p.revision.WithoutImported(j.Project, lessons))
	// A skill made under an earlier ID of this project is carried over, unless another project now has that ID.
	owns := func(id string) bool { return id == j.ID || (j.WasKnownAs(id) && projects[id].ID == "") }
	base := skillset.Draft{Project: j.Project, Standing: lessons, Rejected: result.rejected, Withdrawn: result.withdrawn, Waits: result.Model == store.ModelPending}
	if err := p.revision.Revise(base, distill.Topics(j.Name, lessons, result.notes), owns, result.evidence); err != nil {
		return err
	}
	result.Basis = p.basis(j)
	return p.Store.Mined.Put(j.ID, result.Mined)
}

// tally stores the counts of each session whose counts have changed, and then the project's activity.
func (p *Pass) tally(project string, observed *observe.Project) error {
	if len(observed.Sessions) == 0 {
		return p.Store.Activity().Delete(project)
	}
	for _, s := range observed.Sessions {
		if counted := s.Count(); counted != s.Tally {
			if err := p.Store.Update(s.Ref, func(t *domain.Trajectory) { t.Tally = counted }); err != nil {
				return err
			}
		}
	}
	return p.Store.Activity().Put(project, cost.ActivityOf(observed))
}

// split cuts the sessions that have no atoms yet. One that has a digest has atoms too.
func (p *Pass) split(ctx context.Context, observed []*observe.Session) error {
	for _, s := range observed {
		if s.IsRestored() {
			continue
		}
		if _, done, err := p.Store.Atoms(s.Ref); err != nil {
			return err
		} else if done {
			continue
		}
		if err := p.cutSession(ctx, BuiltinSplitter, s); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pass) cutSession(ctx context.Context, by splitter, s *observe.Session) error {
	run, err := s.Run()
	if err != nil {
		return err
	}
	return p.Cut(ctx, by, run)
}

// Cut stores a run's atoms, if the splitter gives any.
func (p *Pass) Cut(ctx context.Context, s splitter, run domain.Run) error {
	atoms, err := s.Split(ctx, run)
	if err != nil || (atoms == nil && len(run.Events) > 0) {
		return err
	}
	return p.Store.PutAtoms(run.Ref, atoms)
}

// citesMember reports whether a lesson rests on another machine's trajectory.
func citesMember(l domain.Lesson, trajectories []domain.Trajectory) bool {
	return slices.ContainsFunc(trajectories, func(t domain.Trajectory) bool {
		return t.Member != "" && slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return e.Agent == t.Agent && e.Trajectory == t.ID })
	})
}
