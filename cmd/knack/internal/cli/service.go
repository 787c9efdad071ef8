package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knack/knack/cmd/knack/internal/service"
	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
	"github.com/knack/knack/web"
)

// serviceResult is what the service commands report.
type serviceResult struct {
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
}

func (a *app) serviceCommand() *cobra.Command {
	var at address
	var passed []string
	install := &cobra.Command{
		Use: "install", Short: "Run `knack serve` now and at each login, under systemd or launchd", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.installService(cmd.Context(), at, passed) },
	}
	at.addFlags(install)
	install.Flags().StringArrayVar(&passed, "env", nil, "the `name` of a variable whose value is to be written into the service's file")
	return group("service", "Keep the daemon running", install, &cobra.Command{
		Use: "remove", Short: "Stop the service, and delete its file", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.removeService(cmd.Context()) },
	})
}

func (a *app) installService(ctx context.Context, at address, passed []string) error {
	a.running = true
	if a.getenv(core.DatabaseVariable) != "" && !slices.Contains(passed, core.DatabaseVariable) {
		return fmt.Errorf("$%s is set, and without it the service would serve another hub\nhint: --env %[1]s writes its value into the service's file, which only you can read; or unset it", core.DatabaseVariable)
	}
	manager, err := service.For(runtime.GOOS, a.getenv)
	if err != nil {
		return err
	}
	cert, err := at.certificate() // a service that cannot start would only say so in its log
	if err != nil {
		return err
	}
	program, err := ownProgram()
	if err != nil {
		return err
	}
	env, err := a.serviceEnv(ctx, passed)
	if err != nil {
		return err
	}
	command := []string{program, "serve", "--no-link", "--host", at.host, "--port", strconv.Itoa(int(at.port))}
	for _, name := range at.names {
		command = append(command, "--allow-host", name)
	}
	if at.publishIndex {
		command = append(command, "--publish-index")
	}
	if at.skillTools {
		command = append(command, "--skill-tools")
	}
	if cert != nil {
		command = append(command, "--tls-cert", absolute(at.tlsCert), "--tls-key", absolute(at.tlsKey))
	}
	if at.rateLimit != web.DefaultRateLimit {
		command = append(command, "--rate-limit", fmt.Sprint(at.rateLimit))
	}
	if at.drain != nil {
		command = append(command, "--drain", at.drain.String())
	}
	if err := manager.Install(ctx, service.Job{Command: command, Env: env, Log: filepath.Join(env["KNACK_HOME"], "daemon.log")}); err != nil {
		return err
	}
	return a.report(serviceResult{manager.Path, true}, func() {
		a.say("Installed and started %s.\nIt has your %s.", a.short(manager.Path), strings.Join(slices.Sorted(maps.Keys(env)), ", "))
	})
}

// configVariable matches a ${VAR} of config.yaml, or a comment.
var configVariable = regexp.MustCompile(`(?m)(?:^|\s)#.*|\$\{(\w+)\}`)

// serviceEnv returns what the daemon needs of this environment. A key is written to disk only if that is asked for.
func (a *app) serviceEnv(ctx context.Context, passed []string) (map[string]string, error) {
	names := []string{"HOME", "PATH"}
	err := a.connected(ctx, a.getenv, func(c *client.Client) error {
		adapters, err := c.Adapters(ctx)
		for _, adapter := range adapters {
			if adapter.Builtin { // another could name a key
				names = append(names, adapter.Variables...)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	dir, err := core.Options{Getenv: a.getenv}.Dir()
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	for _, name := range append(names, passed...) {
		if value := a.getenv(name); value != "" {
			env[name] = value
		} else if slices.Contains(passed, name) {
			return nil, fmt.Errorf("the environment variable %s is not set", name)
		}
	}
	env["KNACK_HOME"] = dir
	config, _ := os.ReadFile(filepath.Join(dir, "config.yaml")) // it need not exist
	for _, match := range configVariable.FindAllStringSubmatch(string(config), -1) {
		if name := match[1]; env[name] == "" && a.getenv(name) != "" {
			return nil, fmt.Errorf("config.yaml uses ${%s}, which the service would lack\nhint: --env %[1]s writes its value into the service's file, which only you can read", name)
		}
	}
	return env, nil
}

func (a *app) removeService(ctx context.Context) error {
	a.running = true
	manager, err := service.For(runtime.GOOS, a.getenv)
	if err != nil {
		return err
	}
	removed, err := manager.Remove(ctx)
	if err != nil {
		return err
	}
	return a.report(serviceResult{manager.Path, removed}, func() {
		if removed {
			a.say("Stopped and removed %s.", a.short(manager.Path))
		} else {
			a.say("No service is installed.")
		}
	})
}
