//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/knack/knack/internal/logtest"
)

const hintSkills, hintCalls = 1000, 300

// benchHint times whole processes of hint and hook, and fails if one misses a target of docs/figures.md.
func benchHint(binary string) (err error) {
	home, err := os.MkdirTemp("", "knack-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	k := knack{binary, home}
	if err := k.learnProjects(hintSkills, 2); err != nil {
		return err
	}
	rule := exec.Command(binary, "remember", "--everywhere", "Use uv", "--block", "pip install")
	rule.Env = []string{"HOME=" + home}
	if out, err := rule.CombinedOutput(); err != nil {
		return fmt.Errorf("remember: %w: %s", err, out)
	}
	failure := strings.Repeat("test_total (tests.test_invoice.Totals) ... ok\n", 100) + ratesError + "\n"
	const test, fix, most = "./scripts/test.sh", "SHOP_RATES_FILE", 30 * time.Millisecond
	hook := func(event, command string, fields map[string]any) func(int) (string, []string) {
		return func(n int) (string, []string) {
			fields["hook_event_name"], fields["session_id"], fields["cwd"] = event, fmt.Sprint("new-", n), k.project(n)
			fields["tool_name"], fields["tool_input"] = "Bash", map[string]string{"command": command}
			text, _ := json.Marshal(fields) // strings always encode
			return string(text), []string{"hook", "claude-code"}
		}
	}
	fmt.Printf("%d calls each, with %d skills\n\n", hintCalls, hintSkills)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "process\tmedian\tp95\tslowest")
	for _, c := range []struct {
		name string
		// says is a part of the reply, and empty if there must be none.
		says string
		call func(n int) (stdin string, args []string)
	}{
		{"hint", fix, func(n int) (string, []string) {
			return failure, []string{"hint", "--cwd", k.project(n), "--command", test}
		}},
		{"hook, as a session starts", fix, hook("SessionStart", "", map[string]any{})},
		{"hook, before a blocked command", "Use uv", hook("PreToolUse", "cd api && pip install requests", map[string]any{})},
		{"hook, before a known failure", fix, hook("PreToolUse", test, map[string]any{})},
		{"hook, before another command", "", hook("PreToolUse", "git status | head", map[string]any{})},
		{"hook, after a failure", fix, hook("PostToolUseFailure", test, map[string]any{"error": "Exit code 1\n" + failure})},
		{"hook, after a success", "", hook("PostToolUse", test, map[string]any{"tool_response": map[string]string{"stdout": "OK"}})},
	} {
		times := make([]time.Duration, hintCalls)
		for n := range times {
			stdin, args := c.call(n)
			cmd := exec.Command(binary, args...)
			cmd.Env, cmd.Stdin = []string{"HOME=" + home}, strings.NewReader(stdin)
			start := time.Now()
			out, failed := cmd.Output()
			if times[n] = time.Since(start); failed != nil || !strings.Contains(string(out), c.says) || (c.says == "" && len(out) > 0) {
				return errors.Join(fmt.Errorf("%s printed %q", c.name, out), failed, table.Flush())
			}
		}
		slices.Sort(times)
		p95 := times[len(times)*95/100]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.name, milliseconds(times[len(times)/2]), milliseconds(p95), milliseconds(times[len(times)-1]))
		if p95 >= most {
			err = errors.Join(err, fmt.Errorf("%s: the p95 is not under %s", c.name, most))
		}
	}
	return errors.Join(table.Flush(), err)
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

const ratesError = "FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/shop/rates.json'"

func (k knack) project(n int) string { return filepath.Join(k.home, "work", fmt.Sprint("shop", n)) }

// learnProjects has knack learn one skill each for made-up projects, from as many logs each as given.
func (k knack) learnProjects(projects, logs int) error {
	dir := filepath.Join(k.home, "logs")
	for n := range projects {
		if err := logtest.Checkout(k.project(n), fmt.Sprintf("https://git.example.com/acme/shop%d.git", n)); err != nil {
			return err
		}
		for day := range logs {
			s := logtest.Session{ID: fmt.Sprintf("run-%d-%d", n, day), Cwd: k.project(n), Day: day, Script: fmt.Sprintf(`> Check the totals of invoice %d.
				! ./scripts/test.sh
				%s
				$ SHOP_RATES_FILE=tests/rates.json ./scripts/test.sh
				OK`, n*logs+day, ratesError)}
			if err := s.WriteClaudeCode(dir); err != nil {
				return err
			}
		}
	}
	learnt, err := k.learn(dir)
	if err == nil && len(learnt.Skills) != projects {
		err = fmt.Errorf("%d projects gave %d skills", projects, len(learnt.Skills))
	}
	return err
}
