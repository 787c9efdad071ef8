package core

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// WhyNot says what became of the findings of a project that hold all the words, the best supported first.
func (h *Hub) WhyNot(ctx context.Context, project, words string) ([]client.Fate, error) {
	wanted := strings.Fields(strings.ToLower(words))
	if len(wanted) == 0 {
		return nil, invalid("no words are given\nhint: give words of the command, the error or the rule that you expected a lesson about")
	}
	p, err := h.begin(true)
	if err != nil {
		return nil, err
	}
	m, err := p.mineNamed(ctx, project)
	if err != nil {
		return nil, err
	}
	fates := []client.Fate{}
	_, dropped := m.Lessons()
	held := slices.DeleteFunc(p.shelf.lessons(), func(l heldLesson) bool { return !m.WasKnownAs(l.project) && (l.project != "" || !l.Personal) })
	for _, f := range m.AllFindings() {
		text := strings.ToLower(f.String() + " " + f.Lesson.Text)
		if slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) }) {
			continue
		}
		fate := client.Fate{Kind: client.LessonKind(f.Kind), Finding: cmp.Or(f.String(), f.Lesson.Text), Sessions: f.Sessions}
		if i := slices.IndexFunc(held, func(l heldLesson) bool { return f.Guard == "" && l.SameClaim(f.Lesson) }); i >= 0 {
			fate.Lesson, fate.Reason = new(describeLesson(held[i].Lesson, stateOf(held[i].branch), held[i].skill, held[i].project)), whyHeld(held[i])
			if held[i].branch == domain.Review {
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
	return fates, nil
}

// whyHeld says why a lesson that is in a skill is not live, or nothing if it is.
func whyHeld(l heldLesson) string {
	switch l.branch {
	case domain.Review:
		return cmp.Or(screen(l.Lesson).String(), "the version that holds it waits for approval")
	case domain.Staging:
		return "the version that holds it is on trial"
	case domain.Baby:
		return "its skill has too little evidence to go live"
	}
	return ""
}

// whyInNoSkill returns the guard for a lesson that stands, and that no skill holds.
func (p *pass) whyInNoSkill(m *mining, l domain.Lesson) domain.Guard {
	if m.Rejects(l) {
		return guard.Rejected
	}
	for name, s := range p.shelf.skills {
		if v := s.current(); p.lives[name].Retired && m.WasKnownAs(v.Project) && slices.ContainsFunc(v.Lessons, l.SameClaim) {
			return guard.Retired
		}
	}
	return guard.NotPlaced
}
