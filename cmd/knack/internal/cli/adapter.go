package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func (a *app) adapterCommand() *cobra.Command {
	return group("adapter", "See, add and trust the adapters that read agents' logs",
		a.command("list", "List the adapters", cobra.NoArgs, a.listAdapters),
		a.command("info NAME", "Show an adapter, and what it asks for", asInUsage, a.adapterInfo),
		a.command("add FILE.wasm", "Copy an adapter into knack's folder", asInUsage, a.addAdapter),
		a.command("remove NAME", "Delete a dropped-in adapter", asInUsage, a.removeAdapter),
		a.adapterTrustCommand(),
		a.adapterReadCommand(),
		a.adapterTestCommand(),
		a.adapterNewCommand(),
	)
}

func (a *app) listAdapters(ctx context.Context, c *client.Client, _ []string) error {
	adapters, err := c.Adapters(ctx)
	if err != nil {
		return err
	}
	return a.report(adapters, func() {
		var rows [][]any
		for _, adapter := range adapters {
			origin := "dropped-in"
			if adapter.Builtin {
				origin = "built-in"
			} else if adapter.Trust == client.AdapterTrusted {
				origin = "trusted"
			}
			rows = append(rows, []any{adapter.Name, adapter.Version, origin, adapter.Error})
		}
		a.table("NAME VERSION ORIGIN ERROR", rows)
	})
}

func (a *app) adapterReadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "read PATH...",
		Short: "Print logs' events as JSON lines, and store nothing",
		Args:  asInUsage,
		RunE:  func(cmd *cobra.Command, args []string) error { return a.readLogs(cmd.Context(), args) },
	}
}

// readLogs does not open the home, so it never waits for another knack.
func (a *app) readLogs(ctx context.Context, args []string) error {
	a.running = true
	paths := make([]string, len(args))
	for i, arg := range args {
		paths[i] = absolute(arg)
	}
	reading, err := core.ReadLogs(ctx, core.Options{Getenv: a.getenv}, paths)
	if err != nil {
		return err
	}
	a.warnOf(reading.Skipped)
	out := bufio.NewWriter(a.out)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, e := range reading.Events {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	var unread []string
	for i, arg := range args {
		switch {
		case !slices.Contains(reading.Empty, paths[i]):
		case isFolder(arg):
			a.warn(arg + ": no adapter found a session there")
		default:
			unread = append(unread, arg)
		}
	}
	if err := out.Flush(); err != nil || unread == nil {
		return err
	}
	return fmt.Errorf("no adapter read a session from %s\nhint: `knack adapter list` shows the formats that knack reads", strings.Join(unread, ", "))
}
