package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) forgetCommand() *cobra.Command {
	var req client.ForgetRequest
	var yes bool
	args := func(_ *cobra.Command, args []string) error {
		if len(args)+min(len(req.Project), 1)+min(len(req.Person), 1) != 1 {
			return errors.New("name one thing to forget: a session, a --project or a --person")
		}
		return nil
	}
	cmd := a.command("forget [SESSION]", "Erase a session, a project or a person, here and on the team's hub", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 1 {
				req.Trajectory = args[0]
			}
			req.Project = projectArgument(req.Project)
			return a.forget(ctx, c, req, yes)
		})
	cmd.Long = `Erase a session with its forks and sub-agents, all of a project, or all that a
member uploaded, their rules too. They go from the store, the index and the team's
hub, and are never read again. The lines that rested on them alone leave the skills
and their git history. The agents' own logs are not touched.`
	cmd.Flags().StringVar(&req.Project, "project", "", "forget the `project` of this name, ID or folder, and ignore it from now on")
	cmd.Flags().StringVar(&req.Person, "person", "", "on a hub, forget the member of this `name`")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show what would be erased")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "erase without asking")
	return cmd
}

func (a *app) forget(ctx context.Context, c *client.Client, req client.ForgetRequest, yes bool) error {
	if preview := req; !req.DryRun && !yes && a.canAsk() {
		preview.DryRun = true
		would, err := c.Forget(ctx, preview)
		if err != nil {
			return err
		}
		if !a.confirm(ctx, fmt.Sprintf("This erases %s for good. Go on?", erased(would))) {
			a.say("Nothing was changed.")
			return ctx.Err()
		}
	}
	result, err := c.Forget(ctx, req)
	if err != nil {
		return err
	}
	if req.DryRun {
		return a.report(result, func() {
			a.say("This would erase %s:", erased(result))
			for _, t := range result.Trajectories {
				a.say("  %s/%s", t.Agent, t.ID)
			}
			for _, rule := range result.Rules {
				a.say("  %s", rule)
			}
			a.sayChanges(result.Skills, nil)
			a.say("\nThis was a dry run: nothing was changed.")
		})
	}
	done := fmt.Sprintf("Erased %s.", erased(result))
	done = strings.Join(append([]string{done}, result.Rules...), "\n  ")
	if result.Retracted > 0 {
		done += " The team's hub has erased its copy."
	}
	if result.Ignored != "" {
		done += fmt.Sprintf("\nLater work on it is not stored either, until `knack ignore --undo %s`.", result.Ignored)
	}
	if req.Person != "" {
		done += fmt.Sprintf("\nTheir token can upload no more. `knack token revoke %s` ends its reading too.", req.Person)
	}
	return a.reportOutcome(result, result.Outcome, done)
}

func erased(result client.Forgotten) string {
	sessions := count(len(result.Trajectories), "session")
	if len(result.Rules) > 0 {
		return sessions + " and " + count(len(result.Rules), "rule")
	}
	return sessions
}
