//go:build unix

package core_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

func TestAYesCoversABacklogWithinTheCap(t *testing.T) {
	const projects = 10
	home, bin := tempDir(t), tempDir(t)
	const agent = `#!/bin/sh
echo '{"type":"item.completed","item":{"type":"agent_message","text":"{\"skills\":[]}"}}'`
	must(t, os.WriteFile(filepath.Join(bin, "codex"), []byte(agent), 0o700))
	for i := range 2 * projects {
		dir := filepath.Join(home, fmt.Sprint("shop", i/2))
		must(t, logtest.Checkout(dir, "https://git.example.com/acme/"+filepath.Base(dir)))
		must(t, logtest.Session{ID: fmt.Sprint("s", i), Cwd: dir, Day: i, Script: fixing}.WriteClaudeCode(filepath.Join(home, ".claude")))
	}
	hub := openHub(t, home)
	if _, err := hub.Learn(t.Context(), client.LearnRequest{EstimateWith: "codex"}, nil); !errors.Is(err, core.ErrInvalid) {
		t.Errorf("an estimate that is no dry run gave %v", err)
	}
	trial, err := hub.Learn(t.Context(), client.LearnRequest{EstimateWith: "codex", DryRun: true}, nil)
	if must(t, err); !trial.Model.NeedsApproval || trial.Model.Spent.Calls > 0 {
		t.Fatalf("the estimate is %+v, and should be of a large backlog", trial.Model)
	}

	must(t, core.AllowWriter(core.Options{Getenv: func(name string) string { return map[string]string{"HOME": home, "PATH": bin}[name] }}, "codex"))
	result, err := hub.Learn(t.Context(), client.LearnRequest{}, nil)
	if must(t, err); result.Model.NeedsApproval || result.Model.Spent.Calls != projects || result.Model.Estimate != trial.Model.Estimate {
		t.Errorf("after a yes got %+v, for an estimate of %+v", result.Model, trial.Model.Estimate)
	}
}
