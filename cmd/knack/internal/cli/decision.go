package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

// decider carries out a decision on the thing that has a name or an ID.
type decider func(*client.Client, context.Context, string) (client.Outcome, error)

// decisionCommand returns a command that passes its one argument to decide.
func (a *app) decisionCommand(use, short, done string, decide decider) *cobra.Command {
	return a.command(use, short, asInUsage, func(ctx context.Context, c *client.Client, args []string) error {
		outcome, err := decide(c, ctx, args[0])
		if err != nil {
			return err
		}
		return a.reportOutcome(outcome, outcome, done+" "+args[0]+".")
	})
}

// skillDecision returns a command that decides on one skill. It prints done for change, and then all else that followed.
func (a *app) skillDecision(verb, short, done string, change client.Change, decide decider) *cobra.Command {
	var commit string
	cmd := a.command(verb+" NAME", short, asInUsage, func(ctx context.Context, c *client.Client, args []string) (err error) {
		name := args[0]
		if change == client.SkillApproved || change == client.SkillRejected {
			if c, err = a.libraryWhereItWaits(ctx, c, name); err != nil {
				return err
			}
		}
		outcome, err := decide(c.Expecting(commit), ctx, name)
		if err != nil {
			return err
		}
		if len(outcome.Skills) == 0 && slices.Contains([]client.Change{client.SkillFrozen, client.SkillUnfrozen, client.SkillRetired}, change) {
			return a.reportOutcome(outcome, outcome, name+" is "+string(change)+" already, so nothing was changed.")
		}
		return a.reportOutcome(outcome, except(outcome, name, change), done+" "+name+a.inLibrary(ctx, c))
	})
	cmd.Flags().StringVar(&commit, "commit", "", verb+" only if this `commit`, which you have read, is still the version concerned")
	return cmd
}

// except returns an outcome without a change that the command's first line tells of.
// It keeps one that an edited copy holds back from agents, since there is more to say about that.
func except(outcome client.Outcome, name string, told client.Change) client.Outcome {
	outcome.Skills = slices.DeleteFunc(slices.Clone(outcome.Skills), func(c client.SkillChange) bool {
		return c.Name == name && c.Change == told && len(outcome.Install.Edited[name]) == 0
	})
	return outcome
}

// lessonDecision returns a command that rejects or restores one lesson.
func (a *app) lessonDecision(use, short, done string, decide decider) *cobra.Command {
	return a.command(use, short, asInUsage, func(ctx context.Context, c *client.Client, args []string) error {
		outcome, err := decide(c, ctx, args[0])
		if err != nil {
			return err
		}
		if len(outcome.Lessons) == 0 {
			return a.reportOutcome(outcome, outcome, done+" lesson "+args[0]+" before, so nothing was changed.")
		}
		decided, rest := outcome.Lessons[0], outcome
		rest.Lessons = outcome.Lessons[1:]
		return a.reportOutcome(outcome, rest, done+" lesson "+decided.ID+": "+brief(decided.Text, 160))
	})
}
