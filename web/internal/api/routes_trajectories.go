package api

import (
	"context"
	"path/filepath"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// trajectoryRoutes show what was read, and by which adapters.
func trajectoryRoutes(hub *core.Hub) []route {
	trajectoryPage := func(ctx context.Context, agent, project string, page client.Page) (client.TrajectoryPage, error) {
		return hub.Queries().TrajectoryPage(ctx, client.TrajectoryFilter{Agent: agent, Project: project, Page: page})
	}
	timeline := func(ctx context.Context, id, event string, page client.Page) (client.Timeline, error) {
		return hub.Queries().Timeline(ctx, client.TimelineRequest{ID: id, Event: event, Page: page})
	}
	report := func(ctx context.Context, project, since string) (client.Report, error) {
		return hub.Reports().Report(ctx, client.ReportRequest{Project: project, Since: since})
	}
	return []route{
		{"GET /report", reader, "Show what repeated failures and corrections cost, and what came of each live lesson",
			with2(operatorIf(query("project"), "naming a folder", filepath.IsAbs), query("since"), report)},
		{"GET /overview", reader, "Show what was learnt lately, the failures that recur, and activity by day", plain(hub.Queries().Overview)},

		{"GET /trajectories/list", reader, "List the sessions", plain(hub.Queries().Trajectories)},
		{"GET /trajectories/content", reader, "Show a session's events", with(query("id"), hub.Queries().Trajectory)},
		{"GET /trajectories/page", reader, "List a page of the sessions, newest first", with3(query("agent"), query("project"), page(), trajectoryPage)},
		{"GET /trajectories/timeline", reader, "Show a page of a session's events, with its atoms, failures and lessons", with3(query("id"), query("event"), page(), timeline)},

		{"GET /adapters", reader, "List the adapters", plain(hub.Adapters().Adapters)},
		{"GET /adapters/info", reader, "Show an adapter, and what it asks for", with(query("name"), hub.Adapters().Adapter)},
		{"POST /adapters/files", operator, "Add an adapter from a file", with(body[client.AddAdapterRequest](), hub.Adapters().AddAdapter)},
		{"DELETE /adapters/files", operator, "Remove a dropped-in adapter", with(query("name"), hub.Adapters().RemoveAdapter)},
		{"POST /adapters/trust", operator, "Grant one version of an adapter what it asks for", with(body[client.TrustAdapterRequest](), hub.Adapters().TrustAdapter)},
		{"DELETE /adapters/trust", operator, "Withdraw the trust in an adapter", with(query("name"), hub.Adapters().DistrustAdapter)},
		{"GET /adapters/skipped", operator, "List the logs that could not be read", plain(hub.Sessions().SkippedSources)},
		{"GET /adapters/read", operator, "Show a log's events, and store nothing", with(query("path"), hub.Sessions().Read)},
	}
}
