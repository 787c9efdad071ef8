package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/internal/testcache"
)

// home is a person's home folder, with a checkout in it.
type home struct {
	dir  string
	days int
}

const shopRemote = "https://git.example.com/acme/shop.git"

// furnish makes a home in dir, with two agents: one that gets links, and one that gets a file and an entry in its settings.
func furnish(t *testing.T, dir string) *home {
	h := &home{dir: dir}
	must(t, logtest.Checkout(h.path("shop"), shopRemote))
	must(t, os.Mkdir(h.path(".claude"), 0o700))
	must(t, testcache.Share(h.path(".knack")))
	h.write(t, ".aider.conf.yml", "dark-mode: true\n")
	h.write(t, "shop/.aider.conf.yml", "# Mine.\nauto-commits: false\n")
	return h
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

func (h *home) write(t *testing.T, name, text string) {
	must(t, os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	must(t, os.WriteFile(h.path(name), []byte(text), 0o600))
}

// work writes n logs of a script.
func (h *home) work(t *testing.T, n int, script string) {
	for range n {
		h.days++
		s := logtest.Session{ID: fmt.Sprint(filepath.Base(h.dir), "-", h.days), Cwd: h.path("shop"), Day: h.days, Script: script}
		must(t, s.WriteClaudeCode(h.path(".claude")))
	}
}

// script joins parts of the sessions that the command line's scripts use.
func script(t *testing.T, parts ...string) (text string) {
	for _, name := range parts {
		part, err := os.ReadFile("../../../../testdata/scripts/sessions/" + name + ".txt")
		must(t, err)
		text += string(part)
	}
	return text
}

// result is how a run of knack ended.
type result struct {
	*os.ProcessState
	output string
}

func (r result) String() string { return fmt.Sprintf("%v:\n%s", r.ProcessState, r.output) }

// try runs knack in the checkout.
func (h *home) try(t *testing.T, env []string, args ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Args[0], cmd.Dir, cmd.Env = "knack", h.path("shop"), append([]string{"HOME=" + h.dir}, env...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("knack %s: %v\n%s", args, err, output)
	}
	return result{cmd.ProcessState, string(output)}
}

func (h *home) run(t *testing.T, args ...string) string {
	t.Helper()
	r := h.try(t, nil, args...)
	if !r.Success() {
		t.Fatalf("knack %s: %v", args, r)
	}
	return r.output
}

func (h *home) open(t *testing.T) *core.Hub {
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return map[string]string{"HOME": h.dir}[name] }})
	must(t, err)
	return hub
}

// keep copies the home, and returns what puts it back as it was.
func (h *home) keep(t *testing.T) (restore func(*testing.T)) {
	kept := t.TempDir()
	copyTree(t, h.dir, kept)
	return func(t *testing.T) {
		entries, err := os.ReadDir(h.dir)
		must(t, err)
		for _, entry := range entries {
			must(t, os.RemoveAll(h.path(entry.Name())))
		}
		copyTree(t, kept, h.dir)
	}
}

// copyTree keeps links and times, by which knack tells what has changed.
func copyTree(t *testing.T, from, to string) {
	if output, err := exec.Command("cp", "-a", from+"/.", to).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// mount mounts something at dir for the length of a test.
func mount(t *testing.T, source, dir, kind string, flags uintptr, options string) {
	if os.Getenv(ownMountsVar) == "" {
		cannotRun(t, "this system gives the test no user and mount namespace: %v", errNoNamespace)
	}
	if err := unix.Mount(source, dir, kind, flags, options); err != nil {
		cannotRun(t, "mount: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
}

// incidental matches what depends on the time of a run: times, and the hashes of commits and of files that name them.
var incidental = regexp.MustCompile(`\b[0-9a-f]{40,64}\b|\.[0-9a-f]{12}\.|\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`)

// state requires that the home passes its check. It returns what the hub holds, and each file in the home that is not the store's or a git object.
func (h *home) state(t *testing.T) map[string]string {
	t.Helper()
	ctx, hub, state := t.Context(), h.open(t), map[string]string{}
	defer func() { must(t, hub.Close()) }()
	note := func(key string) func(any, error) {
		return func(value any, err error) {
			must(t, err)
			text, err := json.MarshalIndent(value, "", " ")
			must(t, err)
			state[key] = string(text)
		}
	}
	check, err := hub.Maintenance().Check(ctx)
	if note("check")(check, err); len(check.Faults) > 0 {
		t.Errorf("the check fails: %v", check.Faults)
	}
	note("lessons")(hub.Lessons(ctx))
	trajectories, err := hub.Queries().Trajectories(ctx)
	note("trajectories")(trajectories, err)
	for _, trajectory := range trajectories {
		note("events of " + trajectory.ID)(hub.Queries().Trajectory(ctx, trajectory.ID))
	}
	skills, err := hub.Skills(ctx)
	note("skills")(skills, err)
	for _, skill := range skills {
		note("text of " + skill.Name)(hub.Queries().Skill(ctx, skill.Name, ""))
		note("history of " + skill.Name)(hub.Queries().SkillLog(ctx, skill.Name))
		note("trials of " + skill.Name)(hub.Queries().SkillTrials(ctx, skill.Name))
	}
	must(t, filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, h.dir)
		switch {
		case err != nil:
		case name == "/.knack/store" || name == "/.knack/index" || name == "/.knack/run" || strings.HasSuffix(name, "/.git/objects"):
			return fs.SkipDir
		case strings.HasSuffix(name, "/.git/index"):
			state[name] = "" // it holds hashes in binary
		case entry.Type() == fs.ModeSymlink:
			state[name], err = os.Readlink(path)
		case entry.Type().IsRegular():
			var content []byte
			content, err = os.ReadFile(path)
			state[incidental.ReplaceAllString(name, "*")] += string(content)
		}
		return err
	}))
	for key, value := range state {
		state[key] = incidental.ReplaceAllString(value, "*")
	}
	return state
}
