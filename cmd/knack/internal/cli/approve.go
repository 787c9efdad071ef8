package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) approveCommand() *cobra.Command {
	var all bool
	cmd := a.skillDecision("approve", "Release the version of a skill that waits for review", "Approved", client.SkillApproved,
		func(c *client.Client, ctx context.Context, name string) (client.Outcome, error) {
			return c.ApproveSkill(ctx, name, "")
		})
	cmd.Flags().BoolVar(&all, "all", false, "approve every skill that waits, in place of NAME")
	cmd.MarkFlagsMutuallyExclusive("all", "commit")
	one, each := cmd.RunE, a.command("", "", nil, a.approveAll).RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case !all:
			return asInUsage(cmd, args)
		case len(args) > 0:
			return errors.New("give a NAME or --all, not both")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if all {
			return each(cmd, args)
		}
		return one(cmd, args)
	}
	return cmd
}

// approveAll approves the versions that wait now. One that an upload rewrites meanwhile is refused.
func (a *app) approveAll(ctx context.Context, c *client.Client, _ []string) error {
	skills, err := c.Skills(ctx)
	if err != nil {
		return err
	}
	if skills = slices.DeleteFunc(skills, func(s client.Skill) bool { return s.Review == "" }); len(skills) == 0 && a.isHubsAdmin(ctx, c) {
		if there, _ := c.OnHub().Status(ctx); len(there.Waiting) > 0 { // an unreachable hub is not this command's concern
			return fmt.Errorf("nothing waits in your own library, and %s on the hub\nhint: `knack skill approve --all --hub` releases those to the whole team", count(len(there.Waiting), "skill"))
		}
	}
	total := client.Outcome{Skills: []client.SkillChange{}, Skipped: []client.Problem{}}
	var approved []string
	var refusals []error
	for _, s := range skills {
		outcome, err := c.ApproveSkill(ctx, s.Name, s.Review)
		if err != nil {
			if !hasStoppedWaiting(ctx, c, s.Name) {
				refusals = append(refusals, err)
			}
			continue
		}
		approved, outcome.Install.Writes = append(approved, s.Name), append(total.Install.Writes, outcome.Install.Writes...)
		total.Skills, total.Skipped, total.Install = append(total.Skills, outcome.Skills...), append(total.Skipped, outcome.Skipped...), outcome.Install
	}
	done, rest := "Approved "+strings.Join(approved, ", "), total
	if len(approved) == 0 {
		done = "No skill was approved"
	}
	for _, name := range approved {
		rest = except(rest, name, client.SkillApproved)
	}
	return errors.Join(append(refusals, a.reportOutcome(total, rest, done+a.inLibrary(ctx, c)))...)
}

// hasStoppedWaiting reports whether a skill is known to have no waiting version, as when an approved rule has replaced its lines.
func hasStoppedWaiting(ctx context.Context, c *client.Client, name string) bool {
	skills, err := c.Skills(ctx)
	return err == nil && !slices.ContainsFunc(skills, func(s client.Skill) bool { return s.Name == name && s.Review != "" })
}
