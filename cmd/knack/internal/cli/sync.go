package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) syncCommand() *cobra.Command {
	var req client.SyncRequest
	args := func(cmd *cobra.Command, args []string) error {
		if req.Content && !req.DryRun {
			return errors.New("--content goes with --dry-run")
		}
		return cobra.NoArgs(cmd, args)
	}
	cmd := a.command("sync", "Read new logs, exchange once with the team's hub, and install", args,
		func(ctx context.Context, c *client.Client, _ []string) error {
			req.Dir, a.json = absolute("."), a.json || req.Content
			result, err := c.Sync(ctx, req)
			if err != nil {
				return err
			}
			if req.DryRun {
				a.warnOf(result.Skipped)
				return a.report(result, func() { a.sayWouldSend(result) })
			}
			return a.reportOutcome(result, result.Outcome, describeSync(result))
		})
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "list what would leave this machine, and send nothing")
	cmd.Flags().BoolVar(&req.Content, "content", false, "with --dry-run, print every event and edit that would, as JSON")
	return cmd
}

func describeSync(r client.SyncResult) string {
	if len(r.Projects) == 0 && len(r.Retracted) == 0 {
		return "No project is shared, so nothing was sent. `knack share DIR` opts one in."
	}
	lines := []string{fmt.Sprintf("Synced %s: sent %s.", count(len(r.Projects), "project"), count(len(r.Sent), "session"))}
	for _, held := range r.HeldBack {
		lines = append(lines, describeHeldBack(held))
	}
	for _, name := range r.Proposed {
		lines = append(lines, "Proposed your change to "+name+" to the hub's admins.")
	}
	if len(r.Retracted) > 0 {
		lines = append(lines, "The hub was told to forget "+count(len(r.Retracted), "session")+".")
	}
	if r.Waiting > 0 {
		lines = append(lines, "Waiting for an admin on the hub: "+count(r.Waiting, "skill")+". `knack skill list --hub` shows the hub's library.")
	}
	return strings.Join(lines, "\n")
}

func describeHeldBack(h client.HeldBack) string {
	why := "only a guess puts such work there"
	if h.Remote != "" {
		why = "the remote " + h.Remote + " is not shared"
	}
	return fmt.Sprintf("Held back %s of %s: %s.", count(h.Trajectories, "session"), h.Project, why)
}

func (s *streams) sayWouldSend(r client.SyncResult) {
	if len(r.Projects)+len(r.Retracted) == 0 {
		s.say("No project is shared, so nothing would leave this machine.")
		return
	}
	s.say("These would leave this machine:")
	for _, project := range r.Projects {
		s.say("  the name %s, and which of the hub's skills you have for it", project)
	}
	for _, t := range r.Sent {
		s.say("  %s/%s of %s: %s, %s", t.Agent, t.ID, t.Project, count(t.Events, "event"), count(t.Bytes, "byte"))
	}
	for _, name := range r.Proposed {
		s.say("  your change to %s", name)
	}
	for _, t := range r.Retracted {
		s.say("  word to forget %s/%s", t.Agent, t.ID)
	}
	for _, held := range r.HeldBack {
		s.say("%s", describeHeldBack(held))
	}
	s.say("Nothing was sent. `knack sync --dry-run --content` prints all of it.")
}
