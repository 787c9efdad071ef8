package core

import (
	"slices"

	"github.com/knack/knack/sdk/client"
)

// report notes a change. A skill that is revised twice in a pass is reported once, and one that came and went is not reported.
func (p *pass) report(name string, change client.Change, v version) {
	p.recordChange(name, change, v)
	switch {
	case change == client.SkillRetired && p.unreport(name, client.SkillCreated):
		return
	case change == client.SkillRetired:
		p.unreport(name, client.SkillUpdated)
	case change == client.SkillUpdated && p.unreport(name, client.SkillCreated):
		change = client.SkillCreated
	case change == client.SkillUpdated && p.unreport(name, client.SkillRestored):
		change = client.SkillRestored
	case change == client.SkillCreated && p.unreport(name, client.SkillRetired):
		change = client.SkillUpdated
	case change == client.SkillTrialEnded && p.unreport(name, client.SkillOnTrial):
		return
	}
	p.unreport(name, change)
	p.changes = append(p.changes, client.SkillChange{Name: name, Change: change, Description: v.description(), Lessons: len(v.Lessons)})
}

// unreport takes a change out of the pass's report, and says whether it was in it.
func (p *pass) unreport(name string, change client.Change) bool {
	before := len(p.changes)
	p.changes = slices.DeleteFunc(p.changes, func(c client.SkillChange) bool { return c.Name == name && c.Change == change })
	return len(p.changes) < before
}
