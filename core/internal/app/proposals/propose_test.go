package proposals

import (
	"testing"
	"time"

	"github.com/knack/knack/core/internal/propose"
)

func TestAProposalCanBeAppliedOnLaterDays(t *testing.T) {
	f := Finding{Proposal: propose.Proposal{Signal: propose.NeverFollowed, Skill: "test-shop"}}
	made := time.Date(2026, time.March, 1, 23, 0, 0, 0, time.UTC)
	for days, want := range map[int]bool{0: true, 1: true, 30: true, 31: false} {
		_, day, ok := findingWith(f.ID(made), []Finding{f}, made.AddDate(0, 0, days))
		if ok != want || (ok && !day.Equal(made)) {
			t.Errorf("after %d days: found %v, made on %v", days, ok, day)
		}
	}
}
