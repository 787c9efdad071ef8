package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// skillRoutes show and steer the library.
func skillRoutes(hub *core.Hub) []route {
	name, id, seen := param("name"), param("id"), query("commit")
	return []route{
		{"GET /skills", reader, "List the skills", plain(hub.Skills)},
		{"GET /skills/:name", reader, "Show one side of a skill", with2(name, query("side"), hub.Queries().Skill)},
		{"PUT /skills/:name", admin, "Edit a live skill's text", with2(name, body[client.EditRequest](), hub.Decisions().EditSkill)},
		{"GET /skills/:name/usage", reader, "Show how a skill has been used, and its candidates", with(name, hub.Queries().SkillUsage)},
		{"GET /skills/:name/log", reader, "List a skill's revisions", with(name, hub.Queries().SkillLog)},
		{"POST /skills/:name/approve", admin, "Release what waits for review; with a commit, only that version", with2(name, seen, hub.Decisions().ApproveSkill)},
		{"POST /skills/:name/reject", admin, "Reject what waits for review; with a commit, only that version", with2(name, seen, hub.Decisions().RejectSkill)},
		{"GET /skills/:name/diff", reader, "Compare two versions of a skill", with3(name, query("from"), query("to"), hub.Queries().DiffSkill)},
		{"GET /skills/:name/canary", reader, "Show a skill's open trial, and what came of its changes", with(name, hub.Queries().SkillTrials)},
		{"POST /skills/:name/promote", admin, "Make the version on trial live; with a commit, only that version", with2(name, seen, hub.Decisions().PromoteSkill)},
		{"POST /skills/:name/discard", admin, "Turn down the version on trial; with a commit, only that version", with2(name, seen, hub.Decisions().DiscardSkill)},
		{"POST /skills/:name/rollback", admin, "Make an earlier version live again; with a commit, only if that is still live", with3(name, query("to"), seen, hub.Decisions().RollbackSkill)},
		{"POST /skills/:name/freeze", admin, "Keep the live version as it is; with a commit, only that version", with2(name, seen, hub.Decisions().FreezeSkill)},
		{"POST /skills/:name/unfreeze", admin, "Let a skill be rewritten again; with a commit, only if that is its current version", with2(name, seen, hub.Decisions().UnfreezeSkill)},
		{"POST /skills/:name/retire", admin, "Take a skill from the agents; with a commit, only if that is its current version", with2(name, seen, hub.Decisions().RetireSkill)},
		{"POST /skills/:name/restore", admin, "Undo a retirement, a merge, a discard or the rejection of its last lessons; with a commit, only that version", with2(name, seen, hub.Decisions().RestoreSkill)},
		{"GET /skills/:name/merge", reader, "Say whether a skill should be merged into another", with(name, hub.EvaluateMerge)},
		{"POST /skills/:name/merge", admin, "Merge another skill into this one; with commit and from_commit, only those live versions", with2(name, mergeRequest(), hub.Decisions().MergeSkills)},

		{"POST /mine", reader, "Propose skills to retire and skills to write", readOnly(with(body[client.MineRequest](), hub.Proposals().Proposals))},
		{"POST /mine/:id/apply", admin, "Act on a proposal", with2(id, body[client.ApplyRequest](), hub.Proposals().ApplyProposal)},
		{"POST /mine/:id/dismiss", admin, "Keep a proposal out of the review queue", with(id, hub.Proposals().DismissProposal)},

		{"GET /review", reader, "List what waits for a person; members' edits only to admins", with2(callerRole(), page(), hub.Queries().ReviewQueue)},
		{"GET /review/lines", reader, "List the lines that wait, and then the new ones", with(page(), hub.Queries().ReviewLines)},
		{"POST /review/blocks/:id/decline", admin, "Keep a suggested block out of the review", with(id, hub.Queries().DeclineBlock)},
	}
}

func mergeRequest() input[client.MergeRequest] {
	parts := both(query("from"), both(query("commit"), query("from_commit")))
	return input[client.MergeRequest]{fields: parts.fields, read: func(c *fiber.Ctx) (client.MergeRequest, error) {
		p, err := parts.read(c)
		return client.MergeRequest{From: p.a, Commit: p.b.a, FromCommit: p.b.b}, err
	}}
}
