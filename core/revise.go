package core

import (
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/route"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// draft is a topic on its way into a skill.
type draft struct {
	name    string
	project domain.Project
	domain.Topic
	// standing are the project's lessons that stand. Once topics are routed, only those that have no room in a skill are left.
	standing  []domain.Lesson
	rejected  rejected
	withdrawn withdrawals
	// waits says that a model has yet to see the project's latest work. Until then a live skill only loses lessons.
	waits bool
}

func (d draft) with(lessons []domain.Lesson) draft {
	d.Lessons = lessons
	return d
}

// revise routes a project's topics to skills, rewrites those that are due, and
// retires the project's other skills. Owns says whether a project ID is this one's.
// A skill that cannot be written holds up none of the others.
func (p *pass) revise(base draft, topics []domain.Topic, owns func(id string) bool, evidence evidenceIndex) error {
	var existing []route.Skill
	for _, name := range p.shelf.names() {
		if v := p.shelf.skills[name].latest(); owns(v.Project) && v.Topic != domain.OwnTopic && !p.shelf.skills[name].fromHub() {
			existing = append(existing, route.Skill{Name: name, Provenance: v.Provenance})
		}
	}
	routed := map[string]domain.Topic{}
	for _, s := range existing {
		routed[s.Name] = domain.Topic{Key: s.Topic, Description: p.shelf.skills[s.Name].latest().writtenDescription()}
	}
	for i, name := range route.Skills(topics, existing, p.shelf.taken) {
		routed[name] = topics[i]
	}
	names := slices.Sorted(maps.Keys(routed))
	for _, name := range names {
		if into := p.lives[name].MergedInto; into != "" {
			routed[into] = distill.Join(base.project.Name, routed[into], routed[name])
			delete(routed, name)
		}
	}
	if err := p.keepEdited(&base, routed); err != nil {
		return err
	}
	for _, topic := range routed {
		base.standing = slices.DeleteFunc(slices.Clone(base.standing), func(l domain.Lesson) bool { return slices.ContainsFunc(topic.Lessons, l.Says) })
	}
	var errs []error
	for _, name := range names {
		if p.shelf.damaged[name] == nil && !p.lives[name].Retired {
			base.name, base.Topic = name, routed[name]
			err := p.file(base, evidence)
			if err == nil {
				err = p.requeue(base)
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// file adds a topic's candidates to its skill's buffer, and publishes the topic if that is then due.
func (p *pass) file(d draft, evidence evidenceIndex) error {
	pruned, err := p.prune(d)
	if err != nil {
		return err
	}
	s := p.shelf.skills[d.name]
	if p.lives[d.name].Frozen || s.importWaits() {
		return nil
	}
	if len(d.Lessons) == 0 && !s[domain.Main].edited() {
		return p.apply(d.name, lapseEvent{})
	}
	if err := p.apply(d.name, recountEvent{lessons: d.Lessons}); err != nil {
		return err
	}
	d.Lessons = trial.WithoutDiscarded(s[domain.Main].Lessons, d.Lessons, p.lives[d.name].Discards)
	latest := s.latest()
	var held []domain.Lesson
	urgent := pruned || p.clears(d)
	if latest.isOffered() {
		if held = latest.Lessons; sameLines(held, d.Lessons) && !d.replaces(latest) && !p.clears(d) {
			return nil // more evidence for the same lines makes no revision
		}
	}
	candidates := route.File(d.Topic, held, evidence.atom)
	buffer, _, err := p.store.Buffers.Get(d.name)
	if err = errors.Join(err, evidence.err()); err != nil {
		return err
	}
	for atom, weight := range buffer {
		candidates[atom] = max(candidates[atom], weight)
	}
	if d.replaces(s[domain.Main]) || (urgent || p.isDue(d, held, candidates)) && !p.awaitsTrial(d) {
		return p.publish(d)
	}
	if latest.branch == "" || (latest.branch == domain.Baby && !sameLines(latest.Lessons, d.Lessons)) {
		if err := p.apply(d.name, draftEvent{draft: d}); err != nil || len(p.shelf.skills[d.name]) == 0 {
			return err
		}
	}
	if maps.Equal(buffer, candidates) {
		return nil
	}
	return p.store.Buffers.Put(d.name, candidates)
}

// publish gathers what the state machine must know to take a draft as far as it may go.
func (p *pass) publish(d draft) error {
	needsAdmin, err := p.needsAdmin(d.project.ID)
	if err != nil {
		return err
	}
	use, err := p.trafficOf(d.name)
	if err != nil {
		return err
	}
	return p.apply(d.name, publishEvent{draft: d, approved: p.approvals(d.project), needsAdmin: needsAdmin, traffic: use})
}

// isDue reports whether a skill that holds some lessons is to be rewritten now. While a model's work is pending, only a withdrawal is.
func (p *pass) isDue(d draft, held []domain.Lesson, candidates domain.Buffer) bool {
	due := p.lives[d.name].Untried || p.due[d.name] || route.Due(d.Topic, held, candidates)
	return due && (!d.waits || len(held) == 0 || route.Withdraws(d.Topic, held))
}

// awaitsTrial reports whether the skill has a version on trial whose own lessons all still stand.
func (p *pass) awaitsTrial(d draft) bool {
	s := p.shelf.skills[d.name]
	staging, open := s[domain.Staging]
	own := slices.DeleteFunc(slices.Clone(staging.Lessons), func(l domain.Lesson) bool { return slices.ContainsFunc(s[domain.Main].Lessons, l.Says) })
	return open && !route.Withdraws(d.Topic, own) && !sameLines(s[domain.Main].Lessons, d.Lessons)
}

// clears reports whether a line that waits for the screen alone no longer has to, as when its doubt is gone.
func (p *pass) clears(d draft) bool {
	s := p.shelf.skills[d.name]
	return len(p.lives[d.name].Holds) == 0 && s[domain.Staging].commit == "" && slices.ContainsFunc(d.Lessons, func(l domain.Lesson) bool {
		return slices.ContainsFunc(s[domain.Review].Lessons, l.Says) && !slices.ContainsFunc(s[domain.Main].Lessons, l.Says) && len(risks(l, p.approvals(d.project))) == 0
	})
}

// prune makes at once the changes that are for no trial to decide. It takes out of each version what the person has
// rejected, evidence that is gone, and what the check or the screen refuses. It reports whether it did the last.
func (p *pass) prune(d draft) (withdrew bool, _ error) {
	approved := p.approvals(d.project)
	for _, branch := range []domain.Branch{domain.Review, domain.Staging, domain.Main} {
		v, ok := p.shelf.skills[d.name][branch]
		var kept []domain.Lesson
		stale := ok && v.Project != d.project.ID
		for _, l := range v.Lessons {
			if relearnt, ok := p.relearnt(d, v, l, approved); ok {
				l, stale = relearnt, true
			}
			lost, err := citesLost(p.store, l)
			if err != nil {
				return false, err
			}
			i := slices.IndexFunc(d.Lessons, l.Says)
			switch why := p.withdraws(d, v, l, approved); {
			case d.rejected.cover(d.project, l), lost && i < 0:
				stale = true
			case why.Guard != "":
				if stale, withdrew = true, true; branch == domain.Main && why.Guard != string(guard.LeftOut) {
					p.withdrawn = append(p.withdrawn, client.WithdrawnLine{Skill: d.name, RefusedLine: why})
				}
			case lost:
				kept, stale = append(kept, d.Lessons[i]), true
			default:
				kept = append(kept, l)
			}
		}
		if stale {
			if err := p.apply(d.name, pruneEvent{branch: branch, draft: d.with(kept)}); err != nil {
				return false, err
			}
		}
	}
	return withdrew, nil
}

// retireOrphans retires the skills of projects that have no trajectories left.
func (p *pass) retireOrphans(projects map[string]domain.Project) error {
	var errs []error
	for _, name := range p.shelf.names() {
		v := p.shelf.skills[name].current()
		if _, exists := projects[v.Project]; !exists && v.Project != "" && v.branch != domain.Retired && !v.isImported() && v.Upstream == nil {
			errs = append(errs, p.apply(name, lapseEvent{}))
		}
	}
	return errors.Join(errs...)
}

// sameLines reports whether two sets of lessons say the same, whatever their counts and order.
func sameLines(a, b []domain.Lesson) bool { return len(missing(a, b)) == 0 && len(missing(b, a)) == 0 }

// missing returns the lines of a that b lacks.
func missing(a, b []domain.Lesson) []string {
	var lines []string
	for _, l := range a {
		if !slices.ContainsFunc(b, l.Says) {
			lines = append(lines, l.Line())
		}
	}
	return lines
}
