package ui

import (
	"fmt"
	"math"

	"github.com/knack/knack/sdk/client"
)

// trialChart shows each side's mean out of 10, and the interval of their difference on an axis from -Reach to Reach.
type trialChart struct {
	client.Trial
	Verdict                   string
	MainWidth, StagingWidth   percent
	Reach                     float64
	LowAt, DifferenceAt, Span percent
}

func chartTrial(t client.Trial) trialChart {
	c := trialChart{Trial: t, Verdict: verdict(t), MainWidth: share(t.Main.Mean, 10), StagingWidth: share(t.Staging.Mean, 10)}
	c.Reach = math.Ceil(max(-t.Low, t.High, 1) * 1.05)
	at := func(points float64) percent { return share(points+c.Reach, 2*c.Reach) }
	c.LowAt, c.DifferenceAt, c.Span = at(t.Low), at(t.Difference), at(t.High)-at(t.Low)
	return c
}

// verdict says in plain words what a trial has shown.
func verdict(t client.Trial) string {
	switch t.Outcome {
	case client.TrialWon:
		return "The new version did better, and went live."
	case client.TrialLost:
		return "The new version did worse, and was discarded."
	case client.TrialInconclusive:
		return "The scores could not tell the two versions apart."
	case client.TrialPromoted:
		return "A person made the new version live before the scores had decided."
	case client.TrialDiscarded:
		return "A person turned the new version down before the scores had decided."
	case client.TrialWithdrawn:
		return "Another change overtook this trial."
	case client.TrialUntested:
		return "This change went live with no trial."
	}
	switch {
	case !t.Compared:
		return "Too early to say: the two versions have no sessions that can be compared yet."
	case t.Low > 0:
		return fmt.Sprintf("The new version is %.1f points ahead so far. The trial goes on until that is sure.", t.Difference)
	case t.High < 0:
		return fmt.Sprintf("The new version is %.1f points behind so far. The trial goes on until that is sure.", -t.Difference)
	}
	return "Too early to say: the difference so far could be chance."
}
