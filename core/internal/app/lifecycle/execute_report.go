package lifecycle

import (
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/sdk/client"
)

// recordChange adds a change to the audit log.
func (p *Pass) recordChange(name string, change client.Change, v skillset.Version) {
	if p.DryRun {
		return
	}
	err := p.svc.auth.Append(client.AuditEntry{Actor: "(knack)", Action: "skill " + string(change), Target: "name=" + name + " commit=" + v.Commit})
	if err != nil {
		p.Skipped = append(p.Skipped, client.Problem{Path: name, Reason: err.Error()})
	}
}

// report notes a change. A skill that is revised twice in a pass is reported once, and one that came and went is not reported.
func (p *Pass) report(name string, change client.Change, v skillset.Version) {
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
	p.Changes = append(p.Changes, client.SkillChange{Name: name, Change: change, Description: v.Description(), Lessons: len(v.Lessons)})
}

// unreport takes a change out of the pass's report, and says whether it was in it.
func (p *Pass) unreport(name string, change client.Change) bool {
	before := len(p.Changes)
	p.Changes = slices.DeleteFunc(p.Changes, func(c client.SkillChange) bool { return c.Name == name && c.Change == change })
	return len(p.Changes) < before
}
