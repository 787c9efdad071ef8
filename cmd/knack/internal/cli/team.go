package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) teamCommand() *cobra.Command {
	onOrOff := func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && args[0] != "on" && args[0] != "off" {
			return fmt.Errorf("%q is neither on nor off", args[0])
		}
		return asInUsage(cmd, args)
	}
	return group("team", "Run a team's hub",
		a.command("members", "List the people who sync with this hub", cobra.NoArgs, a.listMembers),
		a.command("approval [on|off]", "Show or set whether new and rewritten skills wait for an admin", onOrOff, a.setApproval),
		a.quotaCommand(),
		a.command("edits", "Show members' hand edits that wait for an admin", cobra.NoArgs, a.listEdits),
		a.decisionCommand("approve ID", "Make a member's edit live for all", "Approved the edit", (*client.Client).ApproveEdit),
		a.decisionCommand("reject ID", "Turn a member's edit down; they keep it for themselves", "Rejected the edit", (*client.Client).RejectEdit),
	)
}

func (a *app) listMembers(ctx context.Context, c *client.Client, _ []string) error {
	team, err := c.Team(ctx)
	if err != nil {
		return err
	}
	return a.report(team.Members, func() {
		var rows [][]any
		for _, m := range team.Members {
			rows = append(rows, []any{m.Name, m.Role, m.Trajectories, m.Synced.Format(time.RFC3339), strings.Join(m.Projects, ",")})
		}
		a.table("NAME ROLE SESSIONS SYNCED PROJECTS", rows)
		a.hintIfEmpty(len(rows), "Nobody has connected. `knack token create NAME` makes a token for `knack connect`.")
	})
}

func (a *app) setApproval(ctx context.Context, c *client.Client, args []string) (err error) {
	var team client.Team
	if len(args) == 0 {
		team, err = c.Team(ctx)
	} else {
		team, err = c.SetTeam(ctx, client.TeamSettings{Approval: new(args[0] == "on")})
	}
	if err != nil {
		return err
	}
	return a.report(client.TeamSettings{Approval: &team.Approval}, func() {
		if team.Approval {
			a.say("Approval is on: once there are members, a new or rewritten skill waits for `knack skill approve`.")
		} else {
			a.say("Approval is off: only risky skills, members' edits and what waits already need an admin.")
		}
	})
}

func (a *app) listEdits(ctx context.Context, c *client.Client, _ []string) error {
	edits, err := c.MemberEdits(ctx)
	if err != nil {
		return err
	}
	return a.report(edits, func() {
		for _, e := range edits {
			a.say("%s: %s edited %s on %s", e.ID, e.Member, e.Skill, day(e.Time))
			for _, risk := range e.Risks {
				a.say("Risky: %s", risk)
			}
			a.say("%s", e.Diff)
		}
		a.hintIfEmpty(len(edits), "No edit waits.")
	})
}
