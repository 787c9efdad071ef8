package ui

import (
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

// lineView is a line with what its forms need. CSRF is empty for a visitor who may not decide on it.
type lineView struct {
	client.ReviewLine
	CSRF string
}

func viewLine(p page, l client.ReviewLine) lineView {
	if !p.Me.IsAdmin() {
		return lineView{ReviewLine: l}
	}
	return lineView{l, p.CSRF}
}

type newLinesPage struct {
	Lines []client.ReviewLine
	Pager pager
}

// newLines shows the live lines that nobody has kept in a review yet.
func newLines(v *visit) error {
	part := v.page(20)
	queue, err := v.hub.ReviewLines(v.ctx, client.Page{Limit: 1})
	if err != nil {
		return err
	}
	if queue, err = v.hub.ReviewLines(v.ctx, client.Page{Offset: queue.Waiting + part.Offset, Limit: part.Limit}); err != nil {
		return err
	}
	if len(queue.Lines) == 0 && part.Offset > 0 { // the list has shrunk since the link was made
		return v.Redirect("/review/new", fiber.StatusSeeOther)
	}
	return v.render("review-new", "New lines", newLinesPage{queue.Lines, v.pager(part, queue.New)})
}

// refusedEdit is a wording that the hub refused. It is shown again, so that nothing typed is lost.
type refusedEdit struct {
	Line    lineView
	Refusal *failure
}

// decideLine keeps, edits or rejects the line that a form showed.
func decideLine(v *visit) (err error) {
	var l client.ReviewLine
	l.ID, l.Digest, l.State, l.Text = v.FormValue("id"), v.FormValue("seen"), client.State(v.FormValue("state")), v.FormValue("text")
	if l.ID == "" || l.Digest == "" {
		return fiber.ErrBadRequest
	}
	back := "/review"
	if l.State == client.Live {
		back = "/review/new"
	}
	var result client.LessonOutcome
	var done string
	switch v.FormValue("choice") {
	case "keep":
		result, err = v.hub.ApproveLesson(v.ctx, l.ID, l.Digest)
		done = "Kept: the line is live in `" + result.Skill + "`."
	case "edit":
		if result, err = v.hub.EditLesson(v.ctx, l.ID, client.LessonEdit{Text: strings.Join(strings.Fields(l.Text), " "), Seen: l.Digest}); err != nil {
			refused := refusedEdit{lineView{l, v.formToken}, failureOf(err)}
			v.Status(refused.Refusal.Status)
			return v.render("review-edit", "Edit a line", refused)
		}
		done = "Your wording is live in `" + result.Skill + "`."
	case "discard":
		result, err = v.hub.DiscardRewording(v.ctx, l.ID, l.Digest)
		done = "The live line stays as it is."
	case "reject":
		outcome, err := v.hub.Expecting(l.Digest).RejectLesson(v.ctx, l.ID)
		return v.afterRejection(back, outcome, err)
	default:
		return fiber.ErrBadRequest
	}
	if err != nil {
		return v.refused(back, err)
	}
	return v.done(back, done, except(result.Outcome, result.Skill, client.SkillCreated, client.SkillUpdated))
}
