package ui

import (
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/knack/knack/sdk/client"
)

type trajectoriesPage struct {
	Query   string
	Filters []choice
	// Since, Until and Failures narrow a search.
	Since, Until string
	Failures     bool
	// Rows are listed without a query, and Hits with one.
	Rows     []trajectoryRow
	Hits     []client.TrajectoryHit
	Warnings []string
	Pager    pager
	// Unseen says that no session holds the query's text.
	Unseen bool
	// Any says that the hub has a trajectory.
	Any bool
}

type trajectoryRow struct {
	client.TrajectorySummary
	URL string
}

// mostSessionHits is lower than for skills, since each hit is read from its session.
const mostSessionHits = 20

func trajectories(v *visit) error {
	filter := client.TrajectoryFilter{Agent: v.Query("agent"), Project: v.Query("project"), Page: v.page(50)}
	list, err := v.hub.TrajectoryPage(v.ctx, filter)
	if err != nil {
		return err
	}
	project, agent := v.choice("project", "Project", list.Projects), v.choice("agent", "Agent", list.Agents)
	p := trajectoriesPage{Query: strings.TrimSpace(v.Query("q")), Filters: []choice{project, agent}, Any: len(list.Agents) > 0}
	p.Since, p.Until, p.Failures = v.Query("since"), v.Query("until"), v.Query("failures") != ""
	if p.Query == "" {
		for _, t := range list.Items {
			p.Rows = append(p.Rows, trajectoryRow{t, trajectoryURL(t.Agent, t.ID)})
		}
	} else {
		req := client.SearchRequest{
			Query: p.Query, Project: filter.Project, Agent: filter.Agent, Failures: p.Failures,
			TopK: mostSessionHits, Rerank: new(false),
		}
		if err := req.SetDays(p.Since, p.Until, time.UTC); err != nil {
			return fiber.NewError(fiber.StatusBadRequest, err.Error())
		}
		found, err := v.hub.SearchTrajectories(v.ctx, req)
		if err != nil {
			return err
		}
		list.Total, p.Hits, p.Warnings = len(found.Results), cut(found.Results, filter.Page), found.Warnings
		p.Unseen = found.Unseen
	}
	p.Pager = v.pager(filter.Page, list.Total, "q", "project", "agent", "since", "until", "failures")
	return v.render("trajectories", "Sessions", p)
}

// stepsPerPage is the number of events on a page of a timeline.
const stepsPerPage = 200

// stepURL links, from a trajectory's URL, to the event that has an index.
func stepURL(index int) string {
	return "?from=" + strconv.Itoa(index/stepsPerPage*stepsPerPage) + "#e" + strconv.Itoa(index)
}
