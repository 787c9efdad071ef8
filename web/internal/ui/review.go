package ui

import (
	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

type reviewPage struct {
	Items []client.ReviewItem
	Pager pager
}

func review(v *visit) error {
	part := v.page(20)
	queue, err := v.hub.ReviewQueue(v.ctx, part)
	if err != nil {
		return err
	}
	if len(queue.Items) == 0 && part.Offset > 0 { // the queue has shrunk since the link was made
		return v.Redirect("/review", fiber.StatusSeeOther)
	}
	return v.render("review", "Review", reviewPage{queue.Items, v.pager(part, queue.Total)})
}

// decide approves or rejects an item. The item's ID names the version that the page showed.
func decide(v *visit) (err error) {
	kind, name, id, choice := client.ReviewKind(v.FormValue("kind")), v.FormValue("skill"), v.FormValue("id"), v.FormValue("choice")
	if (choice != "approve" && choice != "reject") || id == "" {
		return fiber.ErrBadRequest
	}
	var outcome client.Outcome
	switch approve := choice == "approve"; {
	case kind == client.ReviewEdit && approve:
		outcome, err = v.hub.ApproveEdit(v.ctx, id)
	case kind == client.ReviewEdit:
		outcome, err = v.hub.RejectEdit(v.ctx, id)
	case kind == client.ReviewProposal && approve:
		var applied client.Applied
		applied, err = v.hub.ApplyProposal(v.ctx, id, client.ApplyRequest{})
		outcome = applied.Outcome
	case kind == client.ReviewProposal:
		_, err = v.hub.DismissProposal(v.ctx, id)
	case approve:
		outcome, err = v.hub.ApproveSkill(v.ctx, name, id)
	default:
		outcome, err = v.hub.RejectSkill(v.ctx, name, id)
	}
	switch {
	case err != nil:
		return v.refused("/review", err)
	case choice == "reject":
		return v.done("/review", "Rejected the change to `"+name+"`.", except(outcome, name, client.SkillRejected))
	}
	return v.done("/review", "Approved the change to `"+name+"`.", outcome)
}
