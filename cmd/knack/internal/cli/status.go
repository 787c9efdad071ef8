package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) statusCommand() *cobra.Command {
	return a.command("status", "Sum up what has been read, learnt and installed", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			status, err := c.Status(ctx)
			if err != nil {
				return err
			}
			return a.report(status, func() { a.sayStatus(status) })
		})
}

func (s *streams) sayStatus(status client.Status) {
	states := []string{fmt.Sprintf("%d live", status.Skills[client.Live])}
	for _, state := range []client.State{client.Review, client.Baby, client.Retired} {
		if n := status.Skills[state]; n > 0 {
			states = append(states, fmt.Sprintf("%d %s", n, state))
		}
	}
	s.say("Home:       %s", s.short(status.Home))
	s.say("Read:       %s in %s", count(status.Trajectories, "trajectory"), count(status.Projects, "project"))
	s.say("Skills:     %s", strings.Join(states, ", "))
	if status.ToReview > 0 {
		s.say("Review:     %d waiting", status.ToReview)
	}
	s.say("Installed:  at %s", count(status.Installed, "path"))
	s.sayModel(status.Model)
	s.say("")
	for _, agent := range status.Agents {
		switch {
		case agent.Error != "":
			s.say("%-12s adapter not loaded: %s", agent.Name, agent.Error)
		case agent.Present:
			s.say("%-12s %s", agent.Name, count(agent.Trajectories, "trajectory"))
		default:
			s.say("%-12s not found", agent.Name)
		}
	}
	if status.Membership != nil {
		s.sayMembership(*status.Membership)
	}
	for _, held := range status.HeldMasks {
		s.say("\nThe %s.", held)
	}
	if status.Edits > 0 {
		s.say("\nMembers propose %s: see `knack team edits`.", count(status.Edits, "edit"))
	}
	if status.Proposals > 0 {
		s.say("\nknack has %s for skills to write or retire: see `knack mine`.", count(status.Proposals, "proposal"))
	}
	for _, name := range status.Waiting {
		s.say("\n%s waits for your approval: `knack review` goes through its lines, and `knack skill diff %[1]s` shows it whole.", name)
	}
	if pending := status.Model.Pending; len(pending) > 0 {
		s.say("\nThe model's work is pending on %s.\n`knack learn` goes on with it, and `knack learn --no-model` finishes without the model.", strings.Join(pending, ", "))
	}
	if status.Pending > 0 {
		s.say("\nThe last pass did not finish. Run `knack learn`.")
	} else if status.Trajectories == 0 {
		s.say("\nRun `knack learn` to read your agents' logs.")
	}
}

func (s *streams) sayModel(m client.ModelStatus) {
	s.say("Model:      %s", cmp.Or(strings.Join(m.Names, ", "), "none"))
	s.sayWriter(m.Writer)
	if m.Embedding != "" {
		s.say("Embedding:  %s", m.Embedding)
	}
	if len(m.Names) > 0 || m.Embedding != "" || m.Last30Days.Calls > 0 {
		today, month := m.Today, m.Last30Days
		s.say("Today:      %d of %s, in %s", today.Input+today.Output, count(m.DailyTokens, "token"), count(today.Calls, "call"))
		s.say("30 days:    %s in and %d out, in %s", count(month.Input, "token"), month.Output, count(month.Calls, "call"))
	}
}
