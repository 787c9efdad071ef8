package ui

import (
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

type editPage struct {
	client.SkillVersion
	Edit    client.EditRequest
	Refusal *failure
	// Since is the diff from the base of a refused edit to the live version.
	Since string
}

func editForm(v *visit) error {
	live, err := v.hub.Skill(v.ctx, v.param("name"), "")
	switch {
	case err != nil:
		return err
	case !v.me.IsAdmin():
		return fiber.NewError(fiber.StatusForbidden, "only an admin can edit a skill here\nhint: a member edits the installed copy, and `knack sync` proposes that to the team")
	case live.Main == "":
		return fiber.NewError(fiber.StatusBadRequest, "only a live skill can be edited\nhint: approve or restore it first")
	}
	return v.render("edit", "Edit "+live.Name, editPage{SkillVersion: live, Edit: client.EditRequest{Text: live.Text, Base: live.Commit}})
}

func saveEdit(v *visit) error {
	name, edit := v.param("name"), client.EditRequest{Text: v.FormValue("text"), Base: v.FormValue("base")}
	outcome, err := v.hub.EditSkill(v.ctx, name, edit)
	if err != nil {
		// The form comes back as it was sent, so that nothing typed is lost.
		p := editPage{Edit: edit, Refusal: failureOf(err)}
		if p.SkillVersion, err = v.hub.Skill(v.ctx, name, ""); err != nil {
			p.Name = name
		} else if since, err := v.hub.DiffSkill(v.ctx, name, edit.Base, "main"); err == nil && edit.Base != "" {
			p.Since = since.Text
		}
		v.Status(p.Refusal.Status)
		return v.render("edit", "Edit "+name, p)
	}
	if !slices.ContainsFunc(outcome.Skills, func(c client.SkillChange) bool { return c.Name == name }) {
		return v.done(skillURL(name), "The live version already says that, so nothing was changed.", outcome)
	}
	return v.done(skillURL(name), "Saved. Agents get your version from their next run.", except(outcome, name, client.SkillUpdated))
}
