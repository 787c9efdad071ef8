package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) addAdapter(ctx context.Context, c *client.Client, args []string) error {
	added, err := c.AddAdapter(ctx, client.AddAdapterRequest{Path: absolute(args[0])})
	if err != nil {
		return err
	}
	return a.report(added, func() {
		a.say("Added %s %s: %s.", added.Name, oneLine(added.Version), adapterStanding(added))
		if added.Error != "" {
			a.warn(added.Error)
		} else if slices.ContainsFunc(added.Grants, func(g client.Grant) bool { return !g.Granted }) {
			a.say("It reads only named and registered paths, and installs only skill folders. `knack adapter trust %s` shows what more it asks for.", added.Name)
		}
	})
}

func (a *app) removeAdapter(ctx context.Context, c *client.Client, args []string) error {
	removed, err := c.RemoveAdapter(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(removed, func() {
		a.say("Removed %s. What it read stays, and the next pass takes back the skills that it installed.", removed.File)
		a.sayOfSetup(removed, "takes back")
	})
}

func (a *app) adapterInfo(ctx context.Context, c *client.Client, args []string) error {
	adapter, err := c.Adapter(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(adapter, func() { a.sayAdapter(adapter) })
}

func (a *app) adapterTrustCommand() *cobra.Command {
	var yes, undo bool
	cmd := a.command("trust NAME", "Grant a dropped-in adapter what it asks for", asInUsage, func(ctx context.Context, c *client.Client, args []string) error {
		if undo {
			return a.distrustAdapter(ctx, c, args[0])
		}
		if err := a.refuseAgent("trust an adapter"); err != nil {
			return err
		}
		return a.trustAdapter(ctx, c, args[0], yes)
	})
	cmd.Long = `Show what a dropped-in adapter asks for, and grant it: reading its agent's own
folders, writing files, editing settings, or replacing a built-in adapter.
Trust is in the file as it is now. Another version must be trusted again.`
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "trust it without asking")
	cmd.Flags().BoolVar(&undo, "undo", false, "withdraw the trust")
	return cmd
}

func (a *app) trustAdapter(ctx context.Context, c *client.Client, name string, yes bool) error {
	shown, err := c.Adapter(ctx, name)
	if err != nil {
		return err
	}
	// A built-in, or a file that has never loaded, has no hash, and the hub says why it cannot be trusted.
	if shown.SHA256 != "" && shown.Trust != client.AdapterTrusted {
		a.aside().sayAdapter(shown)
		if !yes && !a.canAsk() {
			return fmt.Errorf("%s was not trusted, since there is no terminal to ask at\nhint: pass --yes to grant all of the above", shown.Name)
		}
		if !yes && !a.confirm(ctx, "\nGrant all of this?") {
			a.say("Nothing was changed.")
			return ctx.Err()
		}
	}
	trusted, err := c.TrustAdapter(ctx, client.TrustAdapterRequest{Name: name, SHA256: shown.SHA256})
	if err != nil {
		return err
	}
	return a.report(trusted, func() {
		a.say("Trusted %s %s, until its file changes. `knack adapter trust --undo %[1]s` withdraws that.", trusted.Name, oneLine(trusted.Version))
		a.sayOfSetup(trusted, "makes")
	})
}

func (a *app) distrustAdapter(ctx context.Context, c *client.Client, name string) error {
	adapter, err := c.DistrustAdapter(ctx, name)
	if err != nil {
		return err
	}
	return a.report(adapter, func() {
		a.say("%s is not trusted now. What it read stays, and the next pass takes back the files that it wrote.", adapter.Name)
		a.sayOfSetup(adapter, "takes back")
	})
}

func (s *streams) sayOfSetup(adapter client.Adapter, verb string) {
	if slices.ContainsFunc(adapter.Grants, func(g client.Grant) bool { return g.Kind == client.GrantSettings || g.Kind == client.GrantCode }) {
		s.say("`knack setup` %s any entries that it has for knack's hook and MCP server.", verb)
	}
}

var grantVerbs = map[client.GrantKind]string{
	client.GrantRead: "read", client.GrantInstall: "install in", client.GrantSettings: "edit",
	client.GrantCode: "write code to", client.GrantHook: "answer",
}

func (s *streams) sayAdapter(adapter client.Adapter) {
	s.say("%s: %s", oneLine(adapter.Name+" "+adapter.Version), adapterStanding(adapter))
	for _, field := range [][2]string{{"Agent", adapter.Title}, {"File", adapter.File}, {"SHA-256", adapter.SHA256}, {"Problem", adapter.Error}} {
		if field[1] != "" {
			s.say("%-8s %s", field[0], oneLine(field[1]))
		}
	}
	if len(adapter.Grants) > 0 || adapter.Replaces {
		s.say("\nIt asks to:")
	}
	state := map[bool]string{true: "granted", false: "not granted"}
	if adapter.Replaces {
		s.say("  %-12s replace the built-in %s", state[adapter.Active], adapter.Name)
	}
	for _, g := range adapter.Grants {
		s.say("  %-12s %s %s", state[g.Granted], grantVerbs[g.Kind], g.Path)
		for line := range strings.Lines(g.Detail) {
			s.say("%17s%s", "", strings.TrimSuffix(line, "\n"))
		}
	}
}

func adapterStanding(adapter client.Adapter) string {
	if adapter.Builtin {
		return "built in"
	}
	words := map[client.AdapterTrust]string{
		client.AdapterTrusted: "trusted", client.AdapterUntrusted: "not trusted", client.AdapterChanged: "changed since it was trusted",
	}[adapter.Trust]
	switch {
	case !adapter.Active:
		return "not in use, " + words
	case adapter.Error != "":
		return "its last good version is in use, " + words
	}
	return "in use, " + words
}
