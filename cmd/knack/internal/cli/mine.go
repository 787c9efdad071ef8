package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) mineCommand() *cobra.Command {
	var window uint
	var since date
	var fail bool
	cmd := a.command("mine", "Propose skills to retire and skills to write; it changes nothing", asInUsage,
		func(ctx context.Context, c *client.Client, _ []string) error {
			proposals, err := c.Mine(ctx, client.MineRequest{Window: int(window), DiffSince: since.Time})
			if err != nil {
				return err
			}
			if err := a.report(proposals, func() { a.sayProposals(proposals) }); err != nil || !fail || len(proposals) == 0 {
				return err
			}
			return fmt.Errorf("found %s", count(len(proposals), "proposal"))
		})
	cmd.PersistentFlags().UintVar(&window, "window", 0, "look only at each project's latest `N` sessions")
	cmd.Flags().Var(&since, "diff-since", "leave out what the sessions before this `DATE` already called for")
	cmd.Flags().BoolVar(&fail, "exit-code-on-proposal", false, "exit with 1 if there is a proposal")
	cmd.AddCommand(a.command("apply ID", "Retire the skill that a proposal names, or make the one that it drafts", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			applied, err := c.ApplyProposal(ctx, args[0], client.ApplyRequest{Window: int(window)})
			if err != nil {
				return err
			}
			told, done := client.SkillInReview, "Drafted %s. `knack skill show %[1]s` prints it, and `knack skill approve %[1]s` makes it live."
			if applied.Proposal.Kind == client.RetireProposal {
				told, done = client.SkillRetired, "Retired %s. `knack skill restore %[1]s` undoes that."
			}
			return a.reportOutcome(applied, except(applied.Outcome, applied.Proposal.Skill, told), fmt.Sprintf(done, applied.Proposal.Skill))
		}))
	return cmd
}

func (s *streams) sayProposals(proposals []client.Proposal) {
	s.hintIfEmpty(len(proposals), "There is nothing to propose.")
	if !s.outTerminal {
		var rows [][]any
		for _, p := range proposals {
			rows = append(rows, []any{p.ID, p.Kind, p.Signal.Type, p.Skill, fmt.Sprintf("%.2f", p.Confidence), p.Reason})
		}
		s.table("ID KIND SIGNAL SKILL CONFIDENCE REASON", rows)
		return
	}
	for i, p := range proposals {
		if i > 0 {
			s.say("")
		}
		s.say("%s %s (%s, confidence %.2f)\n  %s.", p.Kind, p.Skill, p.Signal.Type, p.Confidence, p.Reason)
		for line := range strings.Lines(p.Suggested.Scaffold) {
			if strings.HasPrefix(line, "- ") {
				s.say("  %s", strings.TrimSpace(line))
			}
		}
		s.say("  To do so: %s", p.Suggested.Command)
	}
}

// date is a flag that takes a local day, or a time.
type date struct{ time.Time }

func (d *date) Set(text string) (err error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if d.Time, err = time.ParseInLocation(layout, text, time.Local); err == nil {
			return nil
		}
	}
	return errors.New("want a day such as 2026-03-01, or a time such as 2026-03-01T09:00:00Z")
}

func (d *date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Format(time.RFC3339)
}

func (*date) Type() string { return "date" }
