package core

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

func (p *pass) changeLife(name string, change func(*domain.Life)) error {
	life := p.lives[name]
	change(&life)
	p.lives[name] = life
	return p.store.Lives.Put(name, life)
}

func (p *pass) changeTrial(name string, change func(*domain.Trial)) error {
	return p.changeLife(name, func(l *domain.Life) { change(l.Trial) })
}

// record adds to a skill's past, and leaves it with no open trial.
func (p *pass) record(name string, t domain.Trial) error {
	const kept = 50
	t.Before, t.Share, t.OnStaging = nil, 0, false
	return p.changeLife(name, func(l *domain.Life) {
		l.Trial, l.Ending, l.Replacing, l.Past = nil, "", "", append(l.Past[max(0, len(l.Past)-kept+1):], t)
		l.Untried = l.Untried || t.Outcome == domain.Inconclusive
	})
}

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

// hasTraffic reports whether a skill is used enough for a trial to end in time.
func (p *pass) hasTraffic(name string) (bool, error) {
	all, err := p.store.Uses.All()
	canary, recent := p.config.Canary, 0
	for _, uses := range usesOf(name, all) {
		if time.Since(uses[0].Time) < canary.MaxHold {
			recent++
		}
	}
	return canary.Enabled && recent >= 2*canary.MinSamples, err
}

// openTrial starts the trial of a skill's staging version, if it has one.
func (p *pass) openTrial(name string) error {
	s := p.shelf.skills[name]
	all, err := p.store.Uses.All()
	if err != nil || s[domain.Staging].commit == "" {
		return err
	}
	t := &domain.Trial{
		Started: time.Now(), Main: []string{s[domain.Main].commit}, Staging: []string{s[domain.Staging].commit},
		Before: slices.Sorted(maps.Keys(usesOf(name, all))),
	}
	return p.changeLife(name, func(l *domain.Life) { l.Trial = t })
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
		if err := p.openTrial(name); err != nil {
			return err
		}
	}
	t, ending := *p.lives[name].Trial, p.lives[name].Ending
	switch _, staged := s[domain.Staging]; {
	case !staged:
		return p.endTrial(name, cmp.Or(ending, domain.Withdrawn))
	case ending == domain.Won || ending == domain.Promoted:
		return p.promote(name, ending)
	case ending != "":
		return p.endTrial(name, ending)
	}
	rule := trial.Rule{MinSamples: canary.MinSamples, MaxSamples: canary.MaxSamples}
	result, frozen := trial.Decide(samples(&t, uses), rule), p.lives[name].Frozen
	err := p.changeTrial(name, func(t *domain.Trial) {
		t.Scores = domain.Scores{
			Main: result.Main.N, Staging: result.Staging.N, MainMean: result.Main.Mean, StagingMean: result.Staging.Mean,
			Difference: result.Difference, Low: result.Low, High: result.High,
		}
		t.Share = trial.Share(result, rule, canary.Probability)
		t.OnStaging = !frozen && trial.OnStaging(name, time.Now(), canary.Rotate, t.Share)
	})
	switch {
	case err != nil || frozen:
		return err
	case result.Verdict == trial.Promote:
		return p.promote(name, domain.Won)
	case result.Verdict == trial.Discard:
		return p.discard(name, domain.Lost)
	case result.Verdict == trial.Inconclusive || !canary.Enabled || time.Since(t.Started) > canary.MaxHold:
		return errors.Join(p.remine(name), p.endTrial(name, domain.Inconclusive))
	}
	return nil
}

// beginEnding notes how the open trial, if there is one, is to end, so that the next pass can finish that after a kill.
func (p *pass) beginEnding(name string, outcome domain.Outcome) error {
	if life := p.lives[name]; life.Trial == nil || life.Ending == outcome {
		return nil
	}
	return p.changeLife(name, func(l *domain.Life) { l.Ending = outcome })
}

// endTrial takes a version off trial, if there is one, and keeps its commit.
func (p *pass) endTrial(name string, outcome domain.Outcome) error {
	if err := p.beginEnding(name, outcome); err != nil {
		return err
	}
	if err := p.shelf.setAside(name, domain.Staging); err != nil || p.lives[name].Trial == nil {
		return err
	}
	t := *p.lives[name].Trial
	t.Ended, t.Outcome = time.Now(), outcome
	return p.record(name, t)
}

// remine has a skill's project revised, and what waited in review written again from the new main.
func (p *pass) remine(name string) error {
	if err := p.store.Unmined.Put(p.shelf.skills[name].current().Project, struct{}{}); err != nil {
		return err
	}
	if _, live := p.shelf.skills[name][domain.Main]; !live || p.shelf.skills[name].importWaits() {
		return nil
	}
	return p.unqueue(name)
}

func (p *pass) promote(name string, outcome domain.Outcome) error {
	if err := p.remine(name); err != nil {
		return err
	}
	if err := p.beginEnding(name, outcome); err != nil {
		return err
	}
	if err := p.land(name, domain.Staging); err != nil {
		return err
	}
	p.report(name, client.SkillPromoted, p.shelf.skills[name][domain.Main])
	return p.endTrial(name, outcome)
}

func (p *pass) discard(name string, outcome domain.Outcome) error {
	staging := p.shelf.skills[name][domain.Staging]
	if err := errors.Join(p.remine(name), p.turnDown(name, staging)); err != nil {
		return err
	}
	p.report(name, client.SkillDiscarded, staging)
	return p.endTrial(name, outcome)
}

// turnDown keeps a version's changes from being proposed again without new evidence.
func (p *pass) turnDown(name string, v version) error {
	live := p.shelf.skills[name][domain.Main].Lessons
	if sameLines(v.Lessons, live) {
		return nil // only the person's text differs, which knack never proposes
	}
	discard := trial.NewDiscard(v.commit, v.Lessons, live)
	// The project's survey must not propose them as a new skill either.
	return errors.Join(p.store.Unmined.Put(v.Project, struct{}{}), p.changeLife(name, func(l *domain.Life) { l.Discards = append(l.Discards, discard) }))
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
