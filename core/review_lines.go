package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// ReviewLines lists a page of the lines to review: those that wait, and then the live ones that the person has not kept yet.
func (h *Hub) ReviewLines(_ context.Context, page client.Page) (queue client.LineQueue, _ error) {
	shelf, err := h.viewShelf()
	lives, _, livesErr := h.views.lives.All()
	kept, keptErr := h.store.Kept().All()
	if err := errors.Join(err, livesErr, keptErr); err != nil {
		return queue, err
	}
	var waiting, fresh []line
	for _, name := range shelf.names() {
		s := shelf.skills[name]
		waits, live := s.waitingLines(name), s[domain.Main]
		waiting = append(waiting, waits...)
		for _, l := range live.Lessons {
			own := shelf.line(heldLesson{l, name, live.Project, domain.Main})
			_, isKept := kept[own.id()]
			reviewed := isKept || own.text != l.Line() || indexOfID(lives[name].Approved, l.ID) >= 0
			if !reviewed && !slices.ContainsFunc(waits, func(w line) bool { return w.replaces.ID == l.ID }) {
				fresh = append(fresh, own)
			}
		}
	}
	shown, err := pageOf(slices.Concat(waiting, fresh), page)
	return client.LineQueue{Waiting: len(waiting), New: len(fresh), Lines: h.describeLines(shown, shelf, lives)}, err
}

func (h *Hub) describeLines(lines []line, shelf *shelf, lives map[string]domain.Life) []client.ReviewLine {
	lessons := make([]domain.Lesson, len(lines))
	for i, l := range lines {
		lessons[i] = l.Lesson
	}
	described := make([]client.ReviewLine, len(lines))
	for i, evidence := range h.describeEvidence(lessons) {
		l, live := lines[i], shelf.skills[lines[i].skill][domain.Main]
		d := client.ReviewLine{Lesson: describeLesson(l.Lesson, stateOf(l.branch), l.skill, l.project), Digest: l.digest(), Reasons: []string{}}
		d.Evidence, d.File, d.FileContent = evidence, l.File.Path, l.File.Content
		if l.replaces.ID != "" {
			d.Replaces = cmp.Or(live.editedText(l.replaces), l.replaces.Line())
		}
		if l.waits() {
			d.Reasons = whyLineWaits(l, live, lives[l.skill])
		}
		described[i] = d
	}
	return described
}

func whyLineWaits(l line, live version, life domain.Life) (reasons []string) {
	for _, finding := range risks(l.Lesson, live.Lessons) {
		reasons = append(reasons, finding.Detail)
	}
	switch {
	case l.replaces.ID == "":
	case live.editedText(l.replaces) != "":
		reasons = append(reasons, "it would replace a line that you edited")
	default:
		reasons = append(reasons, "it rewords a live line")
	}
	if life.Holds.Has(domain.HoldTeam) {
		reasons = append(reasons, domain.Hold{Code: domain.HoldTeam}.String())
	}
	if len(reasons) > 0 {
		return reasons
	}
	if life.Untried {
		return []string{inconclusiveReason}
	}
	return append([]string{"it is part of a version that needs approval"}, life.Holds.Strings()...)
}

// addWordings gives lessons the person's wording where they edited one, and the rewording that waits for a live one.
func (s *shelf) addWordings(lessons []client.Lesson) {
	edited, waiting := map[string]string{}, map[string]string{}
	for name, versions := range s.skills {
		live := versions[domain.Main]
		for _, l := range live.Lessons {
			edited[lessonID(live.Project, l)] = live.editedText(l)
		}
		for _, l := range versions.waitingLines(name) {
			waiting[l.id()] = l.text
		}
	}
	for i, l := range lessons {
		if l.State == client.Live && edited[l.ID] != "" {
			lessons[i].Text, lessons[i].Why, lessons[i].Edited = edited[l.ID], "", true
		}
		if l.State == client.Live || l.State == client.State(domain.Staging) {
			lessons[i].Rewording = waiting[l.ID]
		}
	}
}
