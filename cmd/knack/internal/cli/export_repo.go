package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knack/knack/sdk/client"
)

func (a *app) exportToRepo(ctx context.Context, req client.RepoExportRequest) error {
	var export client.RepoExport
	err := a.connected(ctx, a.getenv, func(c *client.Client) (err error) {
		export, err = c.ExportToRepo(ctx, req)
		return err
	})
	if err != nil {
		return err
	}
	a.warnOf(export.Skipped)
	err = a.report(export, func() { a.sayRepoExport(export, req.Check) })
	if err == nil && req.Check && len(export.Files) > 0 {
		return fmt.Errorf("an export would change %s\nhint: run it without --check, and commit the result", count(len(export.Files), "file"))
	}
	return err
}

func (a *app) sayRepoExport(export client.RepoExport, check bool) {
	for _, file := range export.Files {
		rel, err := filepath.Rel(export.Root, file.Path)
		if err != nil {
			rel = file.Path
		}
		a.say("%-6s %s", file.Action, rel)
	}
	root, held := a.short(export.Root), count(len(export.Skills), "skill")+" and "+count(export.Rules, "rule")
	switch {
	case len(export.Files) == 0 && len(export.Skills)+export.Rules == 0:
		a.say("There is nothing to export to %s.", root)
	case len(export.Files) == 0:
		a.say("Nothing to export: %s is up to date, with %s.", root, held)
	case !check:
		a.say("Exported %s to %s. Read the changes, and commit them.", held, root)
	}
}

// sayUnexported names the checkouts that a change to a live skill does not reach, since their repository holds that skill.
func (s *streams) sayUnexported(changes []client.SkillChange, i client.Installation) {
	var roots []string
	for _, c := range changes {
		if slices.Contains([]client.Change{client.SkillCreated, client.SkillUpdated, client.SkillRestored, client.SkillRetired}, c.Change) {
			roots = append(roots, i.Committed[c.Name]...)
		}
	}
	if len(roots) > 0 {
		s.say("\nAgents get the repository's version in these checkouts, until you run `knack export --repo` there:")
	}
	for _, root := range slices.Compact(slices.Sorted(slices.Values(roots))) {
		s.say("  %s", s.short(root))
	}
}
