package revision

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
)

// samples returns a score for each session that loaded just one side of a trial, in time order.
func samples(t *domain.Trial, byRoot map[string][]domain.Use) []trial.Sample {
	// An agent may show only the start of a commit's ID.
	among := func(commits []string, use domain.Use) bool {
		return len(use.SHA) >= 7 && slices.ContainsFunc(commits, func(commit string) bool { return strings.HasPrefix(commit, use.SHA) })
	}
	var counted []domain.Use
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		uses := byRoot[root]
		side := t.Main
		if uses[0].Side == string(domain.Staging) {
			side = t.Staging
		}
		_, before := slices.BinarySearch(t.Before, root)
		if !before && !slices.ContainsFunc(uses, func(use domain.Use) bool { return use.Side != uses[0].Side || !among(side, use) }) {
			counted = append(counted, uses[0])
		}
	}
	slices.SortStableFunc(counted, func(a, b domain.Use) int { return a.Time.Compare(b.Time) })
	all := make([]trial.Sample, len(counted))
	for i, use := range counted {
		stratum := use.Agent + " " + use.Model
		if use.Modelled {
			stratum += ", judged by a model" // the two judges have different scales
		}
		all[i] = trial.Sample{Staging: use.Side == string(domain.Staging), Score: use.Score, Stratum: stratum}
	}
	return all
}

// RunTrials weighs each open trial, and ends it or picks the side to install. It reports whether any ended.
func (p *Pass) RunTrials() (ended bool, err error) {
	all, err := p.Store.Uses.All()
	if err != nil {
		return false, err
	}
	for _, name := range p.Shelf.Names() {
		_, staged := p.Shelf.Skills[name][domain.Staging]
		if !staged && p.Lives[name].Trial == nil {
			continue
		}
		p.PutOff(name, p.runTrial(name, skillset.UsesOf(name, all)))
		ended = ended || p.Lives[name].Trial == nil
	}
	return ended, nil
}

func (p *Pass) runTrial(name string, uses map[string][]domain.Use) error {
	s, canary := p.Shelf.Skills[name], p.Home.Config.Canary
	// A pass may have been killed between its write to git and that to the store.
	if p.Lives[name].Trial == nil {
		use, err := p.lifecycle.TrafficOf(name)
		if err != nil {
			return err
		}
		if err := p.lifecycle.Apply(name, lifecycle.OpenTrial{Traffic: use}); err != nil {
			return err
		}
	}
	t, ending := *p.Lives[name].Trial, p.Lives[name].Ending
	switch _, staged := s[domain.Staging]; {
	case !staged:
		return p.lifecycle.Apply(name, lifecycle.EndTrial{Outcome: cmp.Or(ending, domain.Withdrawn)})
	case ending == domain.Won || ending == domain.Promoted:
		return p.lifecycle.Promote(name, "", ending)
	case ending != "":
		return p.lifecycle.Apply(name, lifecycle.EndTrial{Outcome: ending})
	}
	rule := trial.Rule{MinSamples: canary.MinSamples, MaxSamples: canary.MaxSamples}
	result := trial.Decide(samples(&t, uses), rule)
	share := trial.Share(result, rule, canary.Probability)
	err := p.lifecycle.Apply(name, lifecycle.Score{
		Scores: domain.Scores{
			Main: result.Main.N, Staging: result.Staging.N, MainMean: result.Main.Mean, StagingMean: result.Staging.Mean,
			Difference: result.Difference, Low: result.Low, High: result.High,
		},
		Share: share, OnStaging: trial.OnStaging(name, time.Now(), canary.Rotate, share),
	})
	switch {
	case err != nil || p.Lives[name].Frozen:
		return err
	case result.Verdict == trial.Promote:
		return p.lifecycle.Promote(name, "", domain.Won)
	case result.Verdict == trial.Discard:
		return p.lifecycle.Apply(name, lifecycle.Discard{Outcome: domain.Lost})
	case result.Verdict == trial.Inconclusive || !canary.Enabled || time.Since(t.Started) > canary.MaxHold:
		return p.lifecycle.Apply(name, lifecycle.EndTrial{Outcome: domain.Inconclusive})
	}
	return nil
}
