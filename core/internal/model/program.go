package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/config"
)

// program is an agent's command line, used as a model.
type program struct {
	agent agent
	config.Model
	getenv func(string) string
	scrub  func(string) string
	// otherwise is the hint's alternative to installing a program that is missing.
	otherwise string
}

// agent says how to run one agent with no tools and no log.
type agent struct {
	// adapter is the name of the adapter that reads its logs.
	adapter string
	// overhead is the tokens of the agent's own instructions.
	overhead int
	invoke   func(q question, model string) invocation
	// adjust fits an invocation to the version that is installed. It may be nil.
	adjust func(ctx context.Context, run *invocation, ask asker)
	// read returns the answer in the agent's output, or the failure that it reports.
	read func(output []byte) (a answer, failure string)
}

type invocation struct {
	args  []string
	env   map[string]string
	files map[string]string // by name, in the working folder
	// dir is the working folder. It starts as a new, empty one.
	dir string
	// cleanUp runs after the call, however that ended. It may be nil.
	cleanUp func(context.Context)
}

// An asker runs the agent with other arguments, in the folder and environment of an invocation.
// It returns what the agent printed, or nothing if it failed.
type asker func(ctx context.Context, args ...string) []byte

// command returns what runs the program at path, as a group of processes that ends with ctx.
func (p *program) command(ctx context.Context, path string, run *invocation, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = run.dir, p.environment(run.dir, run.env)
	cmd.WaitDelay = 2 * time.Second
	killAsGroup(cmd)
	return cmd
}

func (p *program) asker(path string, run *invocation) asker {
	return func(ctx context.Context, args ...string) []byte {
		output, err := p.command(ctx, path, run, args).Output()
		if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		return output
	}
}

func (p *program) overhead() int { return p.agent.overhead }

func (p *program) complete(ctx context.Context, q question) (answer, error) {
	path, err := p.find()
	if err != nil {
		return answer{}, err
	}
	dir, err := os.MkdirTemp("", "knack-model-")
	if err != nil {
		return answer{}, folderFault(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	q.system = cmp.Or(q.system, "Answer with JSON.") // with none, an agent uses its own
	run := p.agent.invoke(q, p.Name)
	for name, content := range run.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return answer{}, folderFault(err)
		}
	}
	run.dir = dir
	if p.agent.adjust != nil {
		p.agent.adjust(ctx, &run, p.asker(path, &run))
	}
	if run.cleanUp != nil {
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
			defer cancel()
			run.cleanUp(ctx)
		}()
	}
	return p.answer(p.command(ctx, path, &run, run.args), q.prompt)
}

// answer runs cmd with a prompt, and reads the reply.
func (p *program) answer(cmd *exec.Cmd, prompt string) (answer, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(defuse(prompt)), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return answer{}, &fault{cause: "cannot start it: " + err.Error(), hint: "reinstall " + string(p.Command), free: true}
	}
	err := cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // it succeeded, and left a child that holds its output
	}
	a, failure := p.agent.read(stdout.Bytes())
	switch {
	case failure != "":
		return answer{usage: a.usage}, p.explain(failure, a.usage == usage{})
	case err != nil:
		return answer{usage: a.usage}, p.explain(strings.TrimSuffix(err.Error()+": "+strings.TrimSpace(stderr.String()), ": "), stdout.Len() == 0 && cmd.ProcessState.Exited())
	case a == answer{}:
		return a, p.explain("its output holds no answer", false)
	}
	a.text = joiners.Replace(a.text)
	return a, nil
}

func folderFault(err error) error {
	return &fault{cause: "prepare its folder: " + err.Error(), hint: "set TMPDIR to a folder that you can write to", free: true}
}

// explain turns an agent's failure into a fault. It is never retried, since agents retry by themselves.
func (p *program) explain(failure string, free bool) error {
	f := &fault{
		cause: excerpt(p.scrub(failure), 300),
		hint:  fmt.Sprintf("run %s yourself, to see that it is up to date, signed in and within its limits", p.Command),
		free:  free,
	}
	if overflowWords.MatchString(failure) {
		f.kind, f.hint = ErrOverflow, "set llm.max_context to the size of the model's context"
	} else if filterWords.MatchString(failure) {
		f.kind, f.hint = ErrBadReply, filterHint
	}
	return f
}

func (p *program) find() (string, error) {
	if path, ok := lookPath(p.getenv("PATH"), string(p.Command)); ok {
		return path, nil
	}
	return "", &fault{cause: "it is not on PATH", hint: fmt.Sprintf("install %s, or %s", p.Command, p.otherwise), free: true}
}

// lookPath finds a program in a list of folders, of which it skips any that is relative.
func lookPath(list, name string) (string, bool) {
	for _, dir := range filepath.SplitList(list) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, true
		}
	}
	return "", false
}

// environment returns the program's environment. It takes the variables' names from this process but their values from getenv,
// so a home that was opened with its own environment passes on only that.
func (p *program) environment(dir string, own map[string]string) []string {
	env := []string{}
	for _, entry := range append(os.Environ(), "HOME", "PATH") {
		name, _, _ := strings.Cut(entry, "=")
		if value := p.getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		env = append(env, name+"="+own[name])
	}
	return append(env, "PWD="+dir)
}

// joiner is invisible, and ends no word for a model.
const joiner = "\u2060"

var (
	mention = regexp.MustCompile(`(\$)([\w-])|\B(@)`)
	joiners = strings.NewReplacer(joiner, "", `\u2060`, "")
)

// defuse keeps an agent from acting on a prompt. Left as it is, a leading "/"
// runs a command, "@path" attaches a file and "$name" loads a skill.
func defuse(prompt string) string {
	return "Input:\n" + mention.ReplaceAllString(prompt, "${1}"+joiner+"${2}${3}")
}
