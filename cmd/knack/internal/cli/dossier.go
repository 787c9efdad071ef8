package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) dossierCommand() *cobra.Command {
	cmd := a.command("dossier PROJECT", "Print the request from which a model writes a project's skills", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			project, err := a.project(ctx, args[0])
			if err != nil {
				return err
			}
			dossier, err := c.Dossier(ctx, project)
			if err != nil {
				return err
			}
			return a.report(dossier, func() { fmt.Fprint(a.out, dossier.Request) })
		})
	cmd.Long = `Print the request from which a model writes a project's skills: instructions,
and what the project's sessions show, in at most 30,000 tokens with secrets masked.
PROJECT is a name, an ID or a folder. Nothing is sent anywhere.

Give the request to any capable model, and its reply to "knack propose".`
	cmd.Example = "  knack dossier . > request.txt"
	return cmd
}

// projectNamed makes the name of a folder a full path, and leaves a project's name or ID as it is.
func projectNamed(arg string) string {
	if isFolder(arg) {
		return absolute(arg)
	}
	return arg
}
