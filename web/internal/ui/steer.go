package ui

import (
	"context"
	"slices"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

// steer acts on one of a skill's buttons. The form names the version that the page showed.
func steer(v *visit) error {
	hub := v.hub.Expecting(v.FormValue("commit"))
	rollback := func(ctx context.Context, name string) (client.Outcome, error) {
		return hub.RollbackSkill(ctx, name, v.FormValue("to"))
	}
	action, ok := map[string]struct {
		do func(context.Context, string) (client.Outcome, error)
		// done is the sentence that tells of change.
		change client.Change
		done   string
	}{
		"promote":  {hub.PromoteSkill, client.SkillPromoted, "The version on trial is now live."},
		"discard":  {hub.DiscardSkill, client.SkillDiscarded, "The version on trial was discarded."},
		"rollback": {rollback, client.SkillUpdated, "The earlier version is live again. The one that it replaced stays in the history."},
		"freeze":   {hub.FreezeSkill, client.SkillFrozen, "Frozen: it will not be rewritten."},
		"unfreeze": {hub.UnfreezeSkill, client.SkillUnfrozen, "It can be rewritten again."},
		"retire":   {hub.RetireSkill, client.SkillRetired, "Retired, and taken from the agents. Restore brings it back."},
		"restore":  {hub.RestoreSkill, client.SkillRestored, "Restored."},
	}[v.Params("action")]
	if !ok {
		return fiber.ErrNotFound
	}
	name := v.param("name")
	outcome, err := action.do(v.ctx, name)
	switch {
	case err != nil:
		return v.refused(v.pageOf(name), err)
	case len(outcome.Skills) == 0 && slices.Contains([]client.Change{client.SkillFrozen, client.SkillUnfrozen, client.SkillRetired}, action.change):
		return v.stale(v.pageOf(name)) // it was in that state already
	}
	return v.done(v.pageOf(name), action.done, except(outcome, name, action.change))
}

// pageOf returns a skill's page, or the list if the skill is gone. One that was never live goes with its last lesson.
func (v *visit) pageOf(name string) string {
	if _, err := v.hub.Skill(v.ctx, name, ""); err != nil {
		return "/skills"
	}
	return skillURL(name)
}
