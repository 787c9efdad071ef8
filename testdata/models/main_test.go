//go:build models && unix

// Package models runs knack against the real servers that serve.sh starts. The
// tests hold for whatever the model says, and with -v they show what it said.
package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

// built is the folder that holds knack, and the adapters that it has compiled.
var built string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, "models:", err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	if os.Getenv("CHAT_URL") == "" || os.Getenv("EMBEDDING_URL") == "" {
		return errors.New("CHAT_URL or EMBEDDING_URL is not set: run make test-models")
	}
	if built, err = os.MkdirTemp("", "knack-built-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(built)) }()
	if out, err := exec.Command("go", "build", "-o", built, "../../cmd/knack").CombinedOutput(); err != nil {
		return fmt.Errorf("build knack: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

// person has a scratch home with one checkout, and reaches each server through a tap.
type person struct {
	*testing.T
	home            string
	chat, embedding *tap
	sessions        int
}

func newPerson(t *testing.T) *person {
	p := &person{T: t, home: t.TempDir(), chat: newTap(t, os.Getenv("CHAT_URL")), embedding: newTap(t, os.Getenv("EMBEDDING_URL"))}
	p.must(logtest.Checkout(filepath.Join(p.home, "shop"), "https://git.example.com/acme/shop"))
	p.must(os.MkdirAll(filepath.Join(built, "cache"), 0o700))
	p.must(os.Mkdir(filepath.Join(p.home, ".knack"), 0o700))
	p.must(os.Symlink(filepath.Join(built, "cache"), filepath.Join(p.home, ".knack", "cache")))
	return p
}

func (p *person) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// chatSettings keep replies short, since a small model may ramble and a CPU is slow.
func (p *person) chatSettings(dailyTokens int) string {
	return fmt.Sprintf("llm_agents: {split: {temperature: 0}}\nllm: {base_url: %q, model: %q, daily_tokens: %d, max_tokens: 200, temperature: 0, request_timeout: 600}\n",
		p.chat.url, os.Getenv("CHAT_MODEL"), dailyTokens)
}

func (p *person) embeddingSettings() string {
	return fmt.Sprintf("embedding: {base_url: %q, model: %q, dim: 384}\n", p.embedding.url, os.Getenv("EMBEDDING_MODEL"))
}

func (p *person) configure(settings string) {
	p.must(os.WriteFile(filepath.Join(p.home, ".knack", "config.yaml"), []byte(settings), 0o600))
}

// work writes a session for each script, a day apart and recent enough for a skill's mean score.
func (p *person) work(scripts ...string) {
	first := int(time.Since(time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)).Hours()/24) - 20
	for _, script := range scripts {
		s := logtest.Session{ID: "session" + strconv.Itoa(p.sessions), Cwd: filepath.Join(p.home, "shop"), Day: first + p.sessions, Script: script}
		p.must(s.WriteClaudeCode(filepath.Join(p.home, ".claude")))
		p.sessions++
	}
}

// knack runs a command that must succeed, and returns its result.
func knack[T any](p *person, args ...string) (result T) {
	p.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(p.Context(), filepath.Join(built, "knack"), append(args, "--json")...)
	cmd.Dir, cmd.Env, cmd.Stderr = p.home, []string{"HOME=" + p.home}, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		p.Fatalf("knack %v: %v\n%s%s", args, err, stdout, &stderr)
	}
	if stderr.Len() > 0 {
		p.Logf("knack %v:\n%s", args, &stderr)
	}
	p.must(json.Unmarshal(stdout, &result))
	return result
}

func (p *person) learn(flags ...string) client.LearnResult {
	p.Helper()
	return knack[client.LearnResult](p, append([]string{"learn"}, flags...)...)
}

func (p *person) liveSkills() (live []client.SkillVersion) {
	for _, s := range knack[[]client.Skill](p, "skill", "list") {
		if s.State == client.Live {
			live = append(live, knack[client.SkillVersion](p, "skill", "why", s.Name))
		}
	}
	return live
}
