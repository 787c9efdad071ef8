package observe_test

import (
	"slices"
	"testing"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// firstCall observes a session for each event, and returns the call of the first.
func firstCall(events ...domain.Event) *observe.Call {
	runs := make([]domain.Run, len(events))
	for i, e := range events {
		e.Type = adapter.CommandEvent
		runs[i].ID, runs[i].Cwd, runs[i].Events = string(rune('a'+i)), "/srv/harbour", []domain.Event{e}
	}
	return observe.New("harbour", runs, observe.EndOfTime).Sessions[0].Calls[0]
}

func TestHeadsAndTasks(t *testing.T) {
	for _, tt := range []struct {
		// again is what a second session ran, if not the same command.
		command, again, head string
		task                 observe.Task
	}{
		{"mix test test/fee_test.exs", "", "mix test", observe.Test},
		{"cabal test parser", "", "cabal test", observe.Test},
		{"MIX_ENV=test timeout 60 mix compile --force", "", "mix compile", observe.Build},
		{"bundle exec rspec spec/fee_spec.rb", "", "bundle exec rspec", observe.Test},
		{"bundle add rake", "bundle add puma", "bundle add", observe.Setup},
		{"composer run-script lint", "", "composer run-script lint", observe.Lint},
		{"python3 -m unittest -v", "", "python3 -m unittest", observe.Test},
		{"ruby tools/berths.rb --all", "", "ruby tools/berths.rb", observe.Tool},
		{"pnpm run test:unit", "", "pnpm test:unit", observe.Test},
		{"pnpm --filter web build", "", "pnpm build", observe.Build},
		{"cargo +nightly fmt", "", "cargo fmt", observe.Format},
		{"make -C docs format-check", "", "make format-check", observe.Lint},
		{"npx playwright install", "", "npx playwright install", observe.Setup},
		{"rake gen:schema", "", "rake gen:schema", observe.Generate},
		{"dart pub publish", "", "dart pub publish", observe.Release},
		{"/srv/harbour/bin/moor north", "./bin/moor south", "./bin/moor", observe.Tool},
		{"./bin/moor north", "", "./bin/moor north", observe.Tool},
		{"git push origin main", "", "git push", observe.Commit},
		{"git -C . commit -m test", "", "git commit", observe.Commit},
		{"git submodule update", "", "git submodule", observe.Setup},
		{"gh api repos/acme/harbour/pulls/7/comments", "gh api repos/acme/harbour/pulls/9/comments", "gh api repos/acme/harbour/pulls/<id>/comments", observe.Commit},
		{"rm build", "", "rm", observe.Tool},
	} {
		if tt.again == "" {
			tt.again = tt.command
		}
		head := firstCall(domain.Event{Command: tt.command}, domain.Event{Command: tt.again}).Steps[0].Head
		if task := observe.TaskOf(head); head != tt.head || task != tt.task {
			t.Errorf("%s: got %q, to %s; want %q, to %s", tt.command, head, task, tt.head, tt.task)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, tt := range []struct {
		name, command  string
		status         adapter.Status
		output         string
		passed, failed bool
	}{
		{"a status of 0 is believed", "mix test", adapter.OK, "error: the ledger is locked", true, false},
		{"any other is too", "mix test", adapter.Failed, "12 passed", false, true},
		{"a pipe hides a failure", "mix test | tail", adapter.OK, "12 tests, 2 failed", false, true},
		{"a pipe hides nothing", "mix test | tail", adapter.OK, "12 tests, 0 failed", true, false},
		{"a linter only warns", "npm run lint | tail", adapter.OK, "✖ 2 problems (0 errors, 2 warnings)", true, false},
		{"a linter has an error too", "npm run lint | tail", adapter.OK, "✖ 12 problems (10 errors, 2 warnings)", false, true},
		{"a linter allows no warning", "npm run lint | tail", adapter.OK, "✖ 1 problem (0 errors, 1 warning)\nESLint found too many warnings (maximum: 0).", false, true},
		{"a compiler only warns", "make 2>&1 | tail", adapter.OK, "fee.c:3:9: warning: unused variable\nfee.c:1:1: note: declared here", true, false},
		{"a compiler has an error too", "make 2>&1 | tail", adapter.OK, "fee.c:2:1: error: no type\nfee.c:3:9: warning: unused variable", false, true},
		{"a test fails with no errors", "mix test | tail", adapter.OK, "2 failed, 0 errors", false, true},
		{"a filter finds no match", "mix test | grep x", adapter.Failed, "", false, false},
		{"a pipe shows no result", "mix test | head -1", adapter.OK, "Compiling 3 files", false, false},
		{"a filter shows no result", "mix compile 2>&1 | grep ledger", adapter.OK, "ledger.ex", false, false},
		{"a filter shows the result", "mix test 2>&1 | grep tests", adapter.OK, "12 tests, 0 failures", true, false},
		{"a compiler has nothing to say", "mix compile 2>&1 | tail", adapter.OK, "", true, false},
		{"a test runner has nothing to say", "mix test || true", adapter.OK, "", false, false},
		{"all is hidden", "mix compile >/dev/null 2>&1; true", adapter.OK, "", false, false},
		{"errors are hidden", "mix compile 2>/dev/null || true", adapter.OK, "", false, false},
		{"all is hidden in a subshell", "set +e; (mix compile &> out.log); echo finished", adapter.OK, "finished", false, false},
		{"the log is shown", "mix test > out.log 2>&1; tail out.log", adapter.OK, "12 passed", true, false},
		{"only the output is hidden", "mix test > out.log 2>&1", adapter.OK, "", true, false},
		{"it runs in the background", "nohup mix test > out.log & sleep 1; tail out.log", adapter.OK, "1 passed", false, false},
		{"a status of 0 is printed", "mix test > out.log; echo $?", adapter.OK, "0", true, false},
		{"another is printed", `mix test > out.log; echo "status: $?."`, adapter.OK, "status: 2.", false, true},
		{"it is printed later", `mix test >/dev/null; rc=$?; ls; printf 'rc=%d\n' "$rc"`, adapter.OK, "mix.exs\nrc=0", true, false},
		{"that of a pipe's end is printed", "mix test | head -1; echo $?", adapter.OK, "Compiling\n0", false, false},
		{"that of its start is printed", "mix test | head -1; echo ${PIPESTATUS[0]}", adapter.OK, "Compiling\n0", true, false},
		{"a word says that it failed", "mix test >/dev/null || echo nope", adapter.OK, "nope", false, true},
		{"a word says that it passed", "mix test >/dev/null && echo fine || echo nope", adapter.OK, "fine", true, false},
		{"a branch says that it failed", "if mix test >/dev/null; then echo fine; else echo nope; fi", adapter.OK, "nope", false, true},
		{"a branch says that it passed", "if mix test >/dev/null; then echo fine; fi", adapter.OK, "fine", true, false},
		{"no branch says anything", "if mix test >/dev/null; then echo fine; fi", adapter.OK, "", false, false},
		{"a reader shows an error", "cat ci.log", adapter.OK, "error: the ledger is locked", true, false},
		{"a reader is missing", "rg berth", adapter.Failed, "bash: rg: command not found", false, true},
		{"it is stopped", "mix test", adapter.Interrupted, "error: the ledger is locked", false, false},
		{"no status, and an error", "mix test", adapter.Unknown, "error: the ledger is locked", false, true},
		{"no status, and an error before a pass", "mix test", adapter.Unknown, "error: the ledger is locked\n12 passed", true, false},
		{"no status, and no output", "mix test", adapter.Unknown, "", false, false},
		{"no status, and no end", "mix test", adapter.Unknown, "The command is Still Running", false, false},
	} {
		c := firstCall(domain.Event{Command: tt.command, Status: tt.status, Output: tt.output})
		if c.Passed != tt.passed || c.Failed != tt.failed {
			t.Errorf("%s: got passed %t and failed %t", tt.name, c.Passed, c.Failed)
		}
	}
}

func TestPrinters(t *testing.T) {
	for output, printed := range map[string][]string{
		"no ledger":                         {"no ledger"},
		"warn: no ledger, no ledger":        {"no ledger"},
		"no ledge":                          nil,
		"cannot open a.db: it is locked":    {"cannot open …: it is locked", "… open"},
		": it is locked, so we cannot open": {"… open"},
	} {
		run := domain.Run{Events: []domain.Event{{Type: adapter.CommandEvent, Command: "lein test", Status: adapter.OK, Output: output}}}
		got := observe.New("harbour", []domain.Run{run}, observe.EndOfTime).Printers([]string{"no ledger", "cannot open …: it is locked", "… open"})
		if len(got) != len(printed) || slices.ContainsFunc(printed, func(cause string) bool { return len(got[cause]) != 1 }) {
			t.Errorf("%q: got %v, want one call for each of %q", output, got, printed)
		}
	}
}
