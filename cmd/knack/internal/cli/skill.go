package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) skillCommand() *cobra.Command {
	g := group("skill", "See, install and steer skills",
		a.command("list", "List the skills", cobra.NoArgs, a.listSkills),
		a.sideCommand("show NAME", "Print a skill's SKILL.md", func(v client.SkillVersion) { a.say("%s", strings.TrimSuffix(v.Text, "\n")) }),
		a.sideCommand("why NAME", "Show the evidence behind each line of a skill", a.sayWhy),
		a.command("log NAME", "Show a skill's history", asInUsage, a.logSkill),
		a.installCommand(), a.runCommand(), a.forgeCommand(),
	)
	g.AddCommand(a.lifecycleCommands()...)
	return g
}

func (a *app) listSkills(ctx context.Context, c *client.Client, _ []string) error {
	skills, err := c.Skills(ctx)
	if err != nil {
		return err
	}
	return a.report(skills, func() {
		var rows [][]any
		for _, s := range skills {
			rows = append(rows, []any{s.Name, s.State, s.Project, s.Description})
		}
		a.table("NAME STATE PROJECT DESCRIPTION", rows)
		a.hintIfEmpty(len(rows), "There are no skills yet. Run `knack learn`.")
	})
}

// sideCommand returns a command that reports on one version of a skill.
func (a *app) sideCommand(use, short string, text func(client.SkillVersion)) *cobra.Command {
	var side string
	cmd := a.command(use, short, asInUsage, func(ctx context.Context, c *client.Client, args []string) (err error) {
		if side == "review" {
			if c, err = a.libraryWhereItWaits(ctx, c, args[0]); err != nil {
				return err
			}
		}
		v, err := c.Skill(ctx, args[0], side)
		if err != nil {
			return err
		}
		return a.report(v, func() { text(v) })
	})
	cmd.Flags().Func("side", "the `version`: main, staging or review (default: the live one)", func(value string) error {
		if side = value; !slices.Contains([]string{"main", "staging", "review"}, side) {
			return errors.New("use main, staging or review")
		}
		return nil
	})
	return cmd
}

func (s *streams) sayWhy(v client.SkillVersion) {
	s.say("%s, %s at %.12s", v.Name, v.Side, v.Commit)
	if v.AdoptedFrom != "" {
		s.say("It is adopted from %s, and was loaded in %s.", s.short(v.AdoptedFrom), count(v.Uses, "session"))
	}
	if v.FromHub {
		s.say("It came from your team's hub, which has the evidence.")
	}
	for _, risk := range v.Risks {
		s.say("waits for approval: %s", risk)
	}
	for _, l := range v.Lessons {
		s.say("\n%s", l.Text)
		s.sayEvidence(l)
	}
	if len(v.Installed) > 0 {
		s.say("\nInstalled at:")
	}
	for _, path := range v.Installed {
		s.say("  %s", s.short(path))
	}
}

// sayEvidence says what a lesson rests on.
func (s *streams) sayEvidence(l client.Lesson) {
	const perRole = 3
	s.say("  %s %s, from %s%s", l.Kind, l.ID, count(l.Sessions, "session"), modelsPart(l))
	if tried := l.Worked + l.Failed; tried > 0 {
		s.say("  since given to agents: it worked in %d of the %s that tried it", l.Worked, count(tried, "session"))
	}
	s.sayEffect(l)
	if l.Cause != "" {
		s.say("  error: %s", oneLine(l.Cause))
	}
	// Each role gets a share, so that a fix's failures do not crowd out its cure.
	byRole, more := map[client.EvidenceRole]int{}, 0
	for _, e := range l.Evidence {
		if byRole[e.Role]++; byRole[e.Role] > perRole {
			more++
			continue
		}
		source, longest := e.Trajectory, 100
		if e.Role == client.RoleNote {
			source, longest = oneLine(e.File), 400
		}
		s.say("  %-9s %-10s %s/%s  %s", e.Role, day(e.Time), e.Agent, source, brief(e.Text, longest))
	}
	if more > 0 {
		s.say("  and %d more with --json", more)
	}
}

func (a *app) logSkill(ctx context.Context, c *client.Client, args []string) error {
	commits, err := c.SkillLog(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(commits, func() {
		for _, commit := range commits {
			message := strings.ReplaceAll(strings.TrimSpace(commit.Message), "\n\n", "\n")
			a.say("%.12s  %s  %s", commit.Commit, day(commit.Time), strings.ReplaceAll(message, "\n", "\n  "))
		}
	})
}

func (a *app) installCommand() *cobra.Command {
	var dryRun bool
	cmd := a.command("install", "Install the live skills in every agent, restore what is missing, and end a pause", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			installation, err := c.Install(ctx, client.InstallRequest{Dir: absolute("."), DryRun: dryRun})
			if err != nil {
				return err
			}
			a.warnOf(installation.Problems)
			return a.report(installation, func() {
				if a.sayInstallation(installation); len(installation.Writes) == 0 {
					a.say("Nothing to change.")
				}
			})
		})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	return cmd
}
