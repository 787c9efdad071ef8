package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) importCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := a.command("import SOURCE", "Take in skills from a bundle, a folder, a git URL or xskill", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			req := client.ImportRequest{Source: importSource(args[0]), Dir: absolute("."), DryRun: dryRun || !yes}
			result, err := c.Import(ctx, req)
			if err != nil {
				return err
			}
			if dryRun || yes || !importChanges(result) {
				return a.reportImport(result, dryRun)
			}
			if !a.canAsk() {
				return errors.Join(a.reportImport(result, true), errors.New("nothing was imported, since there is no terminal to ask at\nhint: add --yes"))
			}
			a.aside().sayImport(result, true)
			if !a.confirm(ctx, "\nImport these skills?") {
				a.say("Nothing was imported.")
				return ctx.Err()
			}
			req.DryRun, req.Expect = false, result.Digest
			if result, err = c.Import(ctx, req); err != nil {
				return err
			}
			return a.reportImport(result, false)
		})
	cmd.Long = `Take in skills from a bundle, a .skill file, a folder of skills, a git URL
(which may end in #BRANCH or #TAG) or an xskill home. It shows what will change,
and asks. A risky skill, or one that conflicts with yours, waits for
"knack skill approve", even with --yes.`
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "import without asking")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	return cmd
}

// importSource leaves a URL as it is, and makes a path absolute.
func importSource(source string) string {
	host, _, found := strings.Cut(source, ":")
	if _, err := os.Lstat(source); source == "" || (err != nil && found && len(host) > 1 && !strings.ContainsAny(host, `/\`)) {
		return source
	}
	return absolute(source)
}

func importChanges(result client.ImportResult) bool {
	return slices.ContainsFunc(result.Skills, func(s client.ImportedSkill) bool {
		return s.Change != client.ImportUnchanged && s.Change != client.ImportRefused
	})
}

func (s *streams) reportImport(result client.ImportResult, planned bool) error {
	if err := s.report(result, func() { s.sayImport(result, planned) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(result.Skills, func(skill client.ImportedSkill) bool { return skill.Change != client.ImportRefused }) {
		return errors.New("nothing was imported, since each skill was refused\nhint: mend what is named above, and import it again")
	}
	return nil
}

// sayImport gives a row for each skill, and says the rest aside. A plan shows the lines that would change.
func (s *streams) sayImport(result client.ImportResult, planned bool) {
	aside := s.aside()
	s.warnOf(result.Skipped)
	s.warnOf(result.Install.Problems)
	switch sig := result.Signature; sig.Trust {
	case client.TrustedSigner:
		aside.say("Signed by %s (key %s), whom you trust.", sig.Signer, sig.Key)
	case client.UnknownSigner:
		aside.say("Signed with key %s, which is not in trusted-keys in knack's home: nothing proves who made this.", sig.Key)
	default:
		aside.say("Not signed: nothing proves who made this.")
	}
	var rows [][]any
	for _, skill := range result.Skills {
		if rows = append(rows, []any{skill.Name, skill.Change}); planned && skill.Diff != "" {
			s.say("%s", skill.Diff)
		}
	}
	s.table("SKILL CHANGE", rows)
	aside.sayImportReasons(result.Skills)
	aside.sayInstallation(result.Install)
	for _, skill := range result.Skills {
		isNew := skill.Change == client.ImportAdded && !planned && !result.Install.Paused && !result.Install.Never
		if isNew && skill.Project != "" && !slices.ContainsFunc(result.Install.Writes, func(w client.Write) bool { return w.Skill == skill.Name }) {
			aside.say("\n%s is not installed yet. Run `knack skill install` in a checkout of %s.", skill.Name, skill.Project)
		}
	}
}

// sayImportReasons says why each skill waits or is refused, and what was changed in it.
func (s *streams) sayImportReasons(skills []client.ImportedSkill) {
	for _, skill := range skills {
		switch skill.Change {
		case client.ImportRefused:
			s.say("\n%s is refused:", skill.Name)
		case client.ImportInReview:
			s.say("\n%s needs your approval. Read it with `knack skill diff %[1]s`, then `knack skill approve` or `reject`:", skill.Name)
		default:
			if len(skill.Notes) > 0 {
				s.say("\n%s:", skill.Name)
			}
		}
		for _, reason := range skill.Reasons {
			s.say("  - %s", oneLine(reason))
		}
		for _, note := range skill.Notes {
			s.say("  note: %s", oneLine(note))
		}
	}
}
