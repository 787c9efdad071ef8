package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

func (a *app) trajCommand() *cobra.Command {
	var event string
	show := a.command("show ID", "Show a session; the start of its ID will do", asInUsage, func(ctx context.Context, c *client.Client, args []string) error {
		return a.showTrajectory(ctx, c, args[0], event)
	})
	show.Example = "  knack traj show 3200520b\n  knack traj show 3200520b --event toolu_01"
	show.Flags().StringVar(&event, "event", "", "start at the event with this `ID`, which a search gives, and show it whole")
	return group("traj", "See the sessions that were read",
		a.command("list", "List the sessions, oldest first", cobra.NoArgs, a.listTrajectories),
		show,
	)
}

func (a *app) listTrajectories(ctx context.Context, c *client.Client, _ []string) error {
	all, err := c.Trajectories(ctx)
	if err != nil {
		return err
	}
	return a.report(all, func() {
		var rows [][]any
		for _, t := range all {
			rows = append(rows, []any{t.ID, t.Agent, t.Project, t.Parent, t.Prompts, t.Commands, t.Failed, day(t.Started)})
		}
		a.table("ID AGENT PROJECT PARENT PROMPTS COMMANDS FAILED STARTED", rows)
		a.hintIfEmpty(len(rows), "No logs have been read yet. Run `knack learn`.")
	})
}

func (a *app) showTrajectory(ctx context.Context, c *client.Client, id, event string) error {
	t, err := c.Trajectory(ctx, id)
	at := 0
	if err == nil && event != "" {
		at, err = indexOfEvent(t, event)
	}
	if err != nil {
		return err
	}
	return a.report(t, func() {
		a.say("%s/%s  %s  %s\nread from %s", t.Agent, t.ID, t.Project, day(t.Started), a.short(t.Source))
		if event != "" {
			a.sayFromEvent(t, at)
			return
		}
		atoms := t.Atoms
		for i, e := range t.Events {
			if len(atoms) > 0 && atoms[0].From == i {
				a.say("\n== atom %d of %d", len(t.Atoms)-len(atoms)+1, len(t.Atoms))
				atoms = atoms[1:]
			}
			if text := eventText(judged(t, i)); text != "" {
				a.say("%-9s %s", e.Type, text)
			}
		}
	})
}

// judged returns one of a session's events, with the status that knack gives it.
func judged(t client.TrajectoryContent, i int) adapter.Event {
	e := t.Events[i]
	if slices.Contains(t.Failures, i) {
		e.Status = adapter.Failed
	} else if e.Type == adapter.CommandEvent && e.Status == adapter.Failed {
		e.Status = "answered no" // as grep does when it finds nothing
	}
	return e
}

// eventText sums up an event, or returns "" for one that is only bookkeeping.
func eventText(e adapter.Event) string {
	const width = 160
	switch e.Type {
	case adapter.PromptEvent, adapter.ReplyEvent:
		return brief(e.Text.String(), width)
	case adapter.CommandEvent:
		text := fmt.Sprintf("%s  [%s]", brief(e.Command.String(), width), e.Status)
		if output := strings.TrimSpace(e.Output.String()); e.Status == adapter.Failed && output != "" {
			text += fmt.Sprintf("\n%12s%s", "", brief(output[strings.LastIndexByte(output, '\n')+1:], width))
		}
		return text
	case adapter.EditEvent:
		return e.Path
	case adapter.ToolEvent:
		return fmt.Sprintf("%s  [%s]", e.Name, e.Status)
	case adapter.SkillEvent:
		return strings.TrimSpace(e.Name + " " + e.Side + " " + e.SHA)
	case adapter.InterruptEvent:
		return "the person stopped the agent"
	}
	return ""
}
