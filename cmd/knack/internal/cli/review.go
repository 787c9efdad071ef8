package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use: "review", Short: "Go through waiting and new lines one at a time, and keep, edit or reject each", Args: cobra.NoArgs,
		Long: `Go through the lines that wait for approval, and then the live ones that you have not kept yet.

Each is shown with its evidence. A decision takes effect at once, so you can quit at any time.
It then suggests a block for each rule that agents keep breaking.
With no terminal, in an agent's shell, or with --json, this lists the lines and asks nothing.`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.review(cmd.Context()) },
	}
}

// review connects for each decision, so that other commands can use the home while the person reads.
func (a *app) review(ctx context.Context) error {
	var queue client.LineQueue
	err := a.connected(ctx, a.getenv, func(c *client.Client) (err error) {
		queue, err = allLines(ctx, c)
		return err
	})
	if err != nil {
		return err
	}
	if !a.canAsk() || a.agentShell() != "" || len(queue.Lines)+len(queue.Blocks) == 0 {
		return a.report(queue, func() {
			a.listLines(queue)
			a.listBlocks(queue.Blocks)
		})
	}
	ask, made := a.newPrompter(ctx), map[choice]int{}
	a.aside().say("%d waiting, %d new.", queue.Waiting, queue.New)
	for i := 0; i < len(queue.Lines) && made[quit] == 0 && err == nil; i++ {
		var chosen choice
		a.aside().sayLine(queue.Lines[i], fmt.Sprintf("%d of %d", i+1, len(queue.Lines)))
		if chosen, err = a.reviewLine(ctx, ask, queue.Lines[i]); err == nil {
			made[chosen]++
		}
	}
	if err == nil && made[quit] == 0 {
		err = a.reviewBlocks(ctx, ask, queue.Blocks)
	}
	for _, arrival := range queue.Arrivals {
		a.say("\nA checkout's copy of %s has lines that your library lacks:\n  %s\nTo decide, %s.", arrival.Skill, strings.Join(arrival.Lines, "\n  "), howToAnswer(arrival))
	}
	a.say("\nKept %d, edited %d, rejected %d, and left %d for later.", made[keep], made[edit], made[reject], len(queue.Lines)-made[keep]-made[edit]-made[reject])
	return err
}

func allLines(ctx context.Context, c *client.Client) (client.LineQueue, error) {
	all := client.LineQueue{Lines: []client.ReviewLine{}}
	for {
		page, err := c.ReviewLines(ctx, client.Page{Offset: len(all.Lines), Limit: client.MaxPageLimit})
		all.Arrivals = page.Arrivals
		all.Waiting, all.New, all.Blocks, all.Lines = page.Waiting, page.New, page.Blocks, append(all.Lines, page.Lines...)
		if err != nil || len(page.Lines) < client.MaxPageLimit {
			return all, err
		}
	}
}

func (s *streams) listLines(queue client.LineQueue) {
	var rows [][]any
	for _, arrival := range queue.Arrivals {
		for _, text := range arrival.Lines {
			rows = append(rows, []any{"", client.Review, arrival.Skill, text, "it is in a checkout; " + howToAnswer(arrival)})
		}
	}
	for _, l := range queue.Lines {
		rows = append(rows, []any{l.ID, l.State, l.Skill, l.Text, strings.Join(l.Reasons, "; ")})
	}
	s.table("ID STATE SKILL LESSON REASON", rows)
	s.hintIfEmpty(len(rows), "No line waits, and none is new. `knack status` lists any version that waits as a whole.")
}

func howToAnswer(arrival client.Arrival) string {
	return fmt.Sprintf("run `knack skill approve %s --commit %.12s` or `knack skill reject %[1]s`", arrival.Skill, arrival.Commit)
}

// sayLine shows a line with all that the person needs to decide on it.
func (s *streams) sayLine(l client.ReviewLine, position string) {
	state := "new and live"
	if l.State == client.Review {
		state = "waiting"
	}
	s.say("\n[%s] %s: %s\n\n  %s\n", position, l.Skill, state, oneLine(l.Text))
	if l.Replaces != "" {
		s.say("  in place of: %s", oneLine(l.Replaces))
	}
	if l.File != "" {
		s.say("  with the file %s:\n    %s", l.File, strings.ReplaceAll(strings.TrimSpace(l.FileContent), "\n", "\n    "))
	}
	for _, reason := range l.Reasons {
		s.say("  why it waits: %s", oneLine(reason))
	}
	s.sayEvidence(l.Lesson)
	s.say("")
}

// choice is what the person does with a line.
type choice string

const (
	keep   choice = "keep"
	edit   choice = "edit"
	reject choice = "reject"
	skip   choice = "skip"
	quit   choice = "quit"
)

func choicesFor(l client.ReviewLine) []option {
	keeping, rejecting := "Keep it", "Reject it: take it out for good"
	if l.State == client.Review {
		keeping = "Keep it: give it to agents"
	}
	if l.Replaces != "" {
		keeping, rejecting = "Keep the new wording", "Reject the new wording: the live line stays"
	}
	return []option{{keep, keeping}, {edit, "Edit it, and give agents my wording"}, {reject, rejecting}, {skip, "Skip it for now"}, {quit, "Quit"}}
}

// reviewLine asks about a line until a decision is carried out, or the person moves on.
func (a *app) reviewLine(ctx context.Context, ask *prompter, l client.ReviewLine) (choice, error) {
	text := oneLine(l.Text)
	for {
		chosen, err := ask.choose("What should become of this line?", choicesFor(l), skip)
		if err == nil && chosen == edit {
			if text, err = ask.reword("Your wording:", text); errors.Is(err, errLeft) || (err == nil && text == oneLine(l.Text)) {
				continue
			}
		}
		switch {
		case errors.Is(err, errLeft):
			return quit, nil
		case err != nil || chosen == skip || chosen == quit:
			return chosen, err
		}
		err = a.connected(ctx, a.getenv, func(c *client.Client) error { return a.decideLine(ctx, c, l, chosen, text) })
		if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status >= http.StatusInternalServerError {
			return chosen, err
		}
		a.aside().say("%v\n", err)
	}
}

func (a *app) decideLine(ctx context.Context, c *client.Client, l client.ReviewLine, chosen choice, text string) (err error) {
	var result client.LessonOutcome
	done := "Kept."
	switch {
	case chosen == keep:
		result, err = c.ApproveLesson(ctx, l.ID, l.Digest)
	case chosen == edit:
		result, err = c.EditLesson(ctx, l.ID, client.LessonEdit{Text: text, Seen: l.Digest})
		done = "Your wording is live."
	case l.Replaces != "":
		result, err = c.DiscardRewording(ctx, l.ID, l.Digest)
		done = "The live line stays as it is."
	default:
		result.Outcome, err = c.Expecting(l.Digest).RejectLesson(ctx, l.ID)
		done = "Rejected. `knack lesson restore " + l.ID + "` undoes that."
	}
	if err != nil {
		return err
	}
	a.warnOf(result.Skipped)
	a.warnOf(result.Install.Problems)
	switch {
	case chosen == reject:
	case result.Install.Paused:
		done += " " + pausedNote
	case !result.Install.Applied && len(result.Install.Writes) > 0:
		done += " Agents get it once you run `knack skill install`."
	}
	a.aside().say("%s", done)
	a.aside().sayChanges(except(except(result.Outcome, l.Skill, client.SkillCreated), l.Skill, client.SkillUpdated).Skills, result.Install.Edited)
	return nil
}
