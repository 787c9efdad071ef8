package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func (a *app) uninstallCommand() *cobra.Command {
	var yes bool
	cmd := a.command("uninstall", "Take back all that knack wrote outside its own folder", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			return a.uninstall(ctx, c.Uninstall, yes)
		})
	withStore := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := withStore(cmd, args)
		if !errors.Is(err, core.ErrNoStore) || a.tenant != "" {
			return err
		}
		a.warn("going on without the store: " + err.Error())
		return a.uninstall(cmd.Context(), func(ctx context.Context, req client.InstallRequest) (client.Installation, error) {
			return core.Uninstall(ctx, core.Options{Getenv: a.getenv, UseLastGoodConfig: true}, req)
		}, yes)
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// skillRemover takes the skills out of the agents' folders.
type skillRemover func(context.Context, client.InstallRequest) (client.Installation, error)

func (a *app) uninstall(ctx context.Context, remove skillRemover, yes bool) error {
	plan, err := a.takeBack(ctx, remove, true)
	if err != nil {
		return err
	}
	if !yes && len(plan.Writes) > 0 {
		if !a.canAsk() {
			return errors.Join(a.report(plan, func() { a.sayWrites(plan) }),
				errors.New("nothing was removed, since knack could not ask you\nhint: run `knack uninstall --yes`"))
		}
		if a.aside().sayWrites(plan); !a.confirm(ctx, "Make these changes?") {
			a.say("Nothing was removed.")
			return ctx.Err()
		}
	}
	done, err := a.takeBack(ctx, remove, false)
	if err != nil {
		return err
	}
	home, err := core.Options{Getenv: a.getenv}.Dir()
	if err != nil {
		return err
	}
	a.warnOf(done.Problems)
	err = a.report(done, func() {
		kept := 0
		for _, w := range done.Writes {
			if w.Action == client.ActionCopy {
				kept++
				a.say("Your own skill %s stays, as a plain copy in %s.", w.Skill, a.short(w.Path))
			}
		}
		a.say("Took back %s. The skills and the sessions stay in %s until you delete it.", count(len(done.Writes)-kept, "change"), a.short(home))
		a.say("%s", pausedNote)
	})
	if len(done.Unfinished) > 0 {
		return errors.Join(err, fmt.Errorf("not all could be taken back from:\n  %s\nhint: see the warnings above, then run `knack uninstall` again",
			strings.Join(done.Unfinished, "\n  ")))
	}
	return err
}

// takeBack removes the skills, and what `knack setup` registered.
func (a *app) takeBack(ctx context.Context, remove skillRemover, dryRun bool) (client.Installation, error) {
	all, err := remove(ctx, client.InstallRequest{Dir: absolute("."), DryRun: dryRun})
	if err != nil {
		return all, err
	}
	setup, err := core.UndoSetup(core.Options{Getenv: a.getenv}, dryRun)
	all.Writes, all.Problems = append(all.Writes, setup.Writes...), append(all.Problems, setup.Problems...)
	all.Unfinished = append(all.Unfinished, setup.Unfinished...)
	return all, err
}
