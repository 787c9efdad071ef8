package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// A web page or a file can tell an agent what to run. So where the environment shows an agent's shell, it decides nothing for the person.

// approvals are the commands that release what waits for a person.
var approvals = []string{"knack lesson approve", "knack skill approve", "knack team approve"}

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

// refuseAgentToUnblock keeps an agent from rejecting the rule that has just stopped it.
func (a *app) refuseAgentToUnblock(ctx context.Context, c *client.Client, id string) error {
	refusal := a.refuseAgent("lift a block")
	if refusal == nil {
		return nil
	}
	lessons, err := c.Lessons(ctx)
	if slices.ContainsFunc(lessons, func(l client.Lesson) bool {
		return strings.HasPrefix(l.ID, strings.ToLower(id)) && l.State == client.Live && len(l.Blocks) > 0
	}) {
		return refusal
	}
	return err
}
