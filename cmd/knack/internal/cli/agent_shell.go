package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// A web page or a file can tell an agent what to run. So where the environment shows an agent's shell, it decides nothing for the person.

// approvals are the commands that give agents a text which waits for a person, which they took back, or which came from outside.
var approvals = []string{
	"knack lesson approve", "knack lesson restore", "knack skill approve", "knack skill restore", "knack skill rollback",
	"knack team approve", "knack import", "knack adopt",
}

// agentShell returns the name of the agent whose shell this is, or "".
func (a *app) agentShell() string {
	return core.AgentShell(core.Options{Getenv: a.getenv}, a.inTerminal)
}

// refuseAgent returns an error in an agent's shell. The act completes "only you can".
func (a *app) refuseAgent(act string) error {
	agent := a.agentShell()
	if agent == "" {
		return nil
	}
	a.running = true
	return fmt.Errorf("only the person can %s, and this shell is %s's, so nothing was changed\nhint: run this command in your own terminal", act, agent)
}

// refuseAgentToUnblock keeps an agent from taking out the rule that has just stopped it. Meant picks the lessons that would go.
func (a *app) refuseAgentToUnblock(ctx context.Context, c *client.Client, meant func(client.Lesson) bool) error {
	refusal := a.refuseAgent("lift a block")
	if refusal == nil {
		return nil
	}
	lessons, err := c.Lessons(ctx)
	if slices.ContainsFunc(lessons, func(l client.Lesson) bool { return meant(l) && l.State == client.Live && len(l.Blocks) > 0 }) {
		return refusal
	}
	return err
}
