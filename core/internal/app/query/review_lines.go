package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// ReviewLines lists a page of the lines to review: those that wait, and then the live ones that the person has not kept yet.
func (svc *Service) ReviewLines(_ context.Context, page client.Page) (queue client.LineQueue, _ error) {
	shelf, err := svc.skillset.ViewShelf()
	lives, _, livesErr := svc.views.lives.All()
	kept, keptErr := svc.store.Kept().All()
	if err := errors.Join(err, livesErr, keptErr); err != nil {
		return queue, err
	}
	var waiting, fresh []skillset.Line
	for _, name := range shelf.Names() {
		s := shelf.Skills[name]
		waits, live := s.WaitingLines(name), s[domain.Main]
		waiting = append(waiting, waits...)
		for _, l := range live.Lessons {
			own := shelf.Line(skillset.HeldLesson{Lesson: l, Skill: name, Project: live.Project, Branch: domain.Main})
			_, isKept := kept[own.PublicID()]
			reviewed := isKept || (l.IsRemembered() && len(l.Evidence) == 0 && live.Upstream == nil) || own.Wording != l.Line() || skillset.IndexOfID(lives[name].Approved, l.ID) >= 0
			if !reviewed && !slices.ContainsFunc(waits, func(w skillset.Line) bool { return w.Replaces.ID == l.ID }) {
				fresh = append(fresh, own)
			}
		}
	}
	blocks, err := svc.suggestedBlocks(shelf, kept)
	if err != nil {
		return queue, err
	}
	shown, err := lists.Page(slices.Concat(waiting, fresh), page)
	return client.LineQueue{Waiting: len(waiting), New: len(fresh), Lines: svc.describeLines(shown, shelf, lives), Blocks: blocks, Arrivals: arrivals(shelf)}, err
}

func arrivals(shelf *skillset.Shelf) []client.Arrival {
	all := []client.Arrival{}
	for _, name := range shelf.Names() {
		if s := shelf.Skills[name]; s.OfferWaits() {
			offer := s[domain.Review]
			all = append(all, client.Arrival{Skill: name, Commit: offer.Commit, Lines: strings.Split(offer.Imported.Files[domain.SkillFile], "\n")})
		}
	}
	return all
}

func (svc *Service) describeLines(lines []skillset.Line, shelf *skillset.Shelf, lives map[string]domain.Life) []client.ReviewLine {
	lessons := make([]domain.Lesson, len(lines))
	for i, l := range lines {
		lessons[i] = l.Lesson
	}
	described := make([]client.ReviewLine, len(lines))
	for i, evidence := range svc.describeEvidence(lessons) {
		l, live := lines[i], shelf.Skills[lines[i].Skill][domain.Main]
		d := client.ReviewLine{Lesson: skillset.DescribeLesson(l.Lesson, skillset.StateOf(l.Branch), l.Skill, l.Project), Reasons: []string{}}
		d.Digest, d.Evidence, d.File, d.FileContent = l.Digest(), evidence, l.File.Path, l.File.Content
		if l.Replaces.ID != "" {
			d.Replaces = cmp.Or(live.EditedText(l.Replaces), l.Replaces.Line())
		}
		if l.Waits() {
			d.Reasons = whyLineWaits(l, live, lives[l.Skill])
		}
		described[i] = d
	}
	return described
}

func whyLineWaits(l skillset.Line, live skillset.Version, life domain.Life) (reasons []string) {
	for _, finding := range skillset.Risks(l.Lesson, live.Lessons) {
		reasons = append(reasons, finding.Detail)
	}
	switch {
	case l.Replaces.ID == "":
	case live.EditedText(l.Replaces) != "":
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
