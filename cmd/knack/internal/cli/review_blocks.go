package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/knack/knack/sdk/client"
)

func (s *streams) sayBroken(b client.SuggestedBlock) {
	s.say("\nIn %s, agents ran `%s` in %s despite the rule: %s", s.short(b.Project), b.Command, count(b.Sessions, "session"), oneLine(b.Rule))
}

// listBlocks gives the command that makes each suggested block. In a pipe that goes to stderr, and leaves the table alone.
func (s *streams) listBlocks(blocks []client.SuggestedBlock) {
	if !s.outTerminal {
		s = s.aside()
	}
	quoted := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	for _, b := range blocks {
		s.sayBroken(b)
		s.say("  To stop that: knack remember --project %s --block %s %s", quoted(b.Project), quoted(b.Command), quoted(oneLine(b.Rule)))
	}
}

// reviewBlocks asks about each suggested block, until the person quits.
func (a *app) reviewBlocks(ctx context.Context, ask *prompter, blocks []client.SuggestedBlock) error {
	options := []option{{keep, "Block it: stop agents before they run it"}, {reject, "Do not block it, and do not ask again"}, {skip, "Skip it for now"}, {quit, "Quit"}}
	for _, b := range blocks {
		a.aside().sayBroken(b)
		chosen, err := ask.choose("Should this command be blocked?", options, skip)
		switch {
		case errors.Is(err, errLeft) || chosen == quit:
			return nil
		case err == nil && chosen == keep:
			err = a.connected(ctx, a.getenv, func(c *client.Client) error {
				return a.remember(ctx, c, client.RememberRequest{Text: b.Rule, Project: b.Project, Blocks: []string{b.Command}})
			})
		case err == nil && chosen == reject:
			err = a.connected(ctx, a.getenv, func(c *client.Client) error {
				_, err := c.DeclineBlock(ctx, b.ID)
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
