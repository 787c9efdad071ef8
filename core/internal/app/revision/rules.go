package revision

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// ReviseRules takes the dictated rules that the person has rejected out of their skills. Nothing else withdraws such a rule.
func (p *Pass) ReviseRules() error {
	rejected, err := p.Store.Rejected.Keys()
	if err != nil {
		return err
	}
	var errs []error
	for _, name := range p.Shelf.Names() {
		s := p.Shelf.Skills[name]
		if v := s.Current(); v.Topic == domain.RulesTopic && v.Upstream == nil && !p.Lives[name].Retired && !s.ImportBlocks() {
			errs = append(errs, p.reviseRules(name, func(l domain.Lesson) bool { return slices.Contains(rejected, skillset.LessonID(v.Project, l)) }))
		}
	}
	return errors.Join(errs...)
}

func (p *Pass) reviseRules(name string, isRejected func(domain.Lesson) bool) error {
	s := p.Shelf.Skills[name]
	d, err := p.lifecycle.DraftOf(name, s.Current())
	if err != nil {
		return err
	}
	live := slices.DeleteFunc(slices.Clone(s[domain.Main].Lessons), isRejected)
	all := live
	for _, l := range slices.Concat(s.WaitingLines(name), p.lifecycle.TakeUnqueued(name)) {
		if !isRejected(l.Lesson) {
			all = skillset.WithLesson(all, l.Lesson, nil)
		}
	}
	pruned := len(live) < len(s[domain.Main].Lessons)
	if pruned {
		if err := p.lifecycle.Apply(name, lifecycle.Prune{Branch: domain.Main, Draft: d.With(live)}); err != nil {
			return err
		}
	}
	s = p.Shelf.Skills[name]
	switch _, waits := s[domain.Review]; {
	case len(all) == 0 && waits && s[domain.Main].Commit == "":
		return p.lifecycle.Apply(name, lifecycle.Lapse{})
	case !waits && skillset.SameLines(live, all), waits && !pruned && skillset.SameLines(s[domain.Review].Lessons, all):
		return nil
	}
	return p.lifecycle.Apply(name, lifecycle.Queue{Draft: d.With(all)})
}
