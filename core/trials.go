package core

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
)

// usesOf returns the uses of a skill, by root.
func usesOf(name string, byRoot map[string][]domain.Use) map[string][]domain.Use {
	own := map[string][]domain.Use{}
	for root, uses := range byRoot {
		for _, use := range uses {
			if use.Skill == name {
				own[root] = append(own[root], use)
			}
		}
	}
	return own
}

// samples returns a score for each root that loaded just one side of a trial, in time order.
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

// runTrials weighs each open trial, and ends it or picks the side to install. It reports whether any ended.
func (p *pass) runTrials() (ended bool, err error) {
	all, err := p.store.Uses.All()
	if err != nil {
		return false, err
	}
	for _, name := range p.shelf.names() {
		_, staged := p.shelf.skills[name][domain.Staging]
		if !staged && p.lives[name].Trial == nil {
			continue
		}
		p.putOff(name, p.runTrial(name, usesOf(name, all)))
		ended = ended || p.lives[name].Trial == nil
	}
	return ended, nil
}

func (p *pass) runTrial(name string, uses map[string][]domain.Use) error {
	s, canary := p.shelf.skills[name], p.config.Canary
	// A pass may have been killed between its write to git and that to the store.
	if p.lives[name].Trial == nil {
		use, err := p.trafficOf(name)
		if err != nil {
			return err
		}
		if err := p.apply(name, openTrialEvent{traffic: use}); err != nil {
			return err
		}
	}
	t, ending := *p.lives[name].Trial, p.lives[name].Ending
	switch _, staged := s[domain.Staging]; {
	case !staged:
		return p.apply(name, endTrialEvent{outcome: cmp.Or(ending, domain.Withdrawn)})
	case ending == domain.Won || ending == domain.Promoted:
		return p.promote(name, "", ending)
	case ending != "":
		return p.apply(name, endTrialEvent{outcome: ending})
	}
	rule := trial.Rule{MinSamples: canary.MinSamples, MaxSamples: canary.MaxSamples}
	result := trial.Decide(samples(&t, uses), rule)
	share := trial.Share(result, rule, canary.Probability)
	err := p.apply(name, scoreEvent{
		scores: domain.Scores{
			Main: result.Main.N, Staging: result.Staging.N, MainMean: result.Main.Mean, StagingMean: result.Staging.Mean,
			Difference: result.Difference, Low: result.Low, High: result.High,
		},
		share: share, onStaging: trial.OnStaging(name, time.Now(), canary.Rotate, share),
	})
	switch {
	case err != nil || p.lives[name].Frozen:
		return err
	case result.Verdict == trial.Promote:
		return p.promote(name, "", domain.Won)
	case result.Verdict == trial.Discard:
		return p.apply(name, discardEvent{outcome: domain.Lost})
	case result.Verdict == trial.Inconclusive || !canary.Enabled || time.Since(t.Started) > canary.MaxHold:
		return p.apply(name, endTrialEvent{outcome: domain.Inconclusive})
	}
	return nil
}

// installedSide returns the version of a live skill that agents are to see.
func (p *pass) installedSide(name string) version {
	s := p.shelf.skills[name]
	if t := p.lives[name].Trial; t != nil && t.OnStaging && s[domain.Staging].commit != "" {
		return s[domain.Staging]
	}
	v := s[domain.Main]
	if v.Upstream != nil && !v.edited() {
		v.branch, v.commit = v.Upstream.Side, v.Upstream.Commit // by which the hub credits its uses
	}
	return v
}

// nextDue returns when time alone gives a pass work to do, or no time.
func (h *Hub) nextDue() time.Time {
	now, canary := time.Now(), h.config.Canary
	lives, _ := h.store.Lives.All() // a pass reports a store that cannot be read
	for name, life := range lives {
		if t := life.Trial; t != nil && !life.Frozen &&
			(now.Sub(t.Started) > canary.MaxHold || t.OnStaging != trial.OnStaging(name, now, canary.Rotate, t.Share)) {
			return now
		}
	}
	var due time.Time
	for _, edit := range h.installer.Edits() {
		settled := edit.Modified.Add(h.config.Watcher.EditSettle)
		if seen, _ := h.seenEdits.Load(edit.Path); seen != edit.Modified && (due.IsZero() || settled.Before(due)) {
			due = settled
		}
	}
	return due
}
