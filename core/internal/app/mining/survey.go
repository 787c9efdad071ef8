package mining

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify/screen"
)

// surveyVersion must be raised when a ProjectSurvey, or what is counted for reports, would come out differently. All projects are then mined again.
const surveyVersion = 3

// ProjectSurvey is what a pass keeps of a project's sessions, so that no request for its proposals has to mine them.
type ProjectSurvey struct {
	store.Offers
	Activations []propose.Activation `json:"activations,omitempty"`
	// Gaps includes those that a skill already covers.
	Gaps []propose.Proposal `json:"gaps,omitempty"`
}

// SurveysIn returns the table of surveys, keyed by project ID.
func SurveysIn(s *store.Store) store.Table[*ProjectSurvey] { return store.Surveys[*ProjectSurvey](s) }

// surveyOf builds a project's survey. Its gaps come only from the given lessons.
func (p *Pass) surveyOf(observed *observe.Project, lessons []domain.Lesson) *ProjectSurvey {
	return &ProjectSurvey{Offers: CountOffers(observed.Sessions), Activations: p.Activations(observed), Gaps: propose.Gaps(observed, lessons, nil)}
}

// Activations lists the times that skills were loaded in a project. The list is wrong if it sets p.Away.
func (p *Pass) Activations(observed *observe.Project) []propose.Activation {
	return propose.Activations(observed, p.loadedSkill)
}

// loadedSkill returns the version that a load's marker names, or else as much of it as the log shows. It returns the zero Skill
// if the library has no skill of that name.
func (p *Pass) loadedSkill(load domain.Event) propose.Skill {
	if _, ours := p.Shelf.Skills[load.Name]; !ours {
		return propose.Skill{}
	}
	rev, err := p.svc.library.Read(load.Name, p.Shelf.PresentCommit(load.Name, load.SHA))
	if errors.Is(err, fault.ErrAway) {
		p.Away = err
	}
	if err != nil {
		return propose.Skill{Text: load.Text}
	}
	return propose.Skill{Text: string(rev.Files[domain.SkillFile]), Lessons: rev.Lessons}
}

// Proposable returns the mined lessons that are not risky, and that neither the person nor a trial turned down.
func (p *Pass) Proposable(m *MinedProject) []domain.Lesson {
	var discards []domain.Discard
	for _, name := range p.Shelf.NamesIn(m.ID) {
		discards = append(discards, p.Lives[name].Discards...)
	}
	return slices.DeleteFunc(domain.LessonsOf(m.Findings), func(l domain.Lesson) bool {
		discarded := slices.ContainsFunc(discards, func(d domain.Discard) bool { return slices.Contains(d.Changed, d.LineOf(l)) })
		return m.Rejects(l) || m.LeftOut(l) || len(screen.Lesson(l)) > 0 || discarded
	})
}

// CountOffers counts the sessions in which each skill was offered and loaded. A load counts even if it has no version marker.
func CountOffers(observed []*observe.Session) store.Offers {
	offers := store.Offers{Offered: map[string]int{}, Loaded: map[string]int{}}
	for _, f := range familiesOf(observed) {
		offered, loaded := map[string]bool{}, map[string]bool{}
		for _, s := range f.members {
			for _, load := range s.Loads {
				loaded[load.Name] = true
			}
			for _, name := range s.Offered {
				offered[name] = true
			}
		}
		for name := range offered {
			offers.Offered[name]++
		}
		for name := range loaded {
			offers.Loaded[name]++
		}
	}
	return offers
}
