package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) checkCommand() *cobra.Command {
	var repair bool
	cmd := a.command("check", "Check that the store, the skills' repositories and the links agree", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			if repair {
				return a.repair(ctx, c)
			}
			check, err := c.Check(ctx)
			if err != nil {
				return err
			}
			return cmp.Or(a.report(check, func() { a.sayCheck(check) }), faultsIn(check))
		})
	cmd.Flags().BoolVar(&repair, "repair", false, "first rebuild all that is derived from the sessions and the repositories")
	return cmd
}

func (a *app) repair(ctx context.Context, c *client.Client) error {
	done, err := c.Repair(ctx)
	if err != nil {
		return err
	}
	a.warnOf(done.Skipped)
	return cmp.Or(a.report(done, func() {
		a.say("Traced and split %s, mined %s and indexed %s afresh.", count(done.Trajectories, "session"), count(done.Projects, "project"), count(done.Atoms, "atom"))
		for _, mended := range done.Mended {
			a.say("mended: %s", a.problem(mended))
		}
		if done.Install.Applied {
			for _, write := range done.Install.Writes {
				a.say("mended: %s: out of line with the live skills", a.short(write.Path))
			}
		}
		if len(done.Skills) > 0 {
			a.sayChanges(done.Skills, nil)
		}
		a.sayCheck(done.Check)
	}), faultsIn(done.Check))
}

func (a *app) sayCheck(check client.Check) {
	for _, note := range check.Notes {
		a.say("note: %s", a.problem(note))
	}
	for _, fault := range check.Faults {
		a.say("fault: %s", a.problem(fault))
	}
	if len(check.Faults) == 0 {
		a.say("The store, the skills' repositories and the links agree.")
	}
}

func faultsIn(check client.Check) error {
	if len(check.Faults) == 0 {
		return nil
	}
	return fmt.Errorf("the check found %s", count(len(check.Faults), "fault"))
}
