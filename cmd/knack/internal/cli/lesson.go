package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) lessonCommand() *cobra.Command {
	var seen string
	approve := a.command("approve ID", "Release one line that waits for review; the start of its ID will do", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.approveLesson(ctx, c, args[0], seen)
		})
	reject := a.lessonDecision("reject ID", "Take a lesson out of its skill for good; the start of its ID will do", "Rejected",
		func(c *client.Client, ctx context.Context, id string) (client.Outcome, error) {
			if err := a.refuseAgentToUnblock(ctx, c, func(l client.Lesson) bool { return strings.HasPrefix(l.ID, strings.ToLower(id)) }); err != nil {
				return client.Outcome{}, err
			}
			return c.Expecting(seen).RejectLesson(ctx, id)
		})
	for _, cmd := range []*cobra.Command{approve, reject} {
		cmd.Flags().StringVar(&seen, "seen", "", "decide only if the line still has this `digest`, as it had when you read it")
	}
	return group("lesson", "See, approve, reject and restore single lessons",
		a.command("list [SKILL]", "List the lessons of all skills, or of one", asInUsage, a.listLessons),
		approve, reject,
		a.lessonDecision("restore ID", "Undo a rejection", "Restored", (*client.Client).RestoreLesson),
		a.command("why-not PROJECT WORDS...", "Say what became of the findings that hold some words", asInUsage, a.whyNot),
	)
}

func (a *app) listLessons(ctx context.Context, c *client.Client, args []string) error {
	lessons, err := c.Lessons(ctx)
	if err != nil {
		return err
	}
	if len(args) == 1 {
		if _, err := c.SkillLog(ctx, args[0]); err != nil {
			return err
		}
		lessons = slices.DeleteFunc(lessons, func(l client.Lesson) bool { return l.Skill != args[0] })
	}
	return a.report(lessons, func() {
		var rows [][]any
		for _, l := range lessons {
			if len(l.Blocks) > 0 {
				l.Text += " [blocks: " + strings.Join(l.Blocks, ", ") + "]"
			}
			if l.Rewording != "" {
				l.Text += " [a rewording waits: " + l.Rewording + "]"
			}
			row := []any{l.ID, l.Kind, l.State, l.Sessions, l.Skill, l.Text}
			if a.outTerminal {
				row = slices.Insert(row, 4, any(effectSummary(l.Effect)))
			}
			rows = append(rows, row)
		}
		a.table("ID KIND STATE SESSIONS EFFECT SKILL LESSON", rows) // a pipe gets no header, and no EFFECT
		a.hintIfEmpty(len(rows), "There are no lessons yet. Run `knack learn`.")
	})
}

func (a *app) approveLesson(ctx context.Context, c *client.Client, id, seen string) error {
	result, err := c.ApproveLesson(ctx, id, seen)
	if err != nil {
		return err
	}
	if result.Was == client.Live {
		return a.reportOutcome(result, result.Outcome, "Lesson "+result.ID+" is live already, so nothing was changed.")
	}
	return a.reportOutcome(result, result.Outcome, "Approved lesson "+result.ID+".")
}

func (a *app) whyNot(ctx context.Context, c *client.Client, args []string) error {
	project, err := a.project(ctx, args[0])
	if err != nil {
		return err
	}
	fates, err := c.WhyNot(ctx, project, strings.Join(args[1:], " "))
	if err != nil {
		return err
	}
	return a.report(fates, func() {
		if len(fates) == 0 {
			a.say("No finding of this project holds all of those words. Try fewer, or look for them with `knack search traj`.")
		}
		for _, f := range fates {
			a.say("%s, %s: %s", f.Kind, count(f.Sessions, "session"), brief(f.Finding, 200))
			switch {
			case f.Guard != "" && f.Lesson == nil:
				a.say("  dropped by the guard %s: %s", f.Guard, f.Reason)
			case f.Lesson == nil:
				a.say("  %s", cmp.Or(f.Reason, "it passed every guard"))
			default:
				a.say("  became lesson %s (%s): %s", f.Lesson.ID, f.Lesson.State, oneLine(f.Lesson.Text))
				if f.Reason != "" {
					a.say("  %s", f.Reason)
				}
			}
		}
	})
}
