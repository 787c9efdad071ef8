package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func (a *app) configCommand() *cobra.Command {
	cmd := a.command("config", "Show the settings in force, and where each came from", cobra.NoArgs, a.showConfig)
	cmd.Long = `Show the settings in force, and where each came from. Keys and mask patterns are
not shown. To change a setting, edit config.yaml in knack's home.`
	return cmd
}

func (a *app) showConfig(ctx context.Context, c *client.Client, _ []string) error {
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	fromFile, err := core.Settings(core.Options{Getenv: a.getenv})
	if err != nil {
		return err
	}
	settings := slices.Concat(a.settingsBesideTheFile(status), fromFile)
	return a.report(settings, func() {
		var rows [][]any
		for _, s := range settings {
			rows = append(rows, []any{s.Key, a.short(s.Value), s.Source})
		}
		a.table("KEY VALUE SOURCE", rows)
	})
}

// settingsBesideTheFile returns what flags, the environment and earlier commands have set.
func (a *app) settingsBesideTheFile(status client.Status) []client.Setting {
	settings := []client.Setting{{Key: "home", Value: status.Home, Source: client.DefaultSource}}
	switch {
	case a.homeFlag:
		settings[0].Source = "--home"
	case a.getenv("KNACK_HOME") != "":
		settings[0].Source = "$KNACK_HOME"
	}
	switch w := status.Model.Writer; {
	case w != nil && w.InUse:
		settings = append(settings, client.Setting{Key: "writer", Value: w.Agent, Source: "knack writer"})
	case len(status.Model.Names) > 0:
		settings = append(settings, client.Setting{Key: "writer", Value: strings.Join(status.Model.Names, ", "), Source: "config.yaml"})
	default:
		settings = append(settings, client.Setting{Key: "writer", Value: "none", Source: client.DefaultSource})
	}
	if m := status.Membership; m != nil {
		settings = append(settings, client.Setting{Key: "hub", Value: m.URL, Source: "knack connect"})
	}
	var variables []string
	for _, agent := range status.Agents {
		variables = append(variables, agent.Variables...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(variables))) {
		if value := a.getenv(name); value != "" {
			settings = append(settings, client.Setting{Key: "$" + name, Value: value, Source: "environment"})
		}
	}
	return settings
}
