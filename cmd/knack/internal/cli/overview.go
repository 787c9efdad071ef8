package cli

import (
	"context"
	"slices"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// step is a command that the person should run, and what for.
type step struct {
	Command string `json:"command"`
	Reason  string `json:"reason"`
}

// overview runs bare `knack`: where things stand, and the one next step.
func (a *app) overview(ctx context.Context, c *client.Client, _ []string) error {
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	next := a.nextStep(status, a.waitingOnHub(ctx, c))
	result := struct {
		client.Status
		Next step `json:"next"`
	}{status, next}
	return a.report(result, func() {
		if live := status.Skills[client.Live]; status.Trajectories+live == 0 {
			a.say("knack turns your coding agents' logs into skills that all of them can use.\nIt has read nothing yet. `knack demo` shows it at work, and touches nothing of yours.")
		} else {
			a.say("knack has read %s in %s, and has %s.", count(status.Trajectories, "session"), count(status.Projects, "project"), count(live, "live skill"))
		}
		a.sayNext(next)
		a.say("`knack status` says more, and `knack --help` lists the commands.")
	})
}

func (s *streams) sayNext(next step) { s.say("\nNext: run `%s`, %s.", next.Command, next.Reason) }

// nextStep returns the most useful thing to do, given how far the person has come and which skills wait for them on the hub.
func (a *app) nextStep(status client.Status, onHub []string) step {
	live := status.Skills[client.Live]
	switch {
	case status.Pending > 0:
		return step{"knack learn", "since the last pass did not finish"}
	case len(status.HeldMasks) > 0:
		return step{"knack learn --apply-masks", "if you mean your new mask to match that much"}
	case status.Membership != nil && status.Membership.Fault != "":
		return step{"knack sync", "since the last one failed"}
	case status.WaitingLines > 0:
		return step{"knack review", "to decide on " + count(status.WaitingLines, "waiting line")}
	case len(status.Waiting) > 0:
		return step{"knack skill diff " + status.Waiting[0], "to read what waits for your approval"}
	case len(onHub) > 0:
		return step{"knack skill diff " + onHub[0], "to read what waits for your approval on the hub"}
	case status.Edits > 0:
		return step{"knack team edits", "to see what members propose"}
	case status.InDatabase && status.Trajectories == 0 && a.tenant == "":
		return step{"knack token create NAME", "to let a member send their sessions"}
	case a.tenant != "" || status.InDatabase:
	case status.Trajectories == 0:
		return step{"knack learn", "to read your agents' logs"}
	case live > 0 && status.Installed == 0 && slices.ContainsFunc(status.Agents, func(agent client.AgentStatus) bool { return agent.Present }):
		return step{"knack skill install", "since no agent has the live skills"}
	case live > 0 && a.needsSetup():
		return step{"knack setup", "so that agents are told the lessons when they need them"}
	case len(status.Model.Names) == 0 && status.Model.Writer == nil && status.Membership == nil:
		return step{"knack writer AGENT", "since claude, codex or opencode writes much better skills than knack does alone"}
	}
	return step{"knack report", "to see what repeated failures cost, and whether the lessons help"}
}

// needsSetup reports whether `knack setup` would change anything. `knack doctor` reports a setup that cannot be read.
func (a *app) needsSetup() bool {
	program, err := ownProgram()
	if err != nil || a.tenant != "" {
		return false
	}
	planned, _ := core.Setup(core.Options{Getenv: a.getenv}, client.SetupRequest{Program: program, DryRun: true})
	return len(planned.Writes) > 0
}
