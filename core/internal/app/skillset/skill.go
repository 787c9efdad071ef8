package skillset

import (
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/client"
)

// Version is the head of one of a skill's branches.
type Version struct {
	Branch domain.Branch
	Commit string
	domain.Revision
}

// Description returns the description in the version's SKILL.md.
func (v Version) Description() string {
	doc, _ := skillmd.Parse(v.Files[domain.SkillFile]) // a file that does not parse has none
	return doc.Description
}

// Skill is a skill's versions by branch. The zero version stands for one that it lacks.
type Skill map[domain.Branch]Version

// Current returns the version that decides the skill's state.
func (s Skill) Current() Version {
	for _, branch := range []domain.Branch{domain.Main, domain.Review, domain.Retired, domain.Baby} {
		if v, ok := s[branch]; ok {
			return v
		}
	}
	return Version{}
}

// Latest returns the version that is furthest ahead: one in review holds all that one on trial does.
func (s Skill) Latest() Version {
	for _, branch := range []domain.Branch{domain.Review, domain.Staging} {
		if v, ok := s[branch]; ok {
			return v
		}
	}
	return s.Current()
}

// IsOffered reports whether a version is live, or on its way there.
func (v Version) IsOffered() bool {
	return v.Branch == domain.Main || v.Branch == domain.Staging || v.Branch == domain.Review
}

// StateOf returns the API's name for a branch.
func StateOf(branch domain.Branch) client.State {
	if branch == domain.Main {
		return client.Live
	}
	return client.State(branch)
}

// Require refuses a skill that lacks a branch.
func (s Skill) Require(name string, branch domain.Branch) error {
	if _, ok := s[branch]; ok {
		return nil
	}
	switch branch {
	case domain.Review:
		return fault.Invalid("no version of %s waits for approval\nhint: `knack status` lists those that do; `knack lesson reject` takes a line out of a live skill", name)
	case domain.Staging:
		return NoTrial(name)
	}
	return fault.Invalid("%s is not live\nhint: `knack skill list` shows its state", name)
}

// Restorable returns the commit that restoring a skill would bring back: its retired version, or else the last that was turned down.
func (s Skill) Restorable(life domain.Life) string {
	if v := s.Current(); v.Branch == domain.Retired {
		return v.Commit
	}
	if n := len(life.Discards); n > 0 {
		return life.Discards[n-1].Commit
	}
	return ""
}

// NoTrial is the refusal of a decision that needs an open trial.
func NoTrial(name string) error {
	return fault.Invalid("no version of %s is on trial\nhint: `knack skill trials %[1]s` shows what came of the earlier ones", name)
}

// NoSuchSkill is the refusal of a name that no skill has.
func NoSuchSkill(name string) error {
	return fault.NotFound("there is no skill named %q\nhint: `knack skill list` shows the skills", name)
}

// NameTaken is the refusal of a new skill whose name is in use.
func NameTaken(name string) error {
	return fault.Invalid("there is a skill named %s already\nhint: `knack skill show %[1]s` prints it", name)
}

// IsEmpty reports whether a version has no lesson and nothing that a person wrote.
func (v Version) IsEmpty() bool {
	return len(v.Lessons) == 0 && !v.Edited() && v.Imported == nil && v.Topic != domain.OwnTopic
}

// IsPersonal reports whether a version holds lessons about the person's machine.
func (v Version) IsPersonal() bool {
	return v.Project == "" && v.Topic != "" && v.Topic != domain.OwnTopic
}
