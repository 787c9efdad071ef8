// Package cli is the command line: a file for each command, each a client of the HTTP API.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/knack/knack/internal/release"
	"github.com/knack/knack/sdk/client"
)

// Main runs the process's command line and returns its exit code: 0 for
// success, 1 for a failure and 2 for a usage error.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	paceCollector()

	a := &app{streams: processStreams(), getenv: os.Getenv}
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	if len(args) > 0 && args[0] == "hook" {
		a.hook(ctx, args[1:])
		return 0
	}
	// In a pipe, results wait until the hub is closed. A reader that runs knack
	// for each line would else wait for the lock, while we wait for the reader.
	out := a.out
	a.unheld = out
	var held bytes.Buffer
	if !a.outTerminal {
		a.out = &held
	}
	root := a.root()
	addCompletionCommand(root)
	root.SetArgs(pastedAsText(args))
	command, err := root.ExecuteContextC(ctx)
	if _, unwritten := held.WriteTo(out); err == nil {
		err = unwritten
	}
	switch {
	case err == nil:
		return 0
	case !a.running:
		fmt.Fprintf(a.err, "knack: %v\nhint: see `%s --help`\n", err, command.CommandPath())
		return 2
	case ctx.Err() != nil:
		fmt.Fprintln(a.err, "knack: stopped; nothing is lost")
	default:
		fmt.Fprintf(a.err, "knack: %s\n", printable(explain(err)))
	}
	return 1
}

// app is what all commands share.
type app struct {
	*streams
	getenv func(string) string
	// tenant is the one that commands act in. It is empty unless --tenant is given.
	tenant string
	// onHub is set if commands act on the library of the team's hub, which whose describes. Own is a client of this home all the same.
	onHub bool
	whose string
	own   *client.Client
	// aboutTeam is set for the `team` commands, which need no --hub.
	aboutTeam bool
	// homeFlag is set if --home was given.
	homeFlag bool
	// unheld is stdout itself, for a command whose reader must hear from it before it ends.
	unheld io.Writer
	// running is set once the command line has been accepted, so an error before that is a usage error.
	running bool
	// despiteConfig is set for a command that a mistake in config.yaml must not block.
	despiteConfig bool
	// dryRun is set for a command that was given --dry-run.
	dryRun bool
	// usesProfile is set for a command that reads logs or installs skills, whose profile a daemon must be told of.
	usesProfile bool
}

func init() { cobra.EnableCommandSorting = false } // the most needed come first

func (a *app) root() *cobra.Command {
	const short = "Turn the logs of coding agents into skills that all of them can use"
	root := group("knack", short)
	root.Long = short + ".\n\nWith no command, knack says where things stand, and what to do next."
	root.RunE = a.command("", "", nil, a.overview).RunE
	addSections(root, a.sections())
	root.Version = release.Current().Version
	a.addCompletions(root)
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(plainFlagError)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().Func("home", "knack's `folder`, in place of $KNACK_HOME", func(dir string) error {
		a.setHome(dir)
		a.homeFlag = true
		return nil
	})
	root.PersistentFlags().StringVar(&a.tenant, "tenant", "", "act on the library of the tenant with this `name`")
	root.PersistentFlags().BoolVar(&a.onHub, "hub", false, "act on the library of the team's hub that you are connected to")
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		return cmp.Or(a.checkHub(cmd), a.checkTenant(cmd, args))
	}
	return root
}

// plainFlagError rewords what strconv says of a flag's value.
func plainFlagError(_ *cobra.Command, err error) error {
	parse, ok := errors.AsType[*strconv.NumError](err)
	if !ok {
		return err
	}
	reason := "it must be a whole number"
	switch {
	case parse.Func == "ParseBool":
		reason = "it must be true or false"
	case errors.Is(err, strconv.ErrRange) || parse.Func == "ParseUint" && strings.HasPrefix(parse.Num, "-"):
		reason = "it is out of range"
	}
	return errors.New(strings.Replace(err.Error(), parse.Error(), reason, 1))
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	g := &cobra.Command{
		Use:                        use,
		Short:                      short,
		SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return fmt.Errorf("unknown command %q", args[0])
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	g.AddCommand(commands...)
	return g
}

// neverBlocked are the commands by which a person saves their data, erases it or leaves.
var neverBlocked = []string{"knack backup", "knack forget", "knack disconnect", "knack uninstall"}

// action is the work of a command.
type action func(ctx context.Context, c *client.Client, args []string) error

// command returns a command that acts on the person's hub.
func (a *app) command(use, short string, args cobra.PositionalArgs, act action) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		a.dryRun, _ = cmd.Flags().GetBool("dry-run") // false for a command without the flag
		a.usesProfile = slices.Contains([]string{"knack learn", "knack import", "knack adopt", "knack skill install"}, cmd.CommandPath())
		if slices.Contains(approvals, cmd.CommandPath()) && !a.dryRun {
			if err := a.refuseAgent("approve what agents are given"); err != nil {
				return err
			}
		}
		a.aboutTeam = strings.HasPrefix(cmd.CommandPath(), "knack team ")
		a.despiteConfig = slices.Contains(neverBlocked, cmd.CommandPath())
		return a.connected(cmd.Context(), a.getenv, func(c *client.Client) error { return act(cmd.Context(), c, args) })
	}}
}

// absolute makes a path from the command line one that the hub can use.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path // the hub refuses it
}
