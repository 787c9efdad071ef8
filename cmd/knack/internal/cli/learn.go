package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) learnCommand() *cobra.Command {
	var dryRun, yes, noModel, noInstall, applyMasks bool
	cmd := a.command("learn [PATH...]", "Read agents' logs, distil skills and install them", cobra.ArbitraryArgs,
		func(ctx context.Context, c *client.Client, paths []string) error {
			req := client.LearnRequest{Dir: absolute("."), DryRun: dryRun, PreviewFirst: !yes && a.canAsk(), Spend: yes, NoModel: noModel}
			req.NoInstall, req.Resume, req.ApplyMasks = noInstall, yes, applyMasks
			for _, path := range paths {
				req.Paths = append(req.Paths, absolute(path))
			}
			if !applyMasks && !dryRun && !yes && a.canAsk() {
				var err error
				if req.ApplyMasks, err = a.askAboutMasks(ctx, c); err != nil {
					return err
				}
			}
			return a.learn(ctx, c, req)
		})
	cmd.Long = `Read agents' logs, distil skills and install them.

With no PATH it reads every agent's logs and the registered folders. With paths
it reads just those, and recognises each file's format from its content.
On a terminal it asks before its first writes to agents' folders. After a no, or
an uninstall, it installs nothing until --yes or "knack skill install".

With a model in config.yaml, --dry-run estimates the calls and tokens, and a
large backlog waits for your yes. With none, on a terminal, it offers once to have
an agent on your PATH write the skills. --yes does not accept that offer.`
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "install, and let a model work through a large backlog, without asking")
	cmd.Flags().BoolVar(&noModel, "no-model", false, "use only the built-in stages, also for work that is pending for a model")
	cmd.Flags().BoolVar(&noInstall, "no-install", false, "learn, and leave agents' folders as they are")
	cmd.Flags().BoolVar(&applyMasks, "apply-masks", false, "let a new mask that matches much of the stored text erase it, for good")
	return cmd
}

// askAboutMasks shows the counts of each mask that waits, and reports whether the person wants them applied.
func (a *app) askAboutMasks(ctx context.Context, c *client.Client) (bool, error) {
	status, err := c.Status(ctx)
	if err != nil || len(status.HeldMasks) == 0 {
		return false, err
	}
	for _, held := range status.HeldMasks {
		a.warn(held.String())
	}
	return a.confirm(ctx, "Erase them now? This cannot be undone."), nil
}

func (a *app) learn(ctx context.Context, c *client.Client, req client.LearnRequest) error {
	result, err := a.pass(ctx, c, req)
	if err != nil {
		return err
	}
	a.warnOf(result.Skipped)
	for _, f := range result.Drift {
		a.warn(f.Detail + "\nhint: " + f.Hint)
	}
	a.warnOf(result.Install.Problems)
	a.warnOfModel(result.Model, req.DryRun)
	if a.json {
		return a.report(result, nil)
	}
	skills, err := c.Skills(ctx)
	if err != nil {
		return err
	}
	live := len(slices.DeleteFunc(skills, func(s client.Skill) bool { return s.State != client.Live }))
	a.say("Read %s (%d new).", count(result.Trajectories, "session"), result.New)
	switch {
	case len(result.Skills) > 0:
		a.sayChanges(result.Skills, result.Install.Edited)
		a.sayWithdrawn(result.Withdrawn)
	case live > 0 && len(result.Skipped)+len(result.Drift) > 0:
		a.say("No skill has changed, but see the warnings above.")
	case live > 0:
		a.say("Nothing new to learn: %s up to date.", count(live, "skill"))
	default:
		a.sayNothingLearnt(result)
	}
	if !result.Install.Applied && !req.DryRun && len(result.Install.Writes) > 0 {
		if result.Install, err = a.askToInstall(ctx, c, req.Dir, result.Install); err != nil {
			return err
		}
	}
	a.sayInstallation(result.Install)
	a.sayUnexported(result.Skills, result.Install)
	created := slices.ContainsFunc(result.Skills, func(s client.SkillChange) bool {
		return s.Change == client.SkillCreated && len(result.Install.Committed[s.Name]) == 0
	})
	if created && !req.NoInstall && !result.Install.Paused && !result.Install.Never && len(result.Install.Writes) == 0 && len(result.Install.Problems) == 0 {
		a.say("\nNo checkout of these projects was found here, so nothing was installed.\nRun `knack skill install` in one.")
	}
	a.sayModelWork(result.Model, req.DryRun)
	lessons, err := c.Lessons(ctx)
	if err != nil {
		return err
	}
	a.sayWaiting(result, lessons)
	if req.DryRun {
		a.say("\nThis was a dry run: nothing was changed.")
	}
	if result.Backtest.Failures > 0 {
		a.say("\n%s", headline(result.Backtest))
	}
	if result.Backtest.Matched > 0 {
		a.say("`knack backtest --verbose` lists them, and explains the verdicts.")
	}
	return nil
}

func (s *streams) sayNothingLearnt(result client.LearnResult) {
	s.say("Nothing to learn yet. knack looked in:")
	const mostEmpty = 12
	hidden := 0
	for i, place := range result.Looked {
		if i >= mostEmpty && place.Files == 0 {
			hidden++
			continue
		}
		s.say("  %-12s %s (%s)", place.Agent, s.short(place.Path), count(place.Files, "file"))
	}
	if hidden > 0 {
		s.say("  and %s with no logs", count(hidden, "more place"))
	}
	if result.Trajectories == 0 {
		s.say("It needs logs. If yours are elsewhere, run `knack learn PATH` or `knack registry add DIR`.\n`knack demo` shows what it does with them.")
		return
	}
	s.say("A lesson needs two sessions in one project that fix the same failure the same way or run\n" +
		"the same command of the project's own, or a rule that you state. Run it again after more work.")
}
