package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) rememberCommand() *cobra.Command {
	var req client.RememberRequest
	hasRule := func(_ *cobra.Command, args []string) error {
		switch {
		case len(args)+len(req.Blocks) == 0:
			return errors.New("TEXT is missing from `knack remember TEXT`")
		case req.Everywhere && req.Project != "":
			return errors.New("give --project or --everywhere, not both")
		}
		return nil
	}
	cmd := a.command("remember TEXT", "Give every agent a rule, in your own words", hasRule, func(ctx context.Context, c *client.Client, args []string) error {
		if req.Text = strings.Join(args, " "); !req.Everywhere {
			req.Project = projectNamed(cmp.Or(req.Project, "."))
		}
		return a.remember(ctx, c, req)
	})
	cmd.Long = `Give every agent a rule, in your own words. It is live at once, for the project
of the working folder. "knack lesson list" shows it, and "knack lesson reject"
takes it back.

From an agent's shell the rule is only proposed. It waits for "knack review",
unless the session's log shows that you typed those words.`
	cmd.Example = `  knack remember "Ask before you add a dependency"
  knack remember "Use uv, never pip" --block "pip install"
  knack remember --everywhere "Write commit subjects in the imperative"`
	cmd.Flags().StringVar(&req.Project, "project", "", "the `project` that it is for: a name, an ID or a folder")
	cmd.Flags().BoolVar(&req.Everywhere, "everywhere", false, "it is for all of your projects")
	cmd.Flags().StringArrayVar(&req.Blocks, "block", nil, "stop agents before they run this `command`; may be repeated")
	return cmd
}

func (a *app) remember(ctx context.Context, c *client.Client, req client.RememberRequest) error {
	agent := a.agentShell()
	req.Dir, req.Proposed = absolute("."), agent != ""
	rule, err := c.Remember(ctx, req)
	if err != nil {
		return err
	}
	where := "everywhere"
	if rule.Project != "" {
		where = "for " + a.short(rule.Project)
	}
	done := "Remembered " + where + ", as lesson " + rule.ID + ": " + rule.Text
	if rule.State != client.Live {
		done = "Proposed " + where + ", as lesson " + rule.ID + ": " + rule.Text +
			"\nThis shell is " + agent + "'s, so the rule waits. To approve it, run `knack review` in your own terminal."
	}
	rest := rule.Outcome
	for _, change := range []client.Change{client.SkillCreated, client.SkillUpdated, client.SkillInReview} {
		rest = except(rest, rule.Skill, change)
	}
	switch {
	case rule.State != client.Live || !a.needsSetup():
	case len(rule.Blocks) > 0:
		a.warn("some agents stop no command until you run `knack setup`")
	default:
		a.warn("some agents see the rule only if they open its skill, until you run `knack setup`")
	}
	return a.reportOutcome(rule, rest, done)
}
