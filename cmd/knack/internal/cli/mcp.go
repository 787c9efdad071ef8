package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

func (a *app) mcpCommand() *cobra.Command {
	var skillTools, rules bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Answer an agent's questions over MCP, on stdin and stdout",
		Long: `Answer an agent's questions over MCP, on stdin and stdout.

An agent starts this in its working folder, and searches keep to that project.
It holds nothing between calls, so several may be open while other commands run.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveMCP(cmd.Context(), skillTools, rules) },
	}
	cmd.Flags().BoolVar(&skillTools, "skill-tools", false, "also offer each runnable skill as a tool of its own")
	cmd.Flags().BoolVar(&rules, "rules", false, "put the standing rules in the server's instructions, for an agent that has no hook")
	return cmd
}

func (a *app) serveMCP(ctx context.Context, skillTools, rules bool) error {
	a.running = true
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	home := core.Options{Getenv: a.getenv}
	dir, err := home.Dir()
	if err != nil {
		return err
	}
	opts := web.MCPOptions{
		Dir: absolute("."), SkillTools: skillTools,
		Connect: func(ctx context.Context, use func(*client.Client) error) error {
			own := *a // calls overlap
			return own.connected(ctx, a.getenv, use)
		},
		Hint: func(_ context.Context, req client.HintRequest) (client.Hint, error) { return core.Hint(home, req) },
	}
	if rules {
		if opts.Rules, err = core.Rules(home, opts.Dir); err != nil {
			a.warn("the rules are left out: " + err.Error())
		}
	}
	if skillTools {
		// A skill that goes live, changes or retires is noted in the ledger.
		opts.Changes = changesOf(ctx, filepath.Join(dir, "installed.json"))
	}
	if a.inTerminal {
		fmt.Fprintln(a.err, "Waiting for MCP messages on stdin. This command is for an agent to start; Ctrl-C ends it.")
	}
	return web.ServeMCP(ctx, a.in, a.unheld, opts)
}

// changesOf returns a channel that receives after a file has been written, until ctx ends.
func changesOf(ctx context.Context, path string) <-chan struct{} {
	written := func() time.Time {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	changes, last := make(chan struct{}, 1), written()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
			if now := written(); !now.Equal(last) && len(changes) == 0 {
				last = now
				changes <- struct{}{}
			}
		}
	}()
	return changes
}
