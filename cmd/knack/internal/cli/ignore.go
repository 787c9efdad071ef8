package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) ignoreCommand() *cobra.Command {
	var undo, yes bool
	args := func(cmd *cobra.Command, args []string) error {
		if undo && len(args) == 0 {
			return errors.New("--undo needs the folder")
		}
		return asInUsage(cmd, args)
	}
	cmd := a.command("ignore [DIR]", "Never store what agents do in a folder", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			switch {
			case len(args) == 0:
				return a.listIgnored(ctx, c)
			case undo:
				return a.unignore(ctx, c, args[0])
			}
			return a.ignore(ctx, c, absolute(args[0]), yes)
		})
	cmd.Long = `Never store what agents do in or below a folder, or in another checkout of its
project. What is already stored is deleted, with all that skills learnt from it.
With no DIR, list the ignored folders.`
	cmd.Flags().BoolVar(&undo, "undo", false, "stop ignoring the folder")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "delete what is stored without asking")
	return cmd
}

func (a *app) ignore(ctx context.Context, c *client.Client, path string, yes bool) error {
	if !isFolder(path) {
		a.warn(path + " is not a folder now; logs that name it are ignored all the same")
	}
	if !yes && a.canAsk() {
		preview, err := c.Ignore(ctx, client.IgnoreRequest{Path: path, DryRun: true})
		if err != nil {
			return err
		}
		question := fmt.Sprintf("This deletes %s%s from knack's store, which may be the only copy. Go on?", count(preview.Deleted, "session"), andTrimmed(preview))
		if preview.Deleted+preview.Trimmed > 0 && !a.confirm(ctx, question) {
			a.say("Nothing was changed.")
			return ctx.Err()
		}
	}
	result, err := c.Ignore(ctx, client.IgnoreRequest{Path: path})
	if err != nil {
		return err
	}
	done := fmt.Sprintf("Ignoring %s. Deleted %s%s.", a.short(result.Path), count(result.Deleted, "stored session"), andTrimmed(result))
	return a.reportOutcome(result, result.Outcome, done)
}

func andTrimmed(r client.IgnoreResult) string {
	if r.Trimmed == 0 {
		return ""
	}
	return " and part of " + count(r.Trimmed, "session") + " that began elsewhere"
}

func (a *app) unignore(ctx context.Context, c *client.Client, path string) error {
	all, err := c.Ignored(ctx)
	if err != nil {
		return err
	}
	// A forgotten project is listed by its ID.
	if !slices.ContainsFunc(all, func(entry client.Ignored) bool { return entry.Path == path }) {
		path = absolute(path)
	}
	entry, err := c.Unignore(ctx, path)
	if err != nil {
		return err
	}
	return a.report(entry, func() { a.say("No longer ignoring %s. `knack learn` reads its logs again.", a.short(entry.Path)) })
}

func (a *app) listIgnored(ctx context.Context, c *client.Client) error {
	all, err := c.Ignored(ctx)
	if err != nil {
		return err
	}
	return a.report(all, func() {
		var rows [][]any
		for _, entry := range all {
			rows = append(rows, []any{entry.Path, strings.Join(entry.Remotes, ",")})
		}
		a.table("PATH REMOTES", rows)
		a.hintIfEmpty(len(rows), "No folder is ignored.")
	})
}
