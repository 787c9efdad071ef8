package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
			return a.report(status, func() {
				a.sayStatus(status)
				a.sayPending(status)
				onHub := a.waitingOnHub(ctx, c)
				if len(onHub) > 0 {
					a.say("\nWaiting for your approval on the hub: %s", strings.Join(onHub, ", "))
				}
				a.sayNext(a.nextStep(status, onHub))
			})
		})
}

func (s *streams) sayStatus(status client.Status) {
	states := []string{fmt.Sprintf("%d live", status.Skills[client.Live])}
	for _, state := range []client.State{client.Review, client.Baby, client.Retired} {
		if n := status.Skills[state]; n > 0 {
			states = append(states, fmt.Sprintf("%d %s", n, state))
		}
	}
	if status.InDatabase {
		s.say("Database:   %s", status.Home)
	} else {
		s.say("Home:       %s", s.short(status.Home))
	}
	s.say("Read:       %s in %s", count(status.Trajectories, "session"), count(status.Projects, "project"))
	s.say("Skills:     %s", strings.Join(states, ", "))
	if status.ToReview > 0 {
		s.say("Review:     %d waiting", status.ToReview)
	}
	if !status.InDatabase {
		s.say("Installed:  at %s", count(status.Installed, "path"))
	}
	s.sayModel(status.Model)
	s.sayAgents(status.Agents, status.InDatabase)
	s.sayProjects(status.ByProject)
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
	if len(status.Waiting) > 0 {
		s.say("\nWaiting for your approval: %s", strings.Join(status.Waiting, ", "))
		s.say("`knack review` goes through their lines, and `knack skill diff NAME` shows one whole.")
	}
}

// sayPending names the projects that wait for a model, and what ends the wait.
func (a *app) sayPending(status client.Status) {
	if len(status.Model.Pending) == 0 {
		return
	}
	a.say("\nThe model's work is pending on %s.", strings.Join(status.Model.Pending, ", "))
	if status.InDatabase || a.inOtherTenant() {
		a.say("The hub goes on with it by itself, within the daily cap and `%s`. Its log says what holds it up.", a.inTenant("knack team quota"))
	} else {
		a.say("`knack learn` goes on with it, with `--yes` if it is large, and `knack learn --no-model` finishes without the model.")
	}
}

// sayAgents lists the agents on this machine. For a hub in a database, it lists those whose sessions the hub has.
func (s *streams) sayAgents(agents []client.AgentStatus, inDatabase bool) {
	if inDatabase {
		agents = slices.DeleteFunc(slices.Clone(agents), func(agent client.AgentStatus) bool { return agent.Error == "" && agent.Trajectories == 0 })
	}
	if len(agents) > 0 {
		s.say("\nAgents:")
	}
	var absent []string
	for _, agent := range agents {
		switch {
		case agent.Error != "":
			s.say("  %-12s adapter not loaded: %s", agent.Name, agent.Error)
		case agent.Present || inDatabase:
			s.say("  %-12s %s", agent.Name, count(agent.Trajectories, "session"))
		default:
			absent = append(absent, agent.Name)
		}
	}
	if len(absent) > 0 {
		s.say("  not found: %s", strings.Join(absent, ", "))
	}
}

// sayProjects names the projects that have most sessions.
func (s *streams) sayProjects(projects []client.ProjectStatus) {
	const most = 10
	if len(projects) > 0 {
		s.say("\nProjects:")
	}
	shown, width := projects[:min(len(projects), most)], 12
	for _, p := range shown {
		width = max(width, len(p.Name))
	}
	for _, p := range shown {
		line := count(p.Sessions, "session") + ", " + count(p.Live, "live skill")
		if p.Waiting > 0 {
			line += fmt.Sprintf(", %d waiting", p.Waiting)
		}
		s.say("  %-*s %s", width, p.Name, line)
	}
	if rest := len(projects) - len(shown); rest > 0 {
		s.say("  and %d more: see `knack project list`", rest)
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
