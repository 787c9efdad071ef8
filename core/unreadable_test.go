package core_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// makeUnreadable puts a link to itself in the place of a path. Unlike a mode, that also stops root.
func makeUnreadable(t *testing.T, path string) (undo func()) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege on Windows")
	}
	aside := filepath.Join(tempDir(t), "aside")
	must(t, os.Rename(path, aside))
	must(t, os.Symlink(path, path))
	return func() {
		must(t, os.Remove(path))
		must(t, os.Rename(aside, path))
	}
}

// learnAndInstall returns what a pass changed, and requires a warning that holds the given text, if any.
func learnAndInstall(t *testing.T, hub *core.Hub, warning string) []client.SkillChange {
	t.Helper()
	result, err := hub.Learn(t.Context(), client.LearnRequest{}, nil)
	must(t, err)
	if warning != "" && !slices.ContainsFunc(slices.Concat(result.Skipped, result.Install.Problems), func(p client.Problem) bool { return strings.Contains(p.Path+": "+p.Reason, warning) }) {
		t.Errorf("got %v, want a warning with %q", result.Skipped, warning)
	}
	return result.Skills
}

func TestUnreadableFoldersAreReported(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	hub := openHub(t, home)
	logs, _ := filepath.Glob(filepath.Join(home, ".claude", "projects", "*"))
	undo := makeUnreadable(t, logs[0])
	learnAndInstall(t, hub, logs[0])
	undo()

	repository := filepath.Join(home, ".knack", "skill", learnAndInstall(t, hub, "")[0].Name)
	undo = makeUnreadable(t, filepath.Join(repository, ".git"))
	if changes := learnAndInstall(t, hub, repository); len(changes) > 0 {
		t.Errorf("an unreadable skill led to %v", changes)
	}
	undo()

	undo = makeUnreadable(t, filepath.Join(home, "shop", ".git", "config"))
	learnAndInstall(t, hub, "its git remote cannot be read")
	undo()
	learnAndInstall(t, hub, "")
	requireSound(t, hub, true)
}

func TestEditOfAnUnreadableVersionWaits(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	hub := openHub(t, home)
	name := learnAndInstall(t, hub, "")[0].Name
	history, err := hub.Queries().SkillLog(t.Context(), name)
	must(t, err)
	installed := filepath.Join(home, "shop", ".claude", "skills", name, "SKILL.md")
	text, err := os.ReadFile(installed)
	must(t, err)
	_, err = hub.Decisions().EditSkill(t.Context(), name, client.EditRequest{Text: string(text) + "- Ask Ada first.\n"})
	must(t, err)

	must(t, os.WriteFile(installed, []byte(strings.Replace(string(text), "\n# ", "\n# Our ", 1)), 0o600))
	must(t, os.Chtimes(installed, time.Time{}, time.Now().Add(-time.Hour)))
	base := history[0].Commit
	makeUnreadable(t, filepath.Join(home, ".knack", "skill", name, ".git", "objects", base[:2], base[2:]))
	learnAndInstall(t, hub, "the version that you edited cannot be read")
	live, err := os.ReadFile(filepath.Join(home, ".knack", "skill", name, "SKILL.md"))
	if must(t, err); !strings.Contains(string(live), "Ask Ada") {
		t.Errorf("the earlier edit is lost:\n%s", live)
	}
}

func TestUnreadableForgettingStoresNothingAgain(t *testing.T) {
	home := tempDir(t)
	workIn(t, home, "shop")
	hub := openHub(t, home)
	must(t, hub.Close())
	rawStore(filepath.Join(home, ".knack", "store")).write(t, map[string]string{"forgotten/claude-code/shop0": "{"})
	hub = openHub(t, home)
	if _, err := hub.Learn(t.Context(), client.LearnRequest{}, nil); err == nil || !strings.Contains(err.Error(), "forgotten/claude-code/shop0") {
		t.Errorf("got %v, want the damaged record", err)
	}
	if stored, err := hub.Queries().Trajectories(t.Context()); err != nil || len(stored) > 0 {
		t.Errorf("got %v, %v", stored, err)
	}
}
