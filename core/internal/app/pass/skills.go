package pass

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
)

// Approvals returns the lessons that the person approved in any of a project's skills, retired ones too, since a lesson can move between them.
func (p *State) Approvals(project domain.Project) []domain.Lesson {
	var approved []domain.Lesson
	for name, life := range p.Lives {
		if len(life.Approved) > 0 && project.WasKnownAs(p.Shelf.Skills[name].Latest().Project) {
			approved = append(approved, life.Approved...)
		}
	}
	return approved
}

// LacksApproval returns a test of whether a lesson needs an approval that neither the project's skills nor the person's own have.
func (p *State) LacksApproval(project domain.Project) func(domain.Lesson) bool {
	approved := slices.Concat(p.Approvals(project), p.Approvals(domain.Project{}))
	return func(l domain.Lesson) bool { return len(skillset.Risks(l, approved)) > 0 }
}

// ProjectKnownAs returns the project that has or had an ID. For an unknown ID, it returns a project with only that ID.
func (p *State) ProjectKnownAs(id string) (domain.Project, error) {
	projects, err := p.Store.Projects.All()
	for _, key := range append([]string{id}, slices.Sorted(maps.Keys(projects))...) {
		if project, ok := projects[key]; ok && id != "" && project.WasKnownAs(id) {
			return project, err
		}
	}
	return domain.Project{ID: id}, err
}

// SuppliedFor returns the live versions that the team's hub has given for a project, in the order of their names.
func (p *State) SuppliedFor(project domain.Project) (versions []skillset.Version) {
	for _, name := range p.Shelf.Names() {
		if s := p.Shelf.Skills[name]; s.FromHub() && project.ID != "" && project.WasKnownAs(s[domain.Main].Project) {
			versions = append(versions, s[domain.Main])
		}
	}
	return versions
}

// Supplied reports whether the team's hub mines a project and has given skills for it. A model then writes them there, and not here.
func (p *State) Supplied(project domain.Project) bool {
	return slices.ContainsFunc(p.SuppliedFor(project), func(v skillset.Version) bool { return v.IsMined() })
}

// InstalledSide returns the version of a live skill that agents are to see.
func (p *State) InstalledSide(name string) skillset.Version {
	s := p.Shelf.Skills[name]
	if t := p.Lives[name].Trial; t != nil && t.OnStaging && s[domain.Staging].Commit != "" {
		return s[domain.Staging]
	}
	v := s[domain.Main]
	if v.Upstream != nil && !v.Edited() {
		v.Branch, v.Commit = v.Upstream.Side, v.Upstream.Commit // by which the hub credits its uses
	}
	return v
}
