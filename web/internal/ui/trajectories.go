package ui

import (
	"strconv"
	"strings"

	"github.com/knack/knack/sdk/client"
)

type trajectoriesPage struct {
	Query   string
	Filters []choice
	Rows    []trajectoryRow
	Pager   pager
	// Any says that the hub has a trajectory.
	Any bool
}

type trajectoryRow struct {
	client.TrajectorySummary
	URL string
}

func trajectories(v *visit) error {
	filter := client.TrajectoryFilter{Agent: v.Query("agent"), Project: v.Query("project"), Page: v.page(50)}
	list, err := v.hub.TrajectoryPage(v.ctx, filter)
	if err != nil {
		return err
	}
	project, agent := v.choice("project", "Project", list.Projects), v.choice("agent", "Agent", list.Agents)
	p := trajectoriesPage{Query: strings.TrimSpace(v.Query("q")), Filters: []choice{project, agent}, Any: len(list.Agents) > 0}
	if p.Query == "" {
		for _, t := range list.Items {
			p.Rows = append(p.Rows, trajectoryRow{t, trajectoryURL(t.Agent, t.ID)})
		}
	} else {
		found, err := v.hub.SearchTrajectories(v.ctx, client.SearchRequest{Query: p.Query, Project: filter.Project, TopK: mostHits, Rerank: new(false)})
		if err != nil {
			return err
		}
		for _, hit := range found.Results {
			if !agent.refuses(hit.Agent) {
				summary := client.TrajectorySummary{Trajectory: hit.Trajectory, Intent: hit.Atom.Intent}
				p.Rows = append(p.Rows, trajectoryRow{summary, trajectoryURL(hit.Agent, hit.ID) + stepURL(hit.Atom.From)})
			}
		}
		list.Total, p.Rows = len(p.Rows), cut(p.Rows, filter.Page)
	}
	p.Pager = v.pager(filter.Page, list.Total, "q", "project", "agent")
	return v.render("trajectories", "Sessions", p)
}

// stepsPerPage is the number of events on a page of a timeline.
const stepsPerPage = 200

// stepURL links, from a trajectory's URL, to the event that has an index.
func stepURL(index int) string {
	return "?from=" + strconv.Itoa(index/stepsPerPage*stepsPerPage) + "#e" + strconv.Itoa(index)
}
