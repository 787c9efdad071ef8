package transfer

import (
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/place"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// rememberFolders records where the person kept each skill that they imported from a folder.
func (p *Pass) rememberFolders(source string, src *importSource, problems []client.Problem) error {
	if !filepath.IsAbs(source) {
		return nil
	}
	for _, s := range src.skills {
		folder := filepath.Join(source, s.Path)
		if _, err := os.Stat(filepath.Join(folder, domain.SkillFile)); err != nil || !p.Shelf.Skills[s.Name].Current().IsImported() || p.Shelf.Skills[s.Name].Current().Adopted() != nil {
			continue
		}
		inTheWay := false
		for _, problem := range problems {
			// An agent has the skill already, as through a link to the folder that was imported.
			if filepath.Base(problem.Path) == s.Name && (!inTheWay || problem.Path == filepath.Join(place.Resolved(source), s.Path)) {
				folder, inTheWay = problem.Path, true
			}
		}
		if !inTheWay && p.Lives[s.Name].Folder != "" {
			continue // an update from elsewhere does not change where the skill belongs
		}
		if rel, err := filepath.Rel(p.Home.Env.Home, folder); err == nil && filepath.IsLocal(rel) {
			folder = rel
		}
		if err := p.lifecycle.Apply(s.Name, lifecycle.Folder{Folder: folder}); err != nil {
			return err
		}
	}
	return nil
}
