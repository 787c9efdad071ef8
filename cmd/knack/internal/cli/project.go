package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) projectCommand() *cobra.Command {
	join := a.groupingCommand("join PROJECT OTHER", "Make two projects one, which keeps the first's ID",
		"%s and %s are now one project.", (*client.Client).JoinProjects)
	join.Long = `Make two projects one, which keeps the first's ID. Each is a name, an ID, a remote
or a folder. Their sessions are learnt from together, and the skills go to the
checkouts of both. Joining shares nothing with a team.`
	part := a.groupingCommand("part PROJECT OTHER", "Make two remotes or folders of one project different projects",
		"%s and %s are now different projects.", (*client.Client).PartProjects)
	part.Long = `Make two remotes or folders of one project different projects, whether knack
grouped them or you did. They stay apart until you join them.
"knack project list --json" shows each project's remotes and folders.`
	return group("project", "List projects, and join or part them",
		a.command("list", "List the projects", cobra.NoArgs, a.listProjects), join, part)
}

func (a *app) groupingCommand(use, short, done string, decide func(*client.Client, context.Context, client.ProjectPair) (client.Outcome, error)) *cobra.Command {
	return a.command(use, short, asInUsage, func(ctx context.Context, c *client.Client, args []string) error {
		outcome, err := decide(c, ctx, client.ProjectPair{First: projectNamed(args[0]), Second: projectNamed(args[1])})
		if err != nil {
			return err
		}
		return a.reportOutcome(outcome, outcome, fmt.Sprintf(done, args[0], args[1]))
	})
}

func (a *app) listProjects(ctx context.Context, c *client.Client, _ []string) error {
	projects, err := c.Projects(ctx)
	if err != nil {
		return err
	}
	return a.report(projects, func() {
		var rows [][]any
		for _, p := range projects {
			rows = append(rows, []any{p.ID, p.Name, p.Sessions, strings.Join(p.Checkouts, ",")})
		}
		a.table("ID NAME SESSIONS CHECKOUTS", rows)
		a.hintIfEmpty(len(rows), "There is no project yet. `knack learn` reads the agents' logs.")
	})
}
