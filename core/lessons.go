package core

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// lessonID is the ID that a person sees, which is unique across projects.
func lessonID(project string, l domain.Lesson) string {
	sum := sha256.Sum256([]byte(project + "\x00" + l.ID))
	return hex.EncodeToString(sum[:5])
}

func describeLesson(l domain.Lesson, state client.State, skill, project string) client.Lesson {
	return client.Lesson{
		ID: lessonID(project, l), Kind: client.LessonKind(l.Kind), State: state, Skill: skill, Project: project,
		Text: l.Line(), Modelled: l.Modelled(), Why: l.Why, Cause: l.Cause, Sessions: l.Sessions, Last: l.Last,
	}
}

// addFollowed fills in what came of each fix where agents were given it.
func (h *Hub) addFollowed(lessons []client.Lesson) error {
	mined, _, err := h.views.mined.All()
	byID := map[string]domain.Followed{}
	for project, m := range mined {
		for id, f := range m.Followed {
			// A personal lesson has no project, and gathers the counts of all.
			for _, key := range []string{lessonID(project, domain.Lesson{ID: id}), lessonID("", domain.Lesson{ID: id})} {
				byID[key] = domain.Followed{Worked: byID[key].Worked + f.Worked, Failed: byID[key].Failed + f.Failed}
			}
		}
	}
	for i, l := range lessons {
		lessons[i].Worked, lessons[i].Failed = byID[l.ID].Worked, byID[l.ID].Failed
	}
	return err
}

// heldLesson is a lesson with the skill that holds it.
type heldLesson struct {
	domain.Lesson
	skill, project string
	branch         domain.Branch
}

// lessons returns the lessons of the skills that are not retired, each once.
func (s *shelf) lessons() []heldLesson {
	var all []heldLesson
	for _, name := range s.names() {
		listed := map[string]bool{}
		for _, branch := range []domain.Branch{domain.Main, domain.Staging, domain.Review, domain.Baby} {
			v := s.skills[name][branch]
			for _, l := range v.Lessons {
				if !listed[l.ID] {
					listed[l.ID], all = true, append(all, heldLesson{l, name, v.Project, branch})
				}
			}
		}
	}
	return all
}

// Lessons lists the lessons of all skills, and then the rejected ones.
func (h *Hub) Lessons(context.Context) ([]client.Lesson, error) {
	shelf, err := h.viewShelf()
	if err != nil {
		return nil, err
	}
	list := []client.Lesson{}
	for _, l := range shelf.lessons() {
		list = append(list, describeLesson(l.Lesson, stateOf(l.branch), l.skill, l.project))
	}
	shelf.addWordings(list)
	rejected, err := rejections(h.store)
	for _, r := range rejected {
		list = append(list, describeLesson(r.Lesson, client.Rejected, "", r.Project))
	}
	return list, errors.Join(err, h.addFollowed(list))
}

// RejectLesson takes a lesson out of its skill, and keeps it out. The start of its ID will do.
// Seen is as for [Hub.ApproveLesson].
func (h *Hub) RejectLesson(ctx context.Context, id, seen string) (client.Outcome, error) {
	return h.decide(ctx, false, func(p *pass) error {
		already, err := p.store.Rejected.All()
		if err != nil {
			return err
		}
		held := map[string]heldLesson{}
		for _, l := range p.shelf.lessons() {
			held[lessonID(l.project, l.Lesson)] = l
		}
		whole, err := completeID("lessons", id, slices.AppendSeq(slices.Collect(maps.Keys(held)), maps.Keys(already)))
		if l, ok := held[whole]; ok {
			return p.rejectHeld(l, seen)
		} else if whole != "" || err != nil {
			return err
		}
		return notFound("there is no lesson %q\nhint: `knack lesson list` shows the lessons and their ids", id)
	})
}

func (p *pass) rejectHeld(l heldLesson, seen string) error {
	if seen != "" && seen != p.shelf.line(l).digest() {
		// What the person saw may be a rewording that waits.
		if _, err := p.findLine(lessonID(l.project, l.Lesson), seen); err != nil {
			return err
		}
	}
	if err := p.deleteEditedLine(l); err != nil {
		return err
	}
	return p.reject(l.project, l.Lesson, false)
}

// completeID returns the one of ids that starts with prefix, or "" if none does.
func completeID(what, prefix string, ids []string) (string, error) {
	found := slices.Compact(slices.Sorted(slices.Values(ids)))
	found = slices.DeleteFunc(found, func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return found[0], nil
	}
	return "", invalid("%d %s match %q\nhint: give more of it, as in %s", len(found), what, prefix, found[0])
}

// RestoreLesson undoes a rejection. The lesson returns if its evidence still holds.
func (h *Hub) RestoreLesson(ctx context.Context, id string) (client.Outcome, error) {
	return h.decide(ctx, false, func(p *pass) error {
		all, err := p.store.Rejected.All()
		if err != nil {
			return err
		}
		whole, err := completeID("lessons", id, slices.Collect(maps.Keys(all)))
		r, ok := all[whole]
		if err != nil {
			return err
		} else if !ok {
			return notFound("there is no rejected lesson %q\nhint: `knack lesson list` shows the rejected ones last", id)
		}
		if err := p.readmit(r); err != nil {
			return err
		}
		return p.unreject(whole)
	})
}
