package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) lifecycleCommands() []*cobra.Command {
	return []*cobra.Command{
		a.diffCommand(),
		a.command("trials NAME", "Show a skill's open trial, and what came of its changes", asInUsage, a.listTrials),
		a.approveCommand(),
		a.skillDecision("reject", "Turn down the version of a skill that waits for review", "Turned down what waited in", client.SkillRejected,
			func(c *client.Client, ctx context.Context, name string) (client.Outcome, error) {
				return c.RejectSkill(ctx, name, "")
			}),
		a.skillDecision("promote", "Make the version on trial live; rollback undoes it", "Promoted", client.SkillPromoted, (*client.Client).PromoteSkill),
		a.skillDecision("discard", "Turn down the version on trial; restore undoes it", "Discarded the trial of", client.SkillDiscarded, (*client.Client).DiscardSkill),
		a.rollbackCommand(),
		a.skillDecision("freeze", "Keep a skill's live version as it is", "Froze", client.SkillFrozen, (*client.Client).FreezeSkill),
		a.skillDecision("unfreeze", "Let a frozen skill be rewritten again", "Unfroze", client.SkillUnfrozen, (*client.Client).UnfreezeSkill),
		a.skillDecision("retire", "Take a skill from the agents, and end its open trial; restore undoes it", "Retired", client.SkillRetired,
			func(c *client.Client, ctx context.Context, name string) (client.Outcome, error) {
				if err := a.refuseAgentToUnblock(ctx, c, func(l client.Lesson) bool { return l.Skill == name }); err != nil {
					return client.Outcome{}, err
				}
				return c.RetireSkill(ctx, name)
			}),
		a.skillDecision("restore", "Bring back a retired or merged skill, or else its last discarded change", "Restored", client.SkillRestored, (*client.Client).RestoreSkill),
		a.mergeCommand(),
	}
}

func (a *app) mergeCommand() *cobra.Command {
	var intoCommit, fromCommit string
	cmd := a.command("merge INTO FROM", "Move one skill's lessons into another; restoring FROM undoes it", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			into, from := args[0], args[1]
			outcome, err := c.Expecting(intoCommit, fromCommit).MergeSkills(ctx, into, from)
			if err != nil {
				return err
			}
			return a.reportOutcome(outcome, outcome, "Merged "+from+" into "+into+".")
		})
	cmd.Flags().StringVar(&intoCommit, "commit", "", "merge only if this `commit` is still the live version of INTO")
	cmd.Flags().StringVar(&fromCommit, "from-commit", "", "merge only if this `commit` is still the live version of FROM")
	return cmd
}

func (a *app) rollbackCommand() *cobra.Command {
	var to string
	cmd := a.skillDecision("rollback", "Make the version before live again, and end an open trial; a second rollback undoes it", "Rolled back", client.SkillUpdated,
		func(c *client.Client, ctx context.Context, name string) (client.Outcome, error) {
			return c.RollbackSkill(ctx, name, to)
		})
	cmd.Flags().StringVar(&to, "to", "", "the `commit` to go back to, or its start")
	return cmd
}

func (a *app) diffCommand() *cobra.Command {
	var from, to string
	cmd := a.command("diff NAME", "Show what is proposed for a skill, or else its last change", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			if from+to == "" {
				if c, err = a.libraryWhereItWaits(ctx, c, args[0]); err != nil {
					return err
				}
			}
			diff, err := c.DiffSkill(ctx, args[0], from, to)
			if err != nil {
				return err
			}
			return a.report(diff, func() {
				if a.hintIfEmpty(len(diff.Text), "The two versions are the same."); diff.Text != "" {
					a.say("%s", strings.TrimSuffix(diff.Text, "\n"))
				}
			})
		})
	cmd.Flags().StringVar(&from, "from", "", "the older `version`: a side or a commit")
	cmd.Flags().StringVar(&to, "to", "", "the newer `version`: a side or a commit")
	return cmd
}

func (a *app) listTrials(ctx context.Context, c *client.Client, args []string) error {
	trials, err := c.SkillTrials(ctx, args[0])
	if err != nil {
		return err
	}
	side := func(s client.TrialSide) string {
		if s.Scores == 0 {
			return "-"
		}
		return fmt.Sprintf("%.1f(%d)", s.Mean, s.Scores)
	}
	return a.report(trials, func() {
		var rows [][]any
		for _, t := range trials {
			difference := "-"
			if t.Compared {
				difference = fmt.Sprintf("%+.1f (%+.1f to %+.1f)", t.Difference, t.Low, t.High)
			}
			rows = append(rows, []any{day(t.Started), t.Outcome, fmt.Sprintf("%.12s", t.Staging.Commit), side(t.Main), side(t.Staging), difference, t.Installed})
		}
		a.table("STARTED OUTCOME VERSION MAIN STAGING DIFFERENCE INSTALLED", rows)
		a.hintIfEmpty(len(rows), "The skill has not been rewritten yet.")
	})
}
