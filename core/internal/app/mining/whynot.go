package mining

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// WhyNot says what became of a project's findings that contain all the words, the best supported first.
func (svc *Service) WhyNot(ctx context.Context, project, words string) ([]client.Fate, error) {
	wanted := strings.Fields(strings.ToLower(words))
	if len(wanted) == 0 {
		return nil, fault.Invalid("no words are given\nhint: give words of the command, the error or the rule that you expected a lesson about")
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return nil, err
	}
	m, err := p.mineNamed(ctx, project)
	if err != nil {
		return nil, err
	}
	fates := []client.Fate{}
	_, dropped := m.Lessons()
	held := slices.DeleteFunc(p.Shelf.Lessons(), func(l skillset.HeldLesson) bool { return !m.WasKnownAs(l.Project) && (l.Project != "" || !l.Personal) })
	for _, f := range m.AllFindings() {
		text := strings.ToLower(f.String() + " " + f.Lesson.Text)
		if slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) }) {
			continue
		}
		fate := client.Fate{Kind: client.LessonKind(f.Kind), Finding: cmp.Or(f.String(), f.Lesson.Text), Sessions: f.Sessions}
		if i := slices.IndexFunc(held, func(l skillset.HeldLesson) bool { return f.Guard == "" && l.SameClaim(f.Lesson) }); i >= 0 {
			fate.Lesson, fate.Reason = new(skillset.DescribeLesson(held[i].Lesson, skillset.StateOf(held[i].Branch), held[i].Skill, held[i].Project)), whyHeld(held[i])
			if held[i].Branch == domain.Review {
				fate.Guard = string(held[i].Doubt)
			}
		} else {
			if i := slices.IndexFunc(dropped, func(d writing.Dropped) bool { return d.ID == f.Lesson.ID }); i >= 0 {
				f.Guard = cmp.Or(f.Guard, dropped[i].Guard)
			}
			f.Guard = cmp.Or(f.Guard, p.whyInNoSkill(m, f.Lesson))
			fate.Guard, fate.Reason = string(f.Guard), guard.Reason(f.Guard)
		}
		fates = append(fates, fate)
	}
	slices.SortStableFunc(fates, func(a, b client.Fate) int { return cmp.Compare(b.Sessions, a.Sessions) })
	return fates, m.Err()
}

// whyHeld says why a lesson that is in a skill is not live, or nothing if it is.
func whyHeld(l skillset.HeldLesson) string {
	switch l.Branch {
	case domain.Review:
		return cmp.Or(skillset.Screen(l.Lesson).String(), "the version that holds it waits for approval")
	case domain.Staging:
		return "the version that holds it is on trial"
	case domain.Baby:
		return "its skill has too little evidence to go live"
	}
	return ""
}

// whyInNoSkill returns the reason that a supported lesson is in no skill.
func (p *Pass) whyInNoSkill(m *MinedProject, l domain.Lesson) domain.Guard {
	if m.Rejects(l) {
		return guard.Rejected
	}
	for name, s := range p.Shelf.Skills {
		if v := s.Current(); p.Lives[name].Retired && m.WasKnownAs(v.Project) && slices.ContainsFunc(v.Lessons, l.SameClaim) {
			return guard.Retired
		}
	}
	return guard.NotPlaced
}
