package mining

import (
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/cost"
	"github.com/knack/knack/core/internal/domain"
)

// effectsOf counts what a project's sessions did with each lesson that is live there, or may go live before it is mined again.
// The result is keyed by the ID that a person sees.
func (p *Pass) effectsOf(m *MinedProject, standing []domain.Lesson) (map[string]domain.Effect, error) {
	wentLive, _, err := p.Store.WentLive().Get("")
	if err != nil {
		return nil, err
	}
	var ids []string
	var lines []cost.Line
	effects := map[string]domain.Effect{}
	add := func(project string, l domain.Lesson, edited string) {
		id := skillset.LessonID(project, l)
		if _, added := effects[id]; !added {
			ids, lines, effects[id] = append(ids, id), append(lines, cost.Line{Lesson: l, Edited: edited, Live: wentLive[id]}), domain.Effect{}
		}
	}
	for _, name := range p.Shelf.Names() {
		if live := p.Shelf.Skills[name][domain.Main]; live.Project == "" || m.WasKnownAs(live.Project) {
			for _, l := range live.Lessons {
				add(live.Project, l, live.EditedText(l))
			}
		}
	}
	for _, l := range standing {
		if l.Personal {
			add("", l, "")
		} else {
			add(m.ID, l, "")
		}
	}
	texts := map[[2]string]string{}
	textOf := func(load domain.Event) string {
		if load.Text != "" {
			return load.Text
		}
		version := [2]string{load.Name, load.SHA}
		if _, read := texts[version]; !read {
			texts[version] = p.loadedSkill(load).Text
		}
		return texts[version]
	}
	for i, effect := range cost.Effects(m.Observed.Project(), lines, textOf) {
		effects[ids[i]] = effect
	}
	return effects, m.Err()
}
