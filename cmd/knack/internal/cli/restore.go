package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func (a *app) restoreCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make knack's home what a backup holds",
		Long: `Check a file that "knack backup" wrote, and then make knack's home what it holds.
What that replaces is kept in the home's folder "replaced". A daemon that runs goes
on with the restored data.

With $KNACK_DATABASE_URL set, replace all that the database holds. What it held is
kept as a backup beside FILE.`,
		Args: asInUsage,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.restore(cmd.Context(), client.RestoreRequest{Path: absolute(args[0]), Replace: yes})
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "replace a home that has data without asking")
	return cmd
}

func (a *app) restore(ctx context.Context, req client.RestoreRequest) error {
	a.running = true
	result, err := a.tryRestore(ctx, req)
	if err != nil {
		return err
	}
	described := fmt.Sprintf("%s, as of %s", contents(result.Backup), result.Backup.Created.Local().Format("2006-01-02 15:04"))
	if !result.Restored {
		place := "knack's home"
		if (core.Options{Getenv: a.getenv}).InDatabase() {
			place = "the database"
		}
		if !a.canAsk() {
			return fmt.Errorf("the backup is sound and holds %s, but %s has data\nhint: --yes replaces that, and keeps a copy", described, place)
		}
		if !a.confirm(ctx, fmt.Sprintf("The backup holds %s. Replace what %s has now? A copy is kept.", described, place)) {
			a.say("Nothing was changed.")
			return ctx.Err()
		}
		req.Replace = true
		return a.restore(ctx, req)
	}
	// Opening the hub brings the links into line, and shows that the restored settings hold here.
	unopened := a.connected(ctx, a.getenv, func(*client.Client) error { return nil })
	if unopened != nil {
		unopened = fmt.Errorf("the backup is restored, but knack cannot start with it: %w", unopened)
	}
	return errors.Join(unopened, a.report(result, func() {
		a.say("Restored %s.", described)
		if result.Kept != "" {
			a.say("What it replaced is in %s; delete that when you are done with it.", a.short(result.Kept))
		}
		for _, note := range result.Notes {
			a.say("note: %s", a.problem(note))
		}
	}))
}

// tryRestore opens no hub of its own, since a home that needs restoring may not open.
func (a *app) tryRestore(ctx context.Context, req client.RestoreRequest) (client.Restoration, error) {
	result, err := unlessServed(ctx, core.Options{Getenv: a.getenv, Warn: a.warn}, func(ctx context.Context, opts core.Options) (client.Restoration, error) {
		return core.Restore(ctx, opts, req)
	})
	if daemon, ok := errors.AsType[served](err); ok {
		err = daemon.call(func(c *client.Client) (err error) {
			if result, err = c.Restore(ctx, req); result.Restored {
				a.awaitDaemon(ctx, c)
			}
			return err
		})
	}
	return result, err
}

// awaitDaemon gives a daemon time to open its home again.
func (a *app) awaitDaemon(ctx context.Context, c *client.Client) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if _, err := c.Status(ctx); err == nil {
			return
		}
		select {
		case <-ctx.Done():
			a.warn("the daemon does not answer yet; its log says why")
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
}
