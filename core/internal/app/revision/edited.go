package revision

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// keepEdited keeps each lesson that the person reworded in the skill where they did so. Otherwise their line would
// have no lesson to list or reject, and its old wording could return in another skill. The built-in writer
// may still propose a new wording for it, but a model may not.
func (p *Pass) keepEdited(base *skillset.Draft, routed map[string]domain.Topic) error {
	for _, name := range slices.Sorted(maps.Keys(routed)) {
		live := p.Shelf.Skills[name][domain.Main]
		for _, l := range live.Lessons {
			if live.EditedText(l) == "" || base.Rejected.Cover(base.Project, l) {
				continue
			}
			if lost, err := sessions.CitesLost(p.Store, l); err != nil {
				return err
			} else if lost {
				continue
			}
			topic := routed[name]
			if own, stays := skillset.CounterpartOf(l, topic.Lessons, live.Lessons); stays && !own.Modelled() {
				continue
			}
			if len(topic.Lessons) == 0 {
				d, err := p.lifecycle.DraftOf(name, live)
				if err != nil {
					return err
				}
				topic = d.With(nil).Topic
			}
			topic.Lessons = skillset.WithLesson(topic.Lessons, l, live.Lessons)
			for other, elsewhere := range routed {
				elsewhere.Lessons = skillset.WithoutLesson(elsewhere.Lessons, l, live.Lessons)
				routed[other] = elsewhere
			}
			routed[name], base.Standing = topic, skillset.WithoutLesson(base.Standing, l, live.Lessons)
		}
	}
	return nil
}
