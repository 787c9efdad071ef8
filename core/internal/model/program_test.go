//go:build unix

package model

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
)

// fakeProgram makes a shell script the model. It is all that is on PATH, in a folder that is also HOME.
func fakeProgram(t *testing.T, command config.Command, script string) (r *rig, home string) {
	t.Helper()
	r, home = newRig(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(home, string(command)), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	r.opts.Getenv = func(name string) string { return map[string]string{"HOME": home, "PATH": home}[name] }
	return r.restart(func(c *config.Config) { c.LLM = config.Model{Command: command, Name: "small"} }), home
}

func printing(output string) string { return "cat <<'END'\n" + output + "\nEND\n" }

func TestPrograms(t *testing.T) {
	t.Setenv("NOT_THE_HUBS", "1")
	for command, tt := range map[config.Command]struct{ output, want string }{
		config.Claude: {
			`{"type":"result","result":"{\"ok\":true}","usage":{"input_tokens":10,"cache_read_input_tokens":20,"output_tokens":4}}`,
			"<--tools><>",
		},
		config.Codex: {
			`{"type":"item.completed","item":{"type":"agent_message","text":"{\"a\":\"first thought\"}"}}
			{"type":"item.completed","item":{"type":"agent_message","text":"{\"o\u2060k\":true}"}}
			{"type":"turn.completed","usage":{"input_tokens":30,"cached_input_tokens":20,"output_tokens":4}}`,
			"<--output-schema><schema.json>",
		},
		config.OpenCode: {
			`a notice
			{"type":"text","part":{"text":"{\"ok\":true}"}}
			{"type":"step_finish","part":{"tokens":{"input":10,"output":3,"reasoning":1,"cache":{"read":20}}}}`,
			`\u007bfile:notes}`,
		},
	} {
		t.Run(string(command), func(t *testing.T) {
			r, home := fakeProgram(t, command, `{ pwd; printf '<%s>' "$@"; env; cat ./*; } >~/seen; cat >~/prompt;`+printing(tt.output))
			req := withSchema(`/clear @notes "@a" $skill hunter2 me@example.com $(date)`)
			req.System = "Be brief. {file:notes}"
			r.mustAsk(req)
			if want := (domain.Spend{Calls: 1, Input: 30, Output: 4}); r.Used() != want {
				t.Errorf("used %+v, want %+v", r.Used(), want)
			}
			seen, _ := os.ReadFile(filepath.Join(home, "seen"))
			for text, want := range map[string]bool{tt.want: true, "<--model><small>": true, "Be brief.": true, "required": true, "NOT_THE_HUBS": false} {
				if strings.Contains(string(seen), text) != want {
					t.Errorf("want %q: %t, in %s", text, want, seen)
				}
			}
			dir, _, _ := strings.Cut(string(seen), "\n")
			if _, err := os.Stat(dir); err == nil {
				t.Errorf("%s is still there", dir)
			}
			const want = "Input:\n/clear |@notes \"|@a\" $|skill [REDACTED] me@example.com $(date)"
			if prompt, _ := os.ReadFile(filepath.Join(home, "prompt")); strings.ReplaceAll(string(prompt), joiner, "|") != want {
				t.Errorf("the prompt is %q", prompt)
			}
		})
	}
}

func TestProgramFaults(t *testing.T) {
	for want, tt := range map[string]struct {
		command config.Command
		script  string
		kind    error
	}{
		"Not logged in":      {config.Claude, printing(`{"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}`), nil},
		"Prompt is too long": {config.Claude, printing(`{"type":"result","is_error":true,"result":"Prompt is too long"}`), ErrOverflow},
		"no credit":          {config.Codex, printing(`{"type":"turn.failed","error":{"message":"no credit"}}`) + "exit 1", nil},
		"bad key [REDACTED]": {config.OpenCode, printing(`{"type":"error","error":{"data":{"message":"bad key hunter2"}}}`) + "exit 1", nil},
		"Model unavailable":  {config.OpenCode, printing(`{"type":"error","error":{"type":"provider.no-route","message":"Model unavailable"}}`) + "exit 1", nil},
		"2: unknown flag":    {config.Codex, "echo unknown flag >&2; exit 2", nil},
		"holds no answer":    {config.Claude, "echo hello", nil},
	} {
		r, _ := fakeProgram(t, tt.command, tt.script)
		_, err := r.ask(simple)
		if requireFault(t, err, tt.kind, want); r.Used().Calls != 1 {
			t.Errorf("%s: made %d calls", want, r.Used().Calls)
		}
	}
	r, _ := fakeProgram(t, config.Codex, "")
	_, err := r.restart(func(c *config.Config) { c.LLM.Command = config.Claude }).ask(simple)
	requireFault(t, err, nil, "not on PATH")
}

func TestTimeoutKillsTheProgramsChildren(t *testing.T) {
	r, home := fakeProgram(t, config.Claude, "sleep 3600 >~/pipe & wait")
	path := filepath.Join(home, "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() {
		_, err := r.ask(simple)
		ended <- err
	}()
	// The pipe opens when the child has started, and ends when it has died.
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pipe.Close() }()
	r.expire()
	if _, err := io.ReadAll(pipe); err != nil {
		t.Error(err)
	}
	requireFault(t, <-ended, nil, "no reply within")
}

func TestTheAllowedAgentOnlyWrites(t *testing.T) {
	r, home := fakeProgram(t, config.Claude, `echo "$@" >~/args;`+printing(`{"type":"result","result":"{\"ok\":true}"}`))
	var allowed Agent
	r.opts.Allowed = func() Agent { return allowed }
	r.opts.Getenv = func(name string) string { return map[string]string{"HOME": home, "PATH": "/nowhere"}[name] }
	r.restart(func(c *config.Config) { c.LLM.Command = "" })

	estimate := r.Supposing(config.Claude)
	if err := estimate.Ask(t.Context(), simple, nil); !errors.Is(err, ErrNotAsked) || estimate.Used().Calls != 1 || r.Distinct() != nil {
		t.Fatalf("before a yes: got %v, an estimate of %+v, and the stages %v", err, estimate.Used(), r.Distinct())
	}
	allowed = FindAgents(home)[0]
	r.mustAsk(simple)
	if args, _ := os.ReadFile(filepath.Join(home, "args")); fmt.Sprint(r.Distinct()) != "[[write]]" || strings.Contains(string(args), "--model") {
		t.Errorf("it serves %v, and was run with %s", r.Distinct(), args)
	}
	allowed = Agent{Command: "sh", Folders: []string{"/bin"}}
	if r.Serves(Write) {
		t.Error("a program that is no agent may write")
	}
}

func TestAnAgentsRefusalFailsOneRequest(t *testing.T) {
	r, _ := fakeProgram(t, config.Claude, printing(`{"type":"result","is_error":true,"result":"API Error: this is against the Usage Policy"}`))
	_, err := r.ask(simple)
	requireFault(t, err, ErrBadReply, "Usage Policy")
}
