package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) forgeCommand() *cobra.Command {
	var name string
	cmd := a.command("forge SESSION", "Draft a runnable skill from one successful run, for review", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			forged, err := c.ForgeSkill(ctx, client.ForgeRequest{Trajectory: args[0], Name: name})
			if err != nil {
				return err
			}
			a.warnOf(forged.Skipped)
			return a.report(forged, func() {
				a.say("Drafted %s, with this run.yaml:\n\n%s\n", forged.Name, strings.TrimSuffix(forged.File, "\n"))
				for _, note := range forged.Notes {
					a.say("note: %s", note)
				}
				a.say("`knack skill approve %s` makes it live, and `knack skill reject %[1]s` turns it down.", forged.Name)
			})
		})
	cmd.Flags().StringVar(&name, "name", "", "the skill's `name` (default: one made from its commands)")
	return cmd
}
