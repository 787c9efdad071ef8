package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func (a *app) setupCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use: "setup", Short: "Register knack's hook, MCP server and bundled skill with each agent", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.setup(cmd.Context(), yes, dryRun) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes, and make none")
	return cmd
}

func (a *app) setup(ctx context.Context, yes, dryRun bool) error {
	a.running = true
	program, err := ownProgram()
	if err != nil {
		return err
	}
	opts := core.Options{Getenv: a.getenv}
	result, err := core.Setup(opts, client.SetupRequest{Program: program, DryRun: dryRun || !yes})
	if err != nil {
		return err
	}
	pending, shown := !result.Applied && !dryRun && len(result.Writes) > 0, false
	if pending && a.canAsk() {
		a.aside().sayWrites(result.Installation)
		if !a.confirm(ctx, "Make these changes? `knack uninstall` takes them back.") {
			a.say("Nothing was changed.")
			return ctx.Err()
		}
		if result, err = core.Setup(opts, client.SetupRequest{Program: program}); err != nil {
			return err
		}
		pending, shown = false, true
	}
	a.warnOf(result.Problems)
	switch err := a.report(result, func() { a.saySetup(result, shown) }); {
	case pending:
		return errors.Join(err, errors.New("nothing was changed, since knack could not ask you\nhint: run `knack setup --yes`"))
	case result.Failed && !dryRun:
		return errors.Join(err, errors.New("not every file could be changed\nhint: see the warnings above, then run `knack setup` again"))
	default:
		return err
	}
}

func (s *streams) saySetup(result client.Setup, shown bool) {
	switch {
	case len(result.Writes) == 0 && len(result.Agents) == 0:
		s.say("No agent that takes a hook or an MCP server was found. Start yours once, then run `knack setup` again.")
	case len(result.Writes) == 0:
		s.say("Nothing to change%s.", forAgents(result.Agents))
	case !result.Applied:
		s.sayWrites(result.Installation)
	default:
		if !shown {
			s.listWrites(result.Writes)
		}
		s.say("Changed %s. Agents use them from their next start, and `knack uninstall` takes the changes back.", count(len(result.Writes), "file"))
	}
	for _, notice := range result.Notices {
		s.say("%s", notice)
	}
}

// ownProgram returns a lasting path of this program. That on the PATH is
// preferred, since package managers point it at each new version.
func ownProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(program, string(filepath.Separator)+"go-build") {
		return "", errors.New("this knack is a passing build of `go run`\nhint: run `go install ./cmd/knack`, and use that one")
	}
	if found, err := exec.LookPath("knack"); err == nil {
		own, _ := os.Stat(program)
		if other, _ := os.Stat(found); os.SameFile(own, other) {
			return absolute(found), nil
		}
	}
	return program, nil
}
