// Package api maps the routes of the REST API to a hub's methods.
package api

import (
	"path/filepath"
	"slices"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// routes is the whole API: the router, the roles and the OpenAPI document are
// all made from it. The first route that matches is taken, and a GET changes nothing.
// Any other goes to the audit log unless it is readOnly. Each tenant has a table, bound to its own hub.
func routes(hub *core.Hub, g *gate) []route {
	name, id, path := param("name"), param("id"), query("path")
	project := operatorIf(query("project"), "naming a folder", filepath.IsAbs)
	search := adminIf(body[client.SearchRequest](), "asking a model to rerank", func(r client.SearchRequest) bool { return r.Rerank != nil && *r.Rerank })
	failure := operatorIf(body[client.HintRequest](), "naming a folder or a session", func(r client.HintRequest) bool { return r.Cwd != "" || r.Session != "" })
	render := operatorIf(body[client.RenderRequest](), "naming a folder", func(r client.RenderRequest) bool { return r.Dir != "" })
	source := operatorIf(body[client.ImportRequest](), "naming a path or a URL", func(r client.ImportRequest) bool { return r.Source != "" || r.Dir != "" })
	forget := operatorIf(body[client.ForgetRequest](), "naming a folder", func(r client.ForgetRequest) bool { return filepath.IsAbs(r.Project) })
	rule := operatorIf(body[client.RememberRequest](), "naming a folder", func(r client.RememberRequest) bool { return filepath.IsAbs(r.Project) || r.Dir != "" })
	reply := operatorIf(body[client.ProposeRequest](), "naming a folder", func(r client.ProposeRequest) bool { return filepath.IsAbs(r.Project) || r.Dir != "" })
	return slices.Concat([]route{
		{"GET /health", anyone, "Say that the hub is up", plain(health)},
		{"GET /ready", anyone, "Say that the hub can take requests: it is not stopping, and its database answers", ready(hub)},
		{"GET /status", reader, "Sum up what has been read, learnt, installed and spent", with(callerRole(), hub.Queries().Status)},
		{"GET /check", admin, "Test that the store, the repositories and the links agree", plain(hub.Maintenance().Check)},
		{"POST /repair", operator, "Rebuild all that is derived, and then check", anyTenant(plain(hub.Maintenance().Repair))},
		{"POST /backup", operator, "Write the whole home to a file", with(body[client.BackupRequest](), hub.Maintenance().Backup)},
		{"POST /restore", operator, "Make the home what a backup holds, and serve that", with(body[client.RestoreRequest](), hub.Maintenance().Restore)},
		{"POST /doctor", operator, "Examine the settings, models, adapters and links", readOnly(plain(hub.Maintenance().Doctor))},

		{"POST /learn", operator, "Run one pass of the pipeline", anyTenant(learn(hub, g))},
		{"POST /install", operator, "Make agents' folders agree with the live skills", with(body[client.InstallRequest](), hub.Delivery().Install)},
		{"POST /uninstall", operator, "Take back all that was installed", with(body[client.InstallRequest](), hub.Delivery().Uninstall)},
		{"GET /backtest", reader, "Count the failures that already had a fix", with(project, hub.Mining().Backtest)},
		{"POST /import", admin, "Take in skills from an archive, a folder, a git URL or xskill", with(source, hub.Transfer().Import)},
		{"POST /adopt", operator, "Follow skills that the person keeps in folders of their own", with(body[client.AdoptRequest](), hub.Transfer().Adopt)},
		{"POST /unadopt", operator, "Stop following adopted skills", with(body[client.UnadoptRequest](), hub.Transfer().Unadopt)},

		{"POST /export", reader, "Pack live skills as a bundle, or in another format", readOnly(with(body[client.ExportRequest](), hub.Transfer().Export))},
		{"POST /export/repo", operator, "Write a project's skills and rules into its checkout, as files to commit", with(body[client.RepoExportRequest](), hub.Transfer().ExportToRepo)},

		{"POST /hint", reader, "Give the known fix for a command's failure", readOnly(with(failure, hub.Delivery().Hint))},
		{"GET /runnables", reader, "List the skills that can be run", plain(hub.Delivery().Runnables)},
		{"POST /skills/:name/render", reader, "Fill in a runnable skill's prompt or plan, and run nothing", readOnly(with2(name, render, hub.Delivery().RenderSkill))},
		{"POST /forge", admin, "Draft a runnable skill from one run", with(body[client.ForgeRequest](), hub.Proposals().ForgeSkill)},
		{"POST /skills/:name/ask", admin, "Put a skill's template to the model", with2(name, render, hub.Delivery().AskSkill)},

		{"POST /remember", admin, "Dictate a rule, or propose one as an agent", with(rule, hub.Rules().Remember)},
		{"GET /lessons", reader, "List the lessons", plain(hub.Lessons)},
		{"GET /lessons/why-not", reader, "Say what became of the findings that hold some words", with2(project, query("words"), hub.Mining().WhyNot)},
		{"PUT /lessons/:id", admin, "Reword a live or waiting line, which is then live", with2(id, body[client.LessonEdit](), hub.Decisions().EditLesson)},
		{"POST /lessons/:id/approve", admin, "Release one waiting line, or keep a live one", with2(id, query("seen"), hub.Decisions().ApproveLesson)},
		{"POST /lessons/:id/discard", admin, "Turn down the rewording that waits for a live line", with2(id, query("seen"), hub.Decisions().DiscardRewording)},
		{"POST /lessons/:id/reject", admin, "Take a lesson out until it is restored; with seen, only if that is still its digest", with2(id, query("seen"), hub.Decisions().RejectLesson)},
		{"POST /lessons/:id/restore", admin, "Undo a lesson's rejection", with(id, hub.Decisions().RestoreLesson)},

		{"GET /dossier", admin, "Give the request from which a model writes a project's skills", with(project, hub.Mining().Dossier)},
		{"POST /propose", admin, "Check a writer's reply, and install what passes", with(reply, hub.Mining().Propose)},

		{"GET /projects", admin, "List the projects", plain(hub.Sessions().Projects)},
		{"POST /projects/join", admin, "Make two projects one", with(body[client.ProjectPair](), hub.Maintenance().JoinProjects)},
		{"POST /projects/part", admin, "Make two remotes or folders of one project different projects", with(body[client.ProjectPair](), hub.Maintenance().PartProjects)},
		{"GET /projects/find", reader, "Find a project by its ID, its name or a folder", with(project, hub.Sessions().FindProject)},

		{"POST /skills/search", reader, "Find the skills for a task or an error", readOnly(with(search, hub.SearchSkills))},
		{"POST /trajectories/search", reader, "Find the sessions for a task or an error", readOnly(with(search, hub.Search().SearchTrajectories))},
		{"POST /reindex", admin, "Build the search index again", with(body[client.ReindexRequest](), hub.Search().Reindex)},

		{"GET /registry/dirs", operator, "List the folders that are searched for logs", plain(hub.Registry)},
		{"POST /registry/dirs", operator, "Register a folder", with(body[client.FolderRequest](), hub.Register)},
		{"DELETE /registry/dirs", operator, "Stop searching a folder", with(path, hub.Sessions().Unregister)},

		{"GET /ignored", operator, "List the ignored projects", anyTenant(plain(hub.Maintenance().Ignored))},
		{"POST /ignored", operator, "Keep a project out of the store", with(body[client.IgnoreRequest](), hub.Maintenance().Ignore)},
		{"DELETE /ignored", operator, "Stop ignoring a project", anyTenant(with(path, hub.Maintenance().Unignore))},

		{"POST /forget", admin, "Erase a session, a project or a person", with(forget, hub.Maintenance().Forget)},

		{"POST /team/sync", reader, "Give a member what has changed in their projects' skills", readOnly(with2(caller(), body[client.OfferRequest](), hub.Team().Offer))},
		{"POST /team/upload", member, "Take a member's events and hand edits", frequent(with2(caller(), body[client.Upload](), hub.Team().Upload))},
		{"POST /team/retract", member, "Forget sessions that the caller uploaded", with2(caller(), body[client.Retraction](), hub.Maintenance().Retract)},
		{"GET /team", admin, "List the members, and say whether skills wait for approval", plain(hub.Team().Team)},
		{"POST /team/settings", admin, "Turn approval on or off", with(body[client.TeamSettings](), hub.Team().SetTeam)},
		{"GET /team/quota", admin, "Show the tenant's quotas, and how much of them it uses", plain(hub.Team().Quota)},
		{"POST /team/quota", operator, "Set the tenant's quotas", anyTenant(with(body[client.QuotaChange](), hub.Team().SetQuota))},
		{"GET /team/edits", admin, "List members' edits that wait", plain(hub.Team().MemberEdits)},
		{"POST /team/edits/:id/approve", admin, "Make a member's edit live", with(id, hub.Team().ApproveEdit)},
		{"POST /team/edits/:id/reject", admin, "Turn a member's edit down", with(id, hub.Team().RejectEdit)},

		{"GET /membership", operator, "Describe this machine's tie to a team's hub", plain(hub.Member().Membership)},
		{"POST /membership", operator, "Join a team's hub", with(body[client.ConnectRequest](), hub.Member().Connect)},
		{"POST /membership/relay", operator, "Pass a request on to the team's hub", readOnly(with(body[client.RelayRequest](), hub.Member().Relay))},
		{"DELETE /membership", operator, "Leave the team's hub", plain(hub.Member().Disconnect)},
		{"POST /membership/shared", operator, "Opt a checkout's project in", with(body[client.ShareRequest](), hub.Member().Share)},
		{"DELETE /membership/shared", operator, "Opt a project out", with(query("project"), hub.Member().Unshare)},
		{"POST /membership/sync", operator, "Read new logs, exchange once with the team's hub, and install", with(body[client.SyncRequest](), hub.Member().Sync)},

		{"GET /whoami", reader, "Describe the caller's token", whoami()},
		{"GET /tokens", admin, "List the tokens", plain(hub.Auth().Tokens)},
		{"POST /tokens", admin, "Make a token", with(body[client.TokenRequest](), hub.CreateToken)},
		{"DELETE /tokens/:name", admin, "Revoke a token", with(name, hub.Auth().RevokeToken)},
		{"GET /audit", admin, "Page through the log of changes, newest first", with(auditPage(), hub.Auth().Audit)},
	}, skillRoutes(hub), trajectoryRoutes(hub))
}
