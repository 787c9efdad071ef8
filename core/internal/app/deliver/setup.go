package deliver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/install/setup"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Setup registers knack's hook, MCP server and bundled skill with each agent that is present.
// It opens no store. It has no HTTP route, since a remote caller must not choose a program for agents to run.
func Setup(getenv func(string) string, req client.SetupRequest) (client.Setup, error) {
	if err := fault.CheckPath(req.Program); err != nil {
		return client.Setup{}, err
	}
	var agents []adapter.Manifest
	result, err := changeSetup(getenv, req.DryRun, func(env place.Env, dir string) (*setup.Setup, error) {
		manifests, err := adapterset.TrustedManifests(dir)
		if err != nil {
			return nil, err
		}
		if !req.DryRun {
			if err := env.RememberProfile(manifests); err != nil {
				return nil, err
			}
		}
		agents = AgentsToSetUp(env, manifests)
		return setup.Plan(dir, env, manifests, launcherOf(env, dir, req.Program))
	})
	for _, m := range agents {
		result.Agents = append(result.Agents, m.Name)
		if m.Setup.Notice != "" {
			result.Notices = append(result.Notices, m.Setup.Notice)
		}
	}
	return result, err
}

// RememberProfile records where the environment puts the agents' folders, for a daemon that runs in another.
func RememberProfile(getenv func(string) string) error {
	env, dir, err := home.Locate(getenv)
	if err != nil {
		return err
	}
	return adapterset.RememberProfile(env, dir)
}

// UndoSetup takes back all that [Setup] did.
func UndoSetup(getenv func(string) string, dryRun bool) (client.Setup, error) {
	return changeSetup(getenv, dryRun, func(env place.Env, dir string) (*setup.Setup, error) {
		manifests, err := adapterset.TrustedManifests(dir)
		if err != nil {
			return nil, err
		}
		program, _ := os.Executable() // without it, knack's path is read from the agents' settings
		return setup.PlanUndo(dir, env, manifests, launcherOf(env, dir, program))
	})
}

func launcherOf(env place.Env, dir, program string) setup.Launcher {
	if dir == place.Resolved(filepath.Join(env.Home, ".knack")) {
		return setup.Launcher{Program: program}
	}
	return setup.Launcher{Program: program, Home: dir}
}

func changeSetup(getenv func(string) string, dryRun bool, plan func(place.Env, string) (*setup.Setup, error)) (client.Setup, error) {
	env, dir, err := home.Locate(getenv)
	if err != nil {
		return client.Setup{}, err
	}
	if !dryRun {
		lock := flock.New(filepath.Join(dir, "setup.lock"))
		if err := lock.Lock(); err != nil {
			return client.Setup{}, fmt.Errorf("lock %s: %w", dir, err)
		}
		defer func() { _ = lock.Close() }() // nothing was written to it
	}
	setup, err := plan(env, dir)
	if err == nil && !dryRun {
		err = setup.Apply()
	}
	if err != nil {
		return client.Setup{}, err
	}
	result := client.Setup{Agents: []string{}, Notices: []string{}}
	result.Installation = client.Installation{Applied: !dryRun, Writes: []client.Write{}, Problems: []client.Problem{}}
	for _, c := range setup.Changes() {
		result.Writes = append(result.Writes, client.Write{Action: client.Action(c.Action), Path: c.Path, Agents: c.Agents, Lines: c.Lines})
	}
	for _, p := range setup.Problems {
		result.Problems, result.Failed = append(result.Problems, client.Problem{Path: p.Path, Reason: p.Reason}), result.Failed || p.Fault
		if p.Fault && !slices.Contains(result.Unfinished, p.Path) {
			result.Unfinished = append(result.Unfinished, p.Path)
		}
	}
	return result, nil
}

// AgentsToSetUp returns the agents that are present, and that have settings or plugins for knack to add.
func AgentsToSetUp(env place.Env, manifests []adapter.Manifest) []adapter.Manifest {
	return slices.DeleteFunc(slices.Clone(manifests), func(m adapter.Manifest) bool {
		return len(m.Setup.Settings)+len(m.Setup.Plugins) == 0 || !adapterset.HasHome(env, m)
	})
}
