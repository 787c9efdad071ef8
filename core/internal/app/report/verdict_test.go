package report

import (
	"testing"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

func TestNoLineIsCreditedUntilItIsShown(t *testing.T) {
	for shown, want := range []client.EffectVerdict{client.NotShown, client.FailsLess} {
		counted := domain.Effect{HasCommand: true, Shown: shown, Before: domain.Rate{Ran: 6, Failed: 6}, After: domain.Rate{Ran: 6}}
		if got := describeEffect(domain.Lesson{Cause: "no berth"}, counted, time.Time{}).Verdict; got != want {
			t.Errorf("shown in %d sessions: got %q, want %q", shown, got, want)
		}
	}
}
