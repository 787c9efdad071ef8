package setup

import (
	_ "embed"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// bundledSkill tells an agent how to write a project's skills. It has no marker, so loading it is no use of a skill in a trial.
//
//go:embed bundled.md
var bundledSkill string

const bundledSkillFile = "knack-update-skills/SKILL.md"

// bundledSkills returns the bundled skill's file in each of an agent's folders for the person's own skills.
func (l Launcher) bundledSkills(m adapter.Manifest) (all []registration) {
	home := ""
	if l.Home != "" {
		home = " --home " + shellWord(l.Home)
	}
	text := strings.NewReplacer("{knack}", shellWord(l.Program), "{home}", home).Replace(bundledSkill)
	for _, target := range m.Targets {
		if target.Scope != adapter.UserScope || target.Kind != adapter.SkillsTarget {
			continue
		}
		file := make(adapter.Path, len(target.Path))
		for i, folder := range target.Path {
			file[i] = folder + "/" + bundledSkillFile
		}
		all = append(all, registration{paths: []adapter.Path{file}, code: text, purpose: "a skill by which you can ask an agent to update a project's skills"})
	}
	return all
}
