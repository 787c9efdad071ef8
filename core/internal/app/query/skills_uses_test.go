package query

import (
	"testing"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

func TestCountUses(t *testing.T) {
	now := time.Date(2026, time.May, 1, 0, 0, 0, 0, time.UTC)
	use := func(skill, side string, daysAgo, score int) domain.Use {
		return domain.Use{Skill: skill, Side: side, Time: now.AddDate(0, 0, -daysAgo), Verdict: domain.Verdict{Score: score}}
	}
	hit := client.Skill{Name: "test"}
	countUses(&hit, map[string][]domain.Use{
		"recent":       {use("test", "main", 1, 9), use("lint", "staging", 1, 1)},
		"two versions": {use("test", "main", 29, 6), use("test", "main", 28, 6)},
		"old":          {use("test", "main", 31, 1)},
		"both sides":   {use("test", "main", 1, 1), use("test", "staging", 2, 1)},
		"not judged":   {use("test", "main", 1, 0)},
		"another":      {use("lint", "main", 1, 1)},
	}, now)
	if hit.Uses != 5 || hit.Scores != 2 || hit.Mean != 7.5 {
		t.Errorf("got %+v", hit)
	}
}
