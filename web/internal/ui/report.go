package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/knack/knack/sdk/client"
)

type reportPage struct {
	client.Report
	// Period is the start that was asked for, and Periods those on offer.
	Period  string
	Periods []period
	Chart   weekChart
	// Rows are the page's part of the repeated failures.
	Rows  []client.Repeat
	Pager pager
	// Told are the lessons of which something is known, and Needless those that are proposed for retirement.
	Told, Needless []client.Lesson
}

type period struct{ Since, Label string }

// weekChart has a stack for each week: repeated failures, and repeated corrections on top.
type weekChart struct {
	From, To time.Time
	// Most is the height of the tallest stack.
	Most                  int
	Failures, Corrections int
	Bars                  []bar
}

func report(v *visit) (err error) {
	p := reportPage{Period: cmp.Or(v.Query("since"), "30d")}
	if p.Report, err = v.hub.Report(v.ctx, client.ReportRequest{Project: v.Query("project"), Since: p.Period}); err != nil {
		return err
	}
	p.Periods = []period{{"7d", "Last 7 days"}, {"30d", "Last 30 days"}, {"90d", "Last 90 days"}, {"365d", "Last year"}, {"all", "All time"}}
	if !slices.ContainsFunc(p.Periods, func(offered period) bool { return offered.Since == p.Period }) {
		p.Periods = append(p.Periods, period{p.Period, "Since " + p.Since.Format("2 Jan 2006")})
	}
	const rows, corrections, lessons = 20, 20, 50
	page := v.page(rows)
	p.Rows, p.Pager = cut(p.Repeated, page), v.pager(page, len(p.Repeated), "project", "since")
	p.Corrections, p.Chart = cut(p.Corrections, client.Page{Limit: corrections}), chartWeeks(p.Weeks)
	for _, l := range p.Lessons {
		if l.Effect.NeverNeeded {
			p.Needless = append(p.Needless, l)
		} else if l.Effect.HasNews() && len(p.Told) < lessons {
			p.Told = append(p.Told, l)
		}
	}
	return v.render("report", "Report", p)
}

func chartWeeks(weeks []client.Week) (chart weekChart) {
	for _, w := range weeks {
		chart.Most = max(chart.Most, w.Failures+w.Corrections)
		chart.Failures, chart.Corrections = chart.Failures+w.Failures, chart.Corrections+w.Corrections
	}
	if chart.Most == 0 {
		return chart
	}
	const failureColour, correctionColour = 1, 0
	chart.From, chart.To = weeks[0].Start, weeks[len(weeks)-1].Start
	slot := share(1, len(weeks))
	width := min(slot*3/4, 10)
	for i, w := range weeks {
		top := percent(100)
		stack := func(n, colour int, noun string) {
			if n > 0 {
				top -= share(n, chart.Most)
				title := fmt.Sprintf("Week of %s: %s, in %s", w.Start.Format("2 Jan"), count(n, noun), count(w.Sessions, "session"))
				chart.Bars = append(chart.Bars, bar{slot*percent(i) + (slot-width)/2, top, width, share(n, chart.Most), colour, title})
			}
		}
		stack(w.Failures, failureColour, "repeated failure")
		stack(w.Corrections, correctionColour, "repeated correction")
	}
	return chart
}

// spentTime and spentTokens return "" if the logs do not say.
func spentTime(c client.Cost) string {
	if c.Seconds == nil {
		return ""
	}
	return span(int(*c.Seconds)) + orMore(c.Untimed)
}

func spentTokens(c client.Cost) string {
	if c.Tokens == nil {
		return ""
	}
	return number(int(*c.Tokens)) + orMore(c.Unmetered)
}

func orMore(uncounted int) string {
	if uncounted > 0 {
		return "+"
	}
	return ""
}
