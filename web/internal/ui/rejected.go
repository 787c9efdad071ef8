package ui

import (
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

const rejectedURL = "/review/rejected"

type rejectedPage struct {
	Lessons []client.Lesson
	Pager   pager
}

// rejectedLessons lists the lessons that were rejected, so that each can be restored.
func rejectedLessons(v *visit) error {
	all, err := v.hub.Lessons(v.ctx)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(l client.Lesson) bool { return l.State != client.Rejected })
	part := v.page(50)
	if part.Offset > 0 && part.Offset >= len(all) { // the list has shrunk since the link was made
		return v.Redirect(rejectedURL, fiber.StatusSeeOther)
	}
	return v.render("review-rejected", "Rejected lessons", rejectedPage{cut(all, part), v.pager(part, len(all))})
}

// rejectLesson acts on the button below a lesson on its skill's page.
func rejectLesson(v *visit) error {
	outcome, err := v.hub.Expecting(v.FormValue("seen")).RejectLesson(v.ctx, v.param("id"))
	return v.afterRejection(v.pageOf(v.param("name")), outcome, err)
}

func (v *visit) afterRejection(path string, outcome client.Outcome, err error) error {
	switch {
	case err != nil:
		return v.refused(path, err)
	case len(outcome.Lessons) == 0: // it had been rejected already
		return v.stale(path)
	}
	return v.done(path, "The line is out. You can restore it under Review, on the tab Rejected.", outcome)
}

func restoreLesson(v *visit) error {
	id := v.FormValue("id")
	if id == "" {
		return fiber.ErrBadRequest
	}
	outcome, err := v.hub.RestoreLesson(v.ctx, id)
	switch {
	case err != nil:
		return v.refused(rejectedURL, err)
	case len(outcome.Skills) == 0:
		return v.done(rejectedURL, "The rejection is undone, but no skill has changed yet. The lesson returns with its skill's next rewrite, if its evidence still holds.", outcome)
	}
	return v.done(rejectedURL, "The rejection is undone.", outcome)
}
