package install

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/sdk/adapter"
)

// An adopted skill lies in a folder of the person's, where some agents read it already. Only the other agents get the
// library's copy, and only through a folder that none of the first reads, since some agents would list it twice.

// foldersOf returns the real paths of all the folders from which an agent loads the skills of a scope.
func foldersOf(agent placedAgent, s scope) (dirs []string) {
	for _, target := range agent.Manifest.Targets {
		for _, path := range target.Paths() {
			if dir, ok := agent.env.Resolve(path, s.checkout); ok && target.Scope == s.name() && target.Kind == adapter.SkillsTarget {
				dirs = append(dirs, disk.RealPath(dir))
			}
		}
	}
	return dirs
}

// holdsOwn reports whether a skills folder has the person's own copy of an adopted skill, or another of its name.
func (g *gatherer) holdsOwn(dir string, skill *rendered) bool {
	return disk.Within(dir, disk.RealParent(skill.adopted.Folder)) || slices.ContainsFunc(skill.adopted.Names(), func(name string) bool {
		path := filepath.Join(dir, name)
		return isTheirs(path, g.records[path], &want{files: skill.files, link: skill.dir})
	})
}

// linkAdopted gives an adopted skill to an agent that lacks it.
func (p proposer) linkAdopted(targetName string, skill *rendered) error {
	has := func(agent placedAgent) bool {
		return slices.ContainsFunc(foldersOf(agent, p.scope), func(dir string) bool { return p.holdsOwn(dir, skill) })
	}
	target, _, err := p.target(targetName, adapter.SkillsTarget)
	if err != nil || has(placedAgent{Agent{Manifest: p.manifest}, p.env}) {
		return err
	}
	var avoided []string
	for _, agent := range p.placed {
		if has(agent) {
			avoided = append(avoided, foldersOf(agent, p.scope)...)
		}
	}
	for _, path := range target.Paths() {
		target.Path = path
		p.manifest.Targets = []adapter.Target{target} // p is a copy
		_, dir, err := p.target(targetName, adapter.SkillsTarget)
		if err != nil {
			return err
		}
		if !slices.Contains(avoided, dir) {
			return p.place(filepath.Join(dir, skill.adopted.Name), skill)
		}
	}
	p.report(Problem{Path: skill.adopted.Folder, Reason: cmp.Or(p.manifest.Title, p.manifest.Name) +
		" does not get this skill, since another agent would then have it twice; move it to a skills folder that both read, and adopt it again"})
	return nil
}
