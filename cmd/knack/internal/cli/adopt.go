package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) adoptCommand() *cobra.Command {
	var yes, dryRun, undo bool
	cmd := a.command("adopt [PATH...]", "Give the skills that you already have to all your agents", cobra.ArbitraryArgs,
		func(ctx context.Context, c *client.Client, args []string) error {
			if undo {
				return a.unadopt(ctx, c, args, dryRun)
			}
			req := client.AdoptRequest{Dir: absolute("."), DryRun: dryRun || !yes && a.canAsk()}
			for _, path := range args {
				req.Paths = append(req.Paths, absolute(path))
			}
			result, err := c.Adopt(ctx, req)
			if err == nil && req.DryRun && !dryRun && importChanges(client.ImportResult{Skills: result.Skills}) {
				if a.aside().sayAdopted(result); !a.confirm(ctx, "\nAdopt these skills?") {
					a.say("Nothing was adopted.")
					return ctx.Err()
				}
				req.DryRun = false
				result, err = c.Adopt(ctx, req)
			}
			if err != nil {
				return err
			}
			if err := a.report(result, func() { a.sayAdopted(result) }); err != nil {
				return err
			}
			if len(args) > 0 && !slices.ContainsFunc(result.Skills, func(s client.ImportedSkill) bool { return s.Change != client.ImportRefused }) && len(result.Skills) > 0 {
				return errors.New("nothing was adopted, since each skill was refused\nhint: mend what is named above, and adopt it again")
			}
			return nil
		})
	cmd.Long = `Adopt skills where they are: knack searches them, counts their use, and gives a
copy to each agent that lacks them. The files stay yours. knack follows your
edits, and never writes to them. With no path, it looks in your agents' skills
folders and in those of your projects. A skill with hooks, pre-approved tools or
scripts reaches no other agent until "knack skill approve".`
	cmd.Example = `  knack adopt --dry-run
  knack adopt ~/dotfiles/skills
  knack adopt --undo release-notes`
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "adopt without asking")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&undo, "undo", false, "stop following the skills with these names or paths, or else all")
	return cmd
}

func (s *streams) sayAdopted(result client.AdoptResult) {
	s.warnOf(result.Skipped)
	s.warnOf(result.Install.Problems)
	var rows [][]any
	for _, skill := range result.Skills {
		rows = append(rows, []any{skill.Name, skill.Change, s.short(skill.Folder)})
	}
	s.table("SKILL CHANGE FOLDER", rows)
	s.hintIfEmpty(len(rows), "No skill of yours was found to adopt. Name a folder that has a SKILL.md.")
	s.aside().sayImportReasons(result.Skills)
	s.aside().sayInstallation(result.Install)
}

func (a *app) unadopt(ctx context.Context, c *client.Client, args []string, dryRun bool) error {
	req := client.UnadoptRequest{DryRun: dryRun}
	for _, arg := range args {
		if strings.ContainsAny(arg, `/\.`) { // no skill's name has one
			arg = absolute(arg)
		}
		req.Skills = append(req.Skills, arg)
	}
	result, err := c.Unadopt(ctx, req)
	if err != nil {
		return err
	}
	return a.report(result, func() {
		a.warnOf(result.Skipped)
		a.warnOf(result.Install.Problems)
		done := "is no longer adopted"
		if dryRun {
			done = "would no longer be adopted"
		}
		for _, name := range result.Skills {
			a.say("%s %s. Your own files stay.", name, done)
		}
		a.hintIfEmpty(len(result.Skills), "No skill is adopted.")
		a.aside().sayInstallation(result.Install)
	})
}
