package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// whatIsSent tells the person what a writer gets to read.
const whatIsSent = `For each project it is sent a dossier drawn from all your agents' logs: commands, errors, what you
typed, and bits of replies, edits and output, with the checkout's layout and its instructions for
agents. Secrets that knack recognises are masked. ` + "`knack dossier PROJECT`" + ` shows the text.`

func (a *app) writerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "writer AGENT|off",
		Short: "Let an agent's program write your skills, or stop that",
		Long: `Let an agent's program write your skills, or stop that.

AGENT is a program on PATH that you are signed in to: claude, codex or opencode.
` + whatIsSent + `

This holds for all projects and for the daemon, within llm.daily_tokens, and on this machine only.
A model in config.yaml is used in its place. "knack status" shows the choice.`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"off"},
		RunE: func(_ *cobra.Command, args []string) error {
			a.running = true
			return a.setWriter(args[0])
		},
	}
}

func (a *app) setWriter(agent string) error {
	if agent == "off" {
		agent = ""
	}
	if err := core.AllowWriter(core.Options{Getenv: a.getenv}, agent); err != nil {
		return err
	}
	return a.report(struct {
		Agent string `json:"agent"`
	}{agent}, func() {
		if agent == "" {
			a.say("No agent is sent anything from now on, unless config.yaml names it. The skills that one wrote stay.")
			return
		}
		a.say("%s may write your skills, unless config.yaml names a model.\n%s", agent, whatIsSent)
		a.say("This covers all projects and the daemon, within the daily cap. `knack learn` starts now, and\n`knack writer off` stops it.")
	})
}

// offerWriter asks whether an agent on PATH may write the skills, if the person has never
// answered that and there is something to write. It sends nothing, and remembers the answer.
func (a *app) offerWriter(ctx context.Context, c *client.Client, req client.LearnRequest) (agreed bool, _ error) {
	home := core.Options{Getenv: a.getenv}
	programs := core.AgentPrograms(home)
	if len(programs) == 0 || a.inOtherTenant() {
		return false, nil
	}
	status, err := c.Status(ctx)
	if err != nil || status.Model.Writer != nil || len(status.Model.Names) > 0 || status.Model.DailyTokens == 0 {
		return false, err
	}
	agent := mostUsed(programs, status.Agents)
	req.DryRun, req.NoInstall, req.EstimateWith = true, true, agent
	_, erase := a.progressLine("Working out what " + agent + " would be sent")
	trial, err := c.Learn(ctx, req, nil)
	if erase(); err != nil || trial.Model == nil || trial.Model.Estimate.Calls == 0 {
		return false, err
	}
	aside := a.aside()
	aside.say("A model writes better skills than knack does alone, and `%s` is on your PATH.\n%s", agent, whatIsSent)
	aside.say("%s passes that to the provider that it is signed in to, and it counts against your plan.", agent)
	aside.say("Now that takes %s.", estimate(trial.Model))
	aside.say("A yes also covers later projects and the daemon, within that cap. knack asks only once:\n"+
		"`knack writer %s` and `knack writer off` change your answer.", agent)
	if agreed = a.confirm(ctx, "Let "+agent+" write your skills?"); ctx.Err() != nil {
		return false, ctx.Err()
	} else if !agreed {
		agent = ""
	}
	return agreed, core.AllowWriter(home, agent)
}

// mostUsed returns the command of the program with the most sessions.
func mostUsed(programs []core.AgentProgram, agents []client.AgentStatus) string {
	sessions := map[string]int{}
	for _, agent := range agents {
		sessions[agent.Name] = agent.Trajectories
	}
	return slices.MaxFunc(programs, func(a, b core.AgentProgram) int { return cmp.Compare(sessions[a.Adapter], sessions[b.Adapter]) }).Command
}

func (s *streams) sayWriter(answer *client.WriterAnswer) {
	switch {
	case answer == nil:
	case answer.Agent == "":
		s.say("Writer:     you allowed no agent; `knack writer AGENT` changes that")
	case answer.InUse:
		s.say("Writer:     you allowed %s, for all projects and the daemon; `knack writer off` stops it", answer.Agent)
	default:
		s.say("Writer:     you allowed %s, but the model in config.yaml is used", answer.Agent)
	}
}

// sayWaiting says what a pass has left for a writer, and for the person.
func (s *streams) sayWaiting(result client.LearnResult, lessons []client.Lesson) {
	// A model that had a part in the pass is the writer, and its own warnings say why it stopped.
	if result.Unwritten > 0 && result.Model == nil {
		s.say("\n%s for a writer: run `knack writer AGENT`, set `llm` in config.yaml, tell your agent \"update this project's skills\" "+
			"after `knack setup`, or use `knack dossier PROJECT` and `knack propose`.", waiting(result.Unwritten, "finding"))
	} else if result.Unwritten > 0 {
		s.say("\n%s for the model to write.", waiting(result.Unwritten, "finding"))
	}
	if lines := slices.DeleteFunc(lessons, func(l client.Lesson) bool { return !waits(l) }); len(lines) > 0 {
		s.say("\n%s for your approval: run `knack review`.", waiting(len(lines), "line"))
	}
}

func waiting(n int, noun string) string {
	if n == 1 {
		return count(n, noun) + " waits"
	}
	return count(n, noun) + " wait"
}
