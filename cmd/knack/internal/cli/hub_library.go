package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

// hubCommands start the paths of the commands that take --hub.
var hubCommands = []string{
	"knack skill list", "knack skill show", "knack skill why", "knack skill log", "knack skill diff", "knack skill trials", "knack skill approve",
	"knack skill reject", "knack skill promote", "knack skill discard", "knack skill rollback", "knack skill freeze", "knack skill unfreeze",
	"knack skill retire", "knack skill restore", "knack skill merge", "knack lesson", "knack review", "knack dossier", "knack propose", "knack team", "knack audit",
}

// checkHub refuses --hub for a command that acts on this machine.
func (a *app) checkHub(cmd *cobra.Command) error {
	switch {
	case !a.onHub:
		return nil
	case a.tenant != "":
		return errors.New("--hub acts in the tenant of the token that you connected with: leave out --tenant")
	case !slices.ContainsFunc(hubCommands, func(path string) bool { return strings.HasPrefix(cmd.CommandPath(), path) }):
		return fmt.Errorf("`%s` cannot act on the hub's library: leave out --hub", cmd.CommandPath())
	}
	return nil
}

// library returns a client of the library that a command acts on, which is own's or the hub's. It is the hub's with --hub,
// and for a command about the team on a machine that has joined one, unless members sync with this machine too.
func (a *app) library(ctx context.Context, own *client.Client) (*client.Client, error) {
	if a.own = own; !a.onHub && (!a.aboutTeam || a.tenant != "") {
		return own, nil
	}
	m, err := own.Membership(ctx)
	if err != nil || m.URL == "" && !a.onHub {
		return own, err
	}
	if !a.onHub {
		if team, err := own.Team(ctx); err != nil || len(team.Members) > 0 {
			return own, err
		}
	}
	if a.onHub = true; m.URL != "" && a.whose == "" {
		a.whose = "the library of the team's hub at " + m.URL
		a.aside().say("This is %s.", a.whose)
	}
	return own.OnHub(), nil
}

// hubPatience is how long a command about this machine waits to hear from the hub.
const hubPatience = 2 * time.Second

// waitingOnHub returns the skills that wait on the hub of which the person is an admin. It returns none if the hub does not answer.
func (a *app) waitingOnHub(ctx context.Context, c *client.Client) []string {
	if !a.isHubsAdmin(ctx, c) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, hubPatience)
	defer cancel()
	there, _ := c.OnHub().Status(ctx)
	return there.Waiting
}

// libraryWhereItWaits is for a command about the version of a skill that waits. If none does here, but one
// does on the hub of which the person is an admin, it returns a client of the hub's library.
func (a *app) libraryWhereItWaits(ctx context.Context, c *client.Client, name string) (*client.Client, error) {
	if !a.isHubsAdmin(ctx, c) {
		return c, nil
	}
	status, err := c.Status(ctx)
	if err != nil || slices.Contains(status.Waiting, name) {
		return c, err
	}
	// If the hub cannot be reached, the command goes on here.
	if there, _ := c.OnHub().Status(ctx); !slices.Contains(there.Waiting, name) {
		return c, nil
	}
	a.onHub = true
	return a.library(ctx, c)
}

// isHubsAdmin reports whether a command acts on the own library of someone who could also act on their hub's.
func (a *app) isHubsAdmin(ctx context.Context, c *client.Client) bool {
	if a.onHub || a.tenant != "" {
		return false
	}
	m, _ := c.Membership(ctx) // the command itself reports a store that cannot be read
	return m.URL != "" && m.Role == client.Admin
}

// inLibrary ends a sentence that tells of a decision. It says whose library that was in, if there are two that it could be.
func (a *app) inLibrary(ctx context.Context, c *client.Client) string {
	switch {
	case a.onHub:
		return ", in " + a.whose + "."
	case a.isHubsAdmin(ctx, c):
		return ", in your own library."
	}
	return "."
}

// project returns a PROJECT argument as the library understands it. The hub knows none of this machine's folders.
func (a *app) project(ctx context.Context, arg string) (string, error) {
	named := projectNamed(arg)
	if !a.onHub || !filepath.IsAbs(named) {
		return named, nil
	}
	found, err := a.own.FindProject(ctx, named)
	if err == nil && (found.ID == "" || filepath.IsAbs(found.ID)) {
		err = fmt.Errorf("%s has no git remote, by which the hub knows a project\nhint: give the project's name or ID", arg)
	}
	return found.ID, err
}
