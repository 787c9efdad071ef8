package distill_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// eachDay returns a session for each of some days, in which the commands pass. In a command, % stands for a word of that session's.
func eachDay(days int, commands ...string) []domain.Run {
	var runs []domain.Run
	for day := range days {
		var events []domain.Event
		for _, command := range commands {
			events = append(events, ran(strings.ReplaceAll(command, "%", "only"+string(rune('a'+day))), adapter.OK, "done"))
		}
		runs = append(runs, daily("run", day+1, events...)[day])
	}
	return runs
}

func TestLineForACommand(t *testing.T) {
	for command, want := range map[string]string{
		"make test":                                  "Run the tests: `make test`",
		"node --run check":                           "Run the project's checks: `node --run check`",
		"uv run pre-commit run --all-files":          "Run the project's checks: `uv run pre-commit run --all-files`",
		"uv run pytest -m integration":               "Run the integration tests: `uv run pytest -m integration`",
		"uv run pytest -m 'not integration'":         "Run the tests: `uv run pytest -m 'not integration'`",
		"uv run pytest tests/test_%.py::test_fee":    "Run only some tests: `uv run pytest <test-file>::<test-name>`",
		".venv/bin/python -m pytest tests/%.py -q":   "Run one test file: `.venv/bin/python -m pytest <test-file>`",
		"npx vitest run src/%.test.ts src/a.test.ts": "Run one test file: `npx vitest run <test-file>`",
		"pnpm exec vitest run %":                     "Run only some tests: `pnpm exec vitest run <test-name>`",
		"npx playwright test":                        "Run the e2e tests: `npx playwright test`",
		"cd ios && swift test --filter %":            "Run only some tests: `cd ios && swift test --filter <test-name>`",
		"bunx turbo run typecheck --filter=@h/core":  "Check types in `core`: `bunx turbo run typecheck --filter=@h/core`",
		"mise x shellcheck -- shellcheck %.sh":       "Lint what you changed: `mise x shellcheck -- shellcheck <file>`",
		"cd ios && xcodegen generate":                "Update the generated files: `cd ios && xcodegen generate`",
		"make setup":                                 "Set up: `make setup`",

		// Any agent would guess these.
		"npm test": "", "pnpm lint": "", "make build": "", "pytest tests/%.py": "", "go test ./...": "", "swift build": "", "pnpm install": "",
		// A word of these looks like a task, and is none.
		"bun src/cli.ts skills get bench": "", "make release-notes": "", "make install": "", "make check-generated-docs %": "", "bash -n tools/test.sh": "",
		"uv run pytest --collect-only": "", "make test --dry-run": "", "gh run rerun % --failed": "", "./scripts/deploy-test.sh": "", "npm publish": "",
	} {
		var got []string
		for _, l := range mine(eachDay(3, command)).lessons {
			got = append(got, l.Text)
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestLatestSessionsChangeAValue(t *testing.T) {
	const before = 5
	for later, want := range map[int]string{2: "old", 3: "new"} {
		for _, spelling := range []string{"make test DEVICE=%s", "make test --device=%s"} {
			runs := slices.Concat(eachDay(before, fmt.Sprintf(spelling, "old")), eachDay(before+later, fmt.Sprintf(spelling, "new"))[before:])
			if got := mine(runs).lessons; len(got) != 1 || !slices.Equal(got[0].Commands, []string{fmt.Sprintf(spelling, want)}) {
				t.Errorf("after %d later sessions: got %+v, want the value %s", later, got, want)
			}
		}
	}
}

func TestCommandThatMostlyFails(t *testing.T) {
	failure := ran("make test", adapter.Failed, "1 failed")
	for want, runs := range map[domain.Guard][]domain.Run{
		guard.SeldomPasses:  slices.Concat(daily("failed", 10, failure), eachDay(12, "make test")[10:]),
		guard.NoLongerWorks: slices.Concat(eachDay(3, "make test"), daily("failed", 7, failure)[3:]),
		"":                  slices.Concat(eachDay(3, "make test"), daily("failed", 5, failure)[3:]),
	} {
		findings := distill.Observe("harbour", runs, time.Now()).Findings("")
		if !slices.ContainsFunc(findings, func(f domain.Finding) bool { return f.Kind == domain.Recipe && f.Guard == want }) {
			t.Errorf("got %+v, want a recipe with the guard %q", findings, want)
		}
	}
}

func TestRecipesHoldNothingOfOneSession(t *testing.T) {
	heads := []string{"make test", "uv run pytest", "pnpm lint", "just gen", "cargo test", "xcodebuild test", "./scripts/release.sh"}
	extras := []string{"%", "src/%.py", "-k %", "--%", "--filter %", "--config=%.toml", "-x", "--strict", "-- %"}
	random, lines := rand.New(rand.NewPCG(3, 4)), 0
	for range 200 {
		commands := make([]string, 3)
		for i := range commands {
			commands[i] = fmt.Sprint([]string{"", "MODE=% ", "cd % && "}[random.IntN(3)], heads[random.IntN(len(heads))])
			for range random.IntN(3) {
				commands[i] += " " + extras[random.IntN(len(extras))]
			}
		}
		for _, l := range mine(eachDay(3, commands...)).lessons {
			if lines++; strings.Contains(strings.ReplaceAll(l.Text, "only some", ""), "only") {
				t.Errorf("%q: got %q", commands, l.Text)
			}
		}
	}
	if lines == 0 {
		t.Error("no command gave a line")
	}
}
