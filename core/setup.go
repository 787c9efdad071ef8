package core

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/knack/knack/adapters/builtin"
	"github.com/knack/knack/core/internal/dropin"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Setup registers knack's hook, MCP server and bundled skill with each agent that is present.
// It needs no hub, and has no route: no caller from afar may name a program for agents to run.
func Setup(opts Options, req client.SetupRequest) (client.Setup, error) {
	if err := checkPath(req.Program); err != nil {
		return client.Setup{}, err
	}
	var agents []adapter.Manifest
	result, err := changeSetup(opts, req.DryRun, func(env place.Env, dir string) (*install.Setup, error) {
		manifests, err := trustedManifests(dir)
		if err != nil {
			return nil, err
		}
		agents = agentsToSetUp(env, manifests)
		return install.PlanSetup(dir, env, manifests, func(m adapter.Manifest) bool { return hasHome(env, m) }, launcherOf(env, dir, req.Program))
	})
	for _, m := range agents {
		result.Agents = append(result.Agents, m.Name)
		if m.Setup.Notice != "" {
			result.Notices = append(result.Notices, m.Setup.Notice)
		}
	}
	return result, err
}

// UndoSetup takes back all that [Setup] did.
func UndoSetup(opts Options, dryRun bool) (client.Setup, error) {
	return changeSetup(opts, dryRun, func(env place.Env, dir string) (*install.Setup, error) {
		manifests, err := trustedManifests(dir)
		if err != nil {
			return nil, err
		}
		program, _ := os.Executable() // without it, knack's path is read from the agents' settings
		return install.PlanUndoSetup(dir, env, manifests, launcherOf(env, dir, program))
	})
}

func launcherOf(env place.Env, dir, program string) install.Launcher {
	if dir == resolved(filepath.Join(env.Home, ".knack")) {
		return install.Launcher{Program: program}
	}
	return install.Launcher{Program: program, Home: dir}
}

func changeSetup(opts Options, dryRun bool, plan func(place.Env, string) (*install.Setup, error)) (client.Setup, error) {
	env, dir, err := locateHome(opts.getenv())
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

// trustedManifests are those of the only adapters that may edit settings: the built-in ones, and those trusted in dir.
func trustedManifests(dir string) ([]adapter.Manifest, error) {
	builtins, err := builtin.All()
	manifests := make([]adapter.Manifest, len(builtins))
	for i := 0; i < len(builtins) && err == nil; i++ {
		err = json.Unmarshal(builtins[i].Description, &manifests[i])
	}
	if err != nil {
		return nil, err
	}
	trusted, _ := dropin.Home(dir).Trusted() // a record that cannot be read trusts none, and the list of adapters names it
	for _, m := range trusted {
		manifests = append(slices.DeleteFunc(manifests, func(other adapter.Manifest) bool { return other.Name == m.Name }), m)
	}
	return manifests, nil
}

func agentsToSetUp(env place.Env, manifests []adapter.Manifest) []adapter.Manifest {
	return slices.DeleteFunc(slices.Clone(manifests), func(m adapter.Manifest) bool {
		return len(m.Setup.Settings)+len(m.Setup.Plugins) == 0 || !hasHome(env, m)
	})
}

func (h *Hub) examineSetup(context.Context) []client.Finding {
	const hint = "run `knack setup`"
	manifests, err := trustedManifests(h.dir)
	if err != nil {
		return []client.Finding{faultIn("setup", err)}
	}
	agents, problems, err := install.ExamineSetup(h.dir)
	if err != nil {
		return []client.Finding{faultIn("setup", err)}
	}
	var findings []client.Finding
	for _, p := range problems {
		finding := noteOn("setup", p.Path+": "+p.Reason, hint)
		if p.Fault {
			finding.Health = client.HealthFault
		}
		findings = append(findings, finding)
	}
	if len(agents) > 0 && findings == nil {
		findings = append(findings, sound("setup", "knack is registered with "+strings.Join(agents, ", ")))
	}
	var lacking []string
	for _, m := range agentsToSetUp(h.env, manifests) {
		if !slices.Contains(agents, m.Name) {
			lacking = append(lacking, m.Name)
		}
	}
	if lacking != nil {
		findings = append(findings, noteOn("setup", "the hook and the MCP server are not registered with "+strings.Join(lacking, ", "), hint))
	}
	return findings
}
