package cli

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/cmd/knack/internal/demo"
	"github.com/knack/knack/internal/socket"
	"github.com/knack/knack/sdk/client"
)

func TestServedDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("the demo compiles the adapters")
	}
	own, scratch := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	ctx, stop := context.WithCancel(t.Context())
	printed, code := make(chan string, 1), 0
	stdout := writerFunc(func(line []byte) (int, error) { printed <- string(line); return len(line), nil })
	var stderr bytes.Buffer
	go func() {
		defer close(printed)
		code = (&app{streams: &streams{out: stdout, err: &stderr}, getenv: demo.Home(own).Getenv}).run(ctx, []string{"demo", "--serve"})
	}()
	defer func() {
		stop()
		for more := range printed {
			t.Errorf("it also printed %q", more)
		}
		if code != 0 || !strings.Contains(stderr.String(), "made up") {
			t.Errorf("exit %d: %s", code, &stderr)
		}
		for _, dir := range []string{own, scratch} {
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("it left %v in %s", left, dir)
			}
		}
	}()
	link := strings.TrimSpace(<-printed)
	homes, _ := filepath.Glob(filepath.Join(scratch, "knack-demo-*", ".knack"))
	if !strings.HasPrefix(link, "http://127.0.0.1:") || len(homes) != 1 {
		t.Fatalf("link %q, homes %v", link, homes)
	}
	site, _, _ := strings.Cut(link, "/login")
	response, err := http.Get(site + "/api/v1/health")
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		t.Errorf("at the link's address: %v, %v", response, err)
	}
	_ = served{homes[0], socket.Daemon}.call(func(c *client.Client) error {
		has := demoContents(t, c)
		for _, want := range []string{
			"fix", "recipe", "rule", "pitfall", "revisions", "followed", "candidates", "trial open", "trial won",
			"review risky", "review inconclusive", "review conflict", "review edit", "review proposal",
			"failure with no fix", "failure with a fix", "tokens", "audit", "one skipped log", "six to ten live skills",
		} {
			if !has[want] {
				t.Errorf("the demo has no %q", want)
			}
		}
		return nil
	})
}

// demoContents says which kinds of things a hub has to show.
func demoContents(t *testing.T, c *client.Client) map[string]bool {
	ctx, has, live := t.Context(), map[string]bool{}, 0
	note := func(what string, found bool) { has[what] = has[what] || found }
	for _, s := range answer(c.Skills(ctx))(t) {
		if s.Main == "" {
			continue
		}
		live++
		for _, l := range answer(c.Skill(ctx, s.Name, ""))(t).Lessons {
			has[string(l.Kind)] = true
		}
		for _, trial := range answer(c.SkillTrials(ctx, s.Name))(t) {
			note("trial "+string(trial.Outcome), trial.Main.Scores > 0 && trial.Staging.Scores > 0)
		}
		usage := answer(c.SkillUsage(ctx, s.Name))(t)
		note("followed", usage.Offered > 0 && usage.Loaded > 0 && usage.Followed > 0)
		note("candidates", len(usage.Candidates) > 0 && s.Weight < 10)
		note("revisions", len(answer(c.SkillLog(ctx, s.Name))(t)) >= 3)
	}
	for _, item := range answer(c.ReviewQueue(ctx, client.Page{}))(t).Items {
		has["review "+string(item.Kind)] = true
	}
	for _, failure := range answer(c.Overview(ctx))(t).Recurring {
		note("failure with no fix", failure.Skill == "" && failure.Seconds > 0)
		note("failure with a fix", failure.Skill != "")
	}
	skipped := answer(c.SkippedSources(ctx))(t)
	t.Logf("skipped: %v", skipped)
	has["one skipped log"] = len(skipped) == 1 && strings.Contains(skipped[0].Path, "damaged")
	has["six to ten live skills"] = 6 <= live && live <= 10
	has["tokens"] = len(answer(c.Tokens(ctx))(t)) > 1
	has["audit"] = slices.ContainsFunc(answer(c.Audit(ctx, client.AuditRequest{}))(t).Entries, func(e client.AuditEntry) bool { return e.Actor == "laptop" })
	return has
}

// answer gives a call's result, or ends the test with its error.
func answer[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}
