package core_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// workIn writes two sessions that find the same fix in a new checkout.
func workIn(t *testing.T, home, project string) {
	t.Helper()
	dir := filepath.Join(home, project)
	must(t, logtest.Checkout(dir, "https://git.example.com/acme/"+project))
	for day := range 2 {
		must(t, logtest.Session{ID: project + strconv.Itoa(day), Cwd: dir, Day: day, Script: `> Run the tests, please.
			! ./scripts/test.sh
			FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'
			$ RATES_FILE=tests/rates.json ./scripts/test.sh
			OK`}.WriteClaudeCode(filepath.Join(home, ".claude")))
	}
}

func requireSound(t *testing.T, hub *core.Hub, sound bool) {
	t.Helper()
	check, err := hub.Maintenance().Check(t.Context())
	if must(t, err); (len(check.Faults) == 0) != sound {
		t.Fatalf("the faults are %v; want a sound hub: %t", check.Faults, sound)
	}
}

func TestOpenWaitsForTheLockUntilCancelled(t *testing.T) {
	home := tempDir(t)
	openHub(t, home)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	env := map[string]string{"HOME": home, "USERPROFILE": home}
	_, err := core.Open(ctx, core.Options{Getenv: func(name string) string { return env[name] }, Warn: func(string) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancelled wait", err)
	}
}

func TestHomeIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	env := map[string]string{"HOME": tempDir(t)}
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }})
	must(t, err)
	must(t, hub.Close())
	info, err := os.Stat(filepath.Join(env["HOME"], ".knack"))
	if must(t, err); info.Mode().Perm() != 0o700 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestStoppedPassLosesNothing(t *testing.T) {
	for _, at := range []client.Progress{
		{Stage: client.StageRead, Done: 1}, {Stage: client.StageRead, Done: 4},
		{Stage: client.StageDistil, Done: 0}, {Stage: client.StageDistil, Done: 2},
	} {
		home := tempDir(t)
		workIn(t, home, "shop")
		workIn(t, home, "blog")
		hub := openHub(t, home)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := hub.Learn(ctx, client.LearnRequest{}, func(p client.Progress) {
			if p.Stage == at.Stage && p.Done == at.Done {
				cancel()
			}
		})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopped at %v: got %v", at, err)
		}
		requireSound(t, hub, false)

		result := learnPaths(t, hub)
		skills, err := hub.Skills(t.Context())
		if must(t, err); result.Trajectories != 4 || len(skills) != 2 {
			t.Errorf("stopped at %v: got %d trajectories and skills %v", at, result.Trajectories, skills)
		}
		requireSound(t, hub, true)
	}
}

func TestUnwritableSkillHoldsUpNoOther(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "blog")
	workIn(t, home, "shop")
	hub := openHub(t, home)
	preview, err := hub.Learn(t.Context(), client.LearnRequest{DryRun: true}, nil)
	if must(t, err); len(preview.Skills) != 2 {
		t.Fatalf("got %v, want two skills", preview.Skills)
	}
	// A file lies where the library builds the first skill's repository.
	must(t, os.WriteFile(filepath.Join(home, ".knack", "skill", ".knack-new-"+preview.Skills[0].Name), nil, 0o600))

	result, err := hub.Learn(t.Context(), client.LearnRequest{}, nil)
	if must(t, err); !slices.Equal(result.Skills, preview.Skills[1:]) || len(result.Skipped) != 1 {
		t.Fatalf("got skills %v and skipped %v", result.Skills, result.Skipped)
	}
	requireSound(t, hub, false)

	if result = learnPaths(t, hub); !slices.Equal(result.Skills, preview.Skills[:1]) {
		t.Errorf("the next pass made %v", result.Skills)
	}
	requireSound(t, hub, true)
}
