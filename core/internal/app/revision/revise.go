package revision

import (
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/route"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// Revise routes a project's topics to skills, rewrites those that are due, and
// retires the project's other skills. Owns says whether a project ID is this one's.
// A skill that cannot be written holds up none of the others.
func (p *Pass) Revise(base skillset.Draft, topics []domain.Topic, owns func(id string) bool, evidence sessions.EvidenceIndex) error {
	var existing []route.Skill
	for _, name := range p.Shelf.Names() {
		if v := p.Shelf.Skills[name].Latest(); owns(v.Project) && v.IsMined() && !p.Shelf.Skills[name].FromHub() {
			existing = append(existing, route.Skill{Name: name, Provenance: v.Provenance})
		}
	}
	routed := map[string]domain.Topic{}
	for _, s := range existing {
		routed[s.Name] = domain.Topic{Key: s.Topic, Description: p.Shelf.Skills[s.Name].Latest().WrittenDescription()}
	}
	for i, name := range route.Skills(topics, existing, p.Shelf.Taken) {
		routed[name] = topics[i]
	}
	names := slices.Sorted(maps.Keys(routed))
	for _, name := range names {
		if into := p.Lives[name].MergedInto; into != "" {
			routed[into] = distill.Join(base.Project.Name, routed[into], routed[name])
			delete(routed, name)
		}
	}
	if err := p.keepEdited(&base, routed); err != nil {
		return err
	}
	for _, topic := range routed {
		base.Standing = slices.DeleteFunc(slices.Clone(base.Standing), func(l domain.Lesson) bool { return slices.ContainsFunc(topic.Lessons, l.Says) })
	}
	var errs []error
	for _, name := range names {
		if p.Shelf.Damaged[name] == nil && !p.Lives[name].Retired {
			base.Skill, base.Topic = name, routed[name]
			err := p.reviseSkill(base, evidence)
			if err == nil {
				err = p.lifecycle.Requeue(base)
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// reviseSkill adds a topic's candidates to its skill's buffer, and publishes the topic if a rewrite is then due.
func (p *Pass) reviseSkill(d skillset.Draft, evidence sessions.EvidenceIndex) error {
	pruned, err := p.prune(d, evidence)
	if err != nil {
		return err
	}
	s := p.Shelf.Skills[d.Skill]
	if s.OfferWaits() {
		s = maps.Clone(s)
		delete(s, domain.Review)
	}
	if p.Lives[d.Skill].Frozen || s.ImportWaits() {
		return nil
	}
	if len(d.Lessons) == 0 && !s[domain.Main].Edited() {
		return p.lifecycle.Apply(d.Skill, lifecycle.Lapse{})
	}
	if err := p.lifecycle.RecountDiscards(d.Skill, d.Lessons); err != nil {
		return err
	}
	d.Lessons = trial.WithoutDiscarded(s[domain.Main].Lessons, d.Lessons, p.Lives[d.Skill].Discards)
	latest := s.Latest()
	var held []domain.Lesson
	urgent := pruned || p.needsNoApprovalNow(d)
	if latest.IsOffered() {
		if held = latest.Lessons; skillset.SameLines(held, d.Lessons) && !d.Replaces(latest) && !p.needsNoApprovalNow(d) {
			return nil // more evidence for the same lines makes no revision
		}
	}
	candidates := route.File(d.Topic, held, evidence.Atom)
	buffer, _, err := p.Store.Buffers.Get(d.Skill)
	if err = errors.Join(err, evidence.Err()); err != nil {
		return err
	}
	for atom, weight := range buffer {
		candidates[atom] = max(candidates[atom], weight)
	}
	if d.Replaces(s[domain.Main]) || (urgent || p.isDue(d, held, candidates)) && !p.awaitsTrial(d) {
		return p.publish(d)
	}
	if latest.Branch == "" || (latest.Branch == domain.Baby && !skillset.SameLines(latest.Lessons, d.Lessons)) {
		if err := p.lifecycle.Apply(d.Skill, lifecycle.Draft{Draft: d}); err != nil || len(p.Shelf.Skills[d.Skill]) == 0 {
			return err
		}
	}
	if maps.Equal(buffer, candidates) {
		return nil
	}
	return p.Store.Buffers.Put(d.Skill, candidates)
}

// publish gathers what the state machine must know to take a draft as far as it may go.
func (p *Pass) publish(d skillset.Draft) error {
	needsAdmin, err := p.needsAdmin(d.Project.ID)
	if err != nil {
		return err
	}
	use, err := p.lifecycle.TrafficOf(d.Skill)
	if err != nil {
		return err
	}
	return p.lifecycle.Apply(d.Skill, lifecycle.Publish{Draft: d, Approved: p.Approvals(d.Project), NeedsAdmin: needsAdmin, Traffic: use})
}

// isDue reports whether a skill is to be rewritten now. While a model has yet to see the latest sessions,
// an existing skill is rewritten only to take a lesson out.
func (p *Pass) isDue(d skillset.Draft, held []domain.Lesson, candidates domain.Buffer) bool {
	due := p.Lives[d.Skill].Untried || p.lifecycle.WasRestored(d.Skill) || route.Due(d.Topic, held, candidates)
	return due && (!d.Waits || len(held) == 0 || route.Withdraws(d.Topic, held))
}

// awaitsTrial reports whether the skill has a version on trial whose own lessons all still stand.
func (p *Pass) awaitsTrial(d skillset.Draft) bool {
	s := p.Shelf.Skills[d.Skill]
	staging, open := s[domain.Staging]
	own := slices.DeleteFunc(slices.Clone(staging.Lessons), func(l domain.Lesson) bool { return slices.ContainsFunc(s[domain.Main].Lessons, l.Says) })
	return open && !route.Withdraws(d.Topic, own) && !skillset.SameLines(s[domain.Main].Lessons, d.Lessons)
}

// needsNoApprovalNow reports whether a line that waited only because it was risky or doubtful can now go live.
func (p *Pass) needsNoApprovalNow(d skillset.Draft) bool {
	s := p.Shelf.Skills[d.Skill]
	return len(p.Lives[d.Skill].Holds) == 0 && s[domain.Staging].Commit == "" && slices.ContainsFunc(d.Lessons, func(l domain.Lesson) bool {
		return slices.ContainsFunc(s[domain.Review].Lessons, l.Says) && !slices.ContainsFunc(s[domain.Main].Lessons, l.Says) && len(skillset.Risks(l, p.Approvals(d.Project))) == 0
	})
}

// prune makes the changes that need no trial. It takes out of each version the lessons that the person has rejected,
// those whose evidence is gone, and those that now fail the check or the screen. It reports whether any failed.
func (p *Pass) prune(d skillset.Draft, evidence sessions.EvidenceIndex) (withdrew bool, _ error) {
	approved := p.Approvals(d.Project)
	for _, branch := range []domain.Branch{domain.Review, domain.Staging, domain.Main} {
		v, ok := p.Shelf.Skills[d.Skill][branch]
		var kept []domain.Lesson
		stale := ok && v.Project != d.Project.ID
		for _, l := range v.Lessons {
			if relearnt, ok := p.replaceRedacted(d, v, l, approved); ok {
				l, stale = relearnt, true
			}
			lost, err := evidence.CitesLost(l)
			if err != nil {
				return false, err
			}
			i := slices.IndexFunc(d.Lessons, l.Says)
			switch why := p.whyWithdraw(d, v, l, approved); {
			case d.Rejected.Cover(d.Project, l), lost && i < 0:
				stale = true
			case why.Guard != "":
				if stale, withdrew = true, true; branch == domain.Main && why.Guard != string(guard.LeftOut) {
					p.Withdrawn = append(p.Withdrawn, client.WithdrawnLine{Skill: d.Skill, RefusedLine: why})
				}
			case lost:
				kept, stale = append(kept, d.Lessons[i]), true
			default:
				kept = append(kept, l)
			}
		}
		if stale {
			if err := p.lifecycle.Apply(d.Skill, lifecycle.Prune{Branch: branch, Draft: d.With(kept)}); err != nil {
				return false, err
			}
		}
	}
	return withdrew, nil
}

// RetireOrphans retires the skills of projects that have no sessions left. Dictated rules need none.
func (p *Pass) RetireOrphans(projects map[string]domain.Project) error {
	var errs []error
	for _, name := range p.Shelf.Names() {
		v := p.Shelf.Skills[name].Current()
		if _, exists := projects[v.Project]; !exists && v.Project != "" && v.Branch != domain.Retired && !v.IsImported() && v.Upstream == nil && v.Topic != domain.RulesTopic {
			errs = append(errs, p.lifecycle.Apply(name, lifecycle.Lapse{}))
		}
	}
	return errors.Join(errs...)
}

// needsAdmin reports whether a change to a project's skills waits for approval, whatever it holds.
func (p *Pass) needsAdmin(project string) (bool, error) {
	settings, _, err := p.Store.Team().Get("")
	if err != nil || settings.NoApproval || project == "" {
		return false, err
	}
	members, err := p.Store.Members().Keys()
	return len(members) > 0, err
}
