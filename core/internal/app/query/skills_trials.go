package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// SkillTrials returns a skill's open trial, and then what came of its latest changes, newest first.
func (svc *Service) SkillTrials(_ context.Context, name string) ([]client.Trial, error) {
	if _, err := svc.skillset.Skill(name); err != nil {
		return nil, err
	}
	life, _, err := svc.store.Lives.Get(name)
	trials := []client.Trial{}
	if life.Trial != nil {
		trials = append(trials, describeTrial(*life.Trial))
	}
	for _, t := range slices.Backward(life.Past) {
		trials = append(trials, describeTrial(t))
	}
	return trials, err
}

func describeTrial(t domain.Trial) client.Trial {
	described := client.Trial{
		Started: t.Started, Ended: t.Ended, Outcome: cmp.Or(client.TrialOutcome(t.Outcome), client.TrialOpen), Share: t.Share,
		Main:     client.TrialSide{Commit: t.Main[len(t.Main)-1], Scores: t.Scores.Main, Mean: t.Scores.MainMean},
		Staging:  client.TrialSide{Commit: t.Staging[len(t.Staging)-1], Scores: t.Scores.Staging, Mean: t.Scores.StagingMean},
		Compared: trial.Compared(t.Scores.Low, t.Scores.High), Difference: t.Scores.Difference, Low: t.Scores.Low, High: t.Scores.High,
	}
	if t.Outcome == "" {
		if described.Installed = string(domain.Main); t.OnStaging {
			described.Installed = string(domain.Staging)
		}
	}
	return described
}
