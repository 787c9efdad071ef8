package ui

import (
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/sdk/client"
)

func TestActivityIsStackedByDayOrWeek(t *testing.T) {
	on := func(day int, agent string, n int) client.Activity {
		return client.Activity{Day: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC), Agent: agent, Trajectories: n}
	}
	days := chartActivity([]client.Activity{on(20, "a", 1), on(20, "b", 3), on(21, "a", 2)})
	if top := days.Bars[1]; days.Unit != "day" || days.Most != 4 || top.Y != 0 || top.Height != 75 || top.Title != "b, day of 20 Jan: 3 sessions" {
		t.Errorf("got %+v", days)
	}
	weeks := chartActivity([]client.Activity{on(1, "a", 1), on(194, "a", 2), on(200, "a", 3)})
	if weeks.Unit != "week" || weeks.Most != 5 || len(weeks.Bars) != 2 || weeks.Agents[0].Total != 6 {
		t.Errorf("got %+v", weeks)
	}
}

func TestOpenTrialClaimsOnlyWhatItsIntervalShows(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		want      string
	}{{0, 0, "no sessions that can be compared"}, {-1, 3, "could be chance"}, {0.5, 2.5, "1.5 points ahead"}, {-7, -1, "4.0 points behind"}} {
		got := chartTrial(client.Trial{Outcome: client.TrialOpen, Compared: c.low != c.high, Low: c.low, High: c.high, Difference: (c.low + c.high) / 2})
		if !strings.Contains(got.Verdict, c.want) || got.LowAt < 0 || got.LowAt+got.Span > 100 || (got.LowAt > 50) != (c.low > 0) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
