package core

import (
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
)

// The functions of this file read what an event has to carry, since the state machine does no I/O.

// trafficOf returns how much a skill is used. One that is not live has no traffic.
func (p *pass) trafficOf(name string) (traffic, error) {
	if _, live := p.shelf.skills[name][domain.Main]; !live {
		return traffic{}, nil
	}
	all, err := p.store.Uses.All()
	canary, byRoot, recent := p.config.Canary, usesOf(name, all), 0
	for _, uses := range byRoot {
		if time.Since(uses[0].Time) < canary.MaxHold {
			recent++
		}
	}
	return traffic{busy: canary.Enabled && recent >= 2*canary.MinSamples, roots: slices.Sorted(maps.Keys(byRoot))}, err
}

// forkOf returns the last revision that a branch has in common with main. It returns nil if
// the branch can simply become main: there is no main, or the branch is one commit ahead of it.
func (p *pass) forkOf(name string, branch domain.Branch) (*domain.Revision, error) {
	s := p.shelf.skills[name]
	if s[domain.Main].commit == "" || s[branch].commit == "" || p.dryRun {
		return nil, nil
	}
	own, err := p.library.Log(name, branch)
	if err != nil {
		return nil, err
	}
	mains, err := p.library.Log(name, domain.Main)
	if err != nil {
		return nil, err
	}
	fork := slices.IndexFunc(own, func(e library.Entry) bool { return slices.Contains(mains, e) })
	if fork < 0 || (fork <= 1 && own[fork].Commit == s[domain.Main].commit) {
		return nil, nil
	}
	base, err := p.library.Read(name, own[fork].Commit)
	return &base, err
}

// draftOf returns the draft that a stored version of a skill was written from.
func (p *pass) draftOf(name string, v version) (draft, error) {
	project, _, err := p.store.Projects.Get(v.Project)
	if err != nil {
		return draft{}, err
	}
	notes, _, err := p.store.Notes.Get(v.Project)
	topic := domain.Topic{Key: v.Topic, When: notes.Topics[v.Topic], Lessons: v.Lessons}
	if topic.IsWritten() {
		topic.Description = v.writtenDescription()
	}
	return draft{name: name, project: project, Topic: topic}, err
}

// promote makes the version on trial live. Seen is as for [promoteEvent].
func (p *pass) promote(name, seen string, outcome domain.Outcome) error {
	fork, err := p.forkOf(name, domain.Staging)
	if err != nil {
		return err
	}
	return p.apply(name, promoteEvent{seen: seen, outcome: outcome, fork: fork})
}

// applyEdit gives an edit the draft of the version in review, and applies it.
func (p *pass) applyEdit(name string, e editEvent) (err error) {
	if e.pending, err = p.draftOf(name, p.shelf.skills[name][domain.Review]); err != nil {
		return err
	}
	return p.apply(name, e)
}

// createOwn makes a skill that is the person's to write, under a name that no folder of the library has.
func (p *pass) createOwn(name, project string, files map[string][]byte, notes ...string) error {
	if p.shelf.taken(name) {
		return nameTaken(name)
	}
	return p.apply(name, createEvent{project: project, files: files, notes: notes})
}
