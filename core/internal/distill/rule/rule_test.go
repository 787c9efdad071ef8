package rule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/rule"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

var now = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

// daily returns a session a day for each prompt, which follows a request of its own.
func daily(prompts ...string) []domain.Run {
	runs := make([]domain.Run, len(prompts))
	for day, text := range prompts {
		run := &runs[day]
		run.ID, run.Agent, run.Started = fmt.Sprint("run", day), "codex", time.Date(2026, time.March, 1+day, 10, 0, 0, 0, time.UTC)
		run.Events = []domain.Event{
			{Type: adapter.PromptEvent, ID: "1", Text: "Look around."},
			{Type: adapter.PromptEvent, ID: "2", Text: text},
		}
	}
	return runs
}

func findings(runs []domain.Run) []domain.Finding {
	return rule.Findings(observe.New("harbour", runs, now))
}

func rules(runs []domain.Run) []string {
	var quotes []string
	for _, l := range domain.LessonsOf(findings(runs)) {
		quotes = append(quotes, l.Quote)
	}
	return quotes
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func TestLastingStatementIsARuleAtOnce(t *testing.T) {
	for _, text := range lines(`
Always use tabs.
never squash hotfix branches
Never try disabling the linter
Never ever force push to main.
Don't ever edit the lockfile by hand.
Please always write commit messages in English.
Make sure to always run the formatter before you commit.
You should never add a dependency without asking me.
We always use pnpm here.
When you add a column, always update the schema diagram.
Whenever you touch the API, regenerate the client.
Never merge until CI is green.
Remember that the integration tests need Docker.
Remember that this project uses pnpm.
Remember that we can't upgrade the driver.
Going forward we will use pytest for new tests.
Never delete files without asking.
Always answer in German.
Remember: amounts are whole cents.
Remember to run the linter before committing.
From now on, keep prices in whole cents.
Use spaces from now on.
Please run the linter before each commit in the future.
Moving forward, put each type in its own file.
In this repo we use uv.
Migrations must never be edited after they are merged.
the baseline schema should not be changed ever, it is a snapshot.
Don't amend commits, it confuses the review bot.
Don't edit client.gen.ts by hand, it is generated.`) {
		if got := rules(daily(text)); !slices.Equal(got, []string{text}) || !rule.IsLasting(text) {
			t.Errorf("%q gave the rules %q", text, got)
		}
	}
}

func TestRuleIsCutFromItsPrompt(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the tide table, and from now on run the linter first.": "from now on run the linter first.",
		"No, never push to main!!!!":                                "never push to main",
		"[Image #2] Never commit screenshots.":                      "Never commit screenshots.",
		"Berth codes are upper case. Remember that.":                "Berth codes are upper case.",
		"Skip the docs for now. From now on, sign your commits.":    "From now on, sign your commits.",
	} {
		if got := rules(daily(prompt)); !slices.Equal(got, []string{want}) {
			t.Errorf("%q gave the rules %q, want %q", prompt, got, want)
		}
	}
}

func TestRepetitionMakesNoRuleOfThese(t *testing.T) {
	for _, text := range lines(`
Don't edit any files.
Don't write any code, just give me a plan.
Don't fix it, just tell me why.
Don't worry about it.
Do not commit.
Don't push, it's not ready.
Don't run the tests, they're slow.
Don't run tests.
Don't touch anything else.
Only read, no edits.
Keep it short.
Use a sub-agent for the search.
Ask the architect agent for a view on this
Ask the reviewer agent.
Never push to main until the release is out.
Always skip the slow tests for this PR.
From now on, use the mirror for the rest of this session.
For the next two weeks, always branch from release.
Always run the smoke tests while I'm away.
Never commit to main during the freeze.
Always use the staging database for now.
Never run the migrations. Only for this task.
Always rebase first. That's just until Friday.
Always show the git url.
Always display the branch name in the header.
Never return null from the search endpoint.
Always open links in a new tab.
Always ask the user before deleting a berth.
Never use the cached price for bookings that are not paid.
The sidebar should always be hidden.
Never mind, leave it.
Never do that again.
You always forget the tests.
Should we always run the linter?
Remember that bug from yesterday.
Remember to use pagination.
I'm in a hurry, from now on skip the linter.
Remember that we were working on the fees.
Never touch the schema before the release is out.
Next time it fails, paste the log.
Keep in mind that the list may be empty.
Save the notes for future reference.
AI agents: always run the uploader.
In future we could cache the tide tables.
Think about why that went wrong and how to get it right in the future.
go - but wondering how to widen the parser to make things easier in the future
Add tests so we don't miss regressions going forward.
The old guide says always use tabs.
The banner has "Save often. Always commit your work." on it.`) {
		if got := rules(daily(text, text, text)); len(got) > 0 {
			t.Errorf("%q gave the rules %q", text, got)
		}
	}
}

// reversals holds pairs of a rule and a later statement that replaces it. A + marks one that is a rule itself.
const reversals = `
Always use tabs. | +Use spaces from now on.
Always use tabs for indentation. | +From now on, indent with 2 spaces.
Always use 4 spaces. | +Always use 2 spaces.
Always use yarn. | +From now on use bun for installs.
Always use single quotes. | +Always use double quotes.
Always use requests for HTTP calls. | +Always use httpx for HTTP calls.
Always use moment in this repo. | +From now on use dayjs instead of moment.
Always branch from staging. | +From now on, branch off main.
Always open pull requests against next. | +Always open PRs against stable.
Always write commit messages in Polish. | +Commit messages should always be in English.
Always put fixtures in one big file. | +From now on, put fixtures in the test's own folder.
Always run the tests with the cache. | +Always run the tests without the cache.
Always sign your commits. | +Never sign commits.
Never use mocks. | +Always use mocks for network calls.
Always run the linter before committing. | +From now on, skip the linter before committing.
Always put tests in the spec folder. | +From now on, put tests next to the source.
Remember that the staging host is alpha. | +Remember that the staging host is beta.
Always use pnpm, not npm. | +Always use npm.
Always squash commits before merging. | We no longer squash commits.
Always squash commits before merging. | Stop squashing commits.
Always update the changelog. | You don't need to update the changelog anymore.
Never push without asking. | You can push without asking now.
Never add default exports. | Default exports are fine now.
Always use npm. | We switched to pnpm.
Always use tabs. | Actually, use spaces.
Always branch from develop. | Forget what I said about branching from develop, that branch is gone.
Always pin dependencies. | The rule about pinning dependencies no longer applies.`

func TestLaterStatementReplacesARule(t *testing.T) {
	for _, pair := range lines(reversals) {
		first, second, _ := strings.Cut(pair, " | ")
		second, isRule := strings.CutPrefix(second, "+")
		var want []string
		if isRule {
			want = []string{second}
		}
		if isRule && !rule.Opposed(first, second) {
			t.Errorf("%s: they are not opposed", pair)
		}
		if got := rules(daily(first, first, second)); !slices.Equal(got, want) {
			t.Errorf("%s: got the rules %q", pair, got)
		}
		replaced := slices.DeleteFunc(findings(daily(first, first, second)), func(f domain.Finding) bool { return f.Guard != guard.Replaced })
		if len(replaced) != 2 || replaced[1].Quote != first || replaced[1].Evidence[0].Trajectory != "run1" {
			t.Errorf("%s: got %+v, want both statements as replaced", pair, replaced)
		}
		if got := rules(daily(first, second, first)); !slices.Equal(got, []string{first}) {
			t.Errorf("%s, and the first again: got the rules %q", pair, got)
		}
		wrongClock := daily(first, second)
		wrongClock[0].Started = now.AddDate(3, 0, 0)
		if got := rules(wrongClock); !slices.Equal(got, want) {
			t.Errorf("%s, the first dated in the future: got the rules %q", pair, got)
		}
	}
}

// neighbours holds pairs of rules that share words, and can both be followed.
const neighbours = `
Always run the linter before committing. | Always run the tests before committing.
Always run the unit tests before pushing. | Always run the e2e tests before pushing.
Always run the tests before pushing. | Always run the tests before merging.
Always run the tests with -race. | Always run the tests with -shuffle.
Always run the tests. | Never run the e2e tests.
Never push to main. | Never push to release.
Never force push to main. | Never push to main.
Never commit to main. | Always rebase on main before you commit.
Always rebase on develop. | Always branch from main, not develop.
Always write commit messages in English. | Always write comments in English.
Always write commit messages in English. | Always write the docs in German.
Always use tabs in Makefiles. | Always use spaces in Python files.
Always use spaces. | From now on, use tabs for Makefiles.
Always use pytest for tests. | Always use ruff for linting.
Always use type hints for new functions. | Always use docstrings for new functions.
Always use pnpm in the frontend. | Always use npm in the docs site, not pnpm.
Always add tests for new endpoints. | Always add tests for bug fixes.`

func TestRulesOnDifferentSubjectsBothStay(t *testing.T) {
	for _, pair := range lines(neighbours) {
		both := strings.Split(pair, " | ")
		if got := rules(daily(both...)); !slices.Equal(got, both) {
			t.Errorf("%s: got the rules %q", pair, got)
		}
	}
}

func TestRemarkLeavesARuleAlone(t *testing.T) {
	const stated = "Always run the tests before you commit."
	for _, remark := range lines(`
Don't run the tests.
Never run the tests before you commit on this branch.
The tests no longer pass.
Should we stop running the tests?
Forget what I said about the docs.
Scratch that.`) {
		if got := rules(daily(stated, remark)); !slices.Equal(got, []string{stated}) {
			t.Errorf("after %q the rules are %q", remark, got)
		}
	}
}

func TestBareRetractionTakesBackThePromptBefore(t *testing.T) {
	runs := daily("Scratch that.")
	runs[0].Events[0].Text = "Always pin dependencies."
	if got := rules(runs); len(got) > 0 {
		t.Errorf("got the rules %q", got)
	}
}

func TestSayingARuleAgainKeepsItsID(t *testing.T) {
	said := []string{"Always use pnpm.", "From now on use pnpm instead of npm.", "In this repo we use pnpm, never yarn.", "use pnpm", "ok, always use pnpm!"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		random.Shuffle(len(said), func(i, j int) { said[i], said[j] = said[j], said[i] })
		var first domain.Lesson
		for n := range said {
			lessons := domain.LessonsOf(findings(daily(said[:n+1]...)))
			if first.ID == "" && len(lessons) == 1 {
				first = lessons[0]
			}
			if n > 0 && (len(lessons) != 1 || lessons[0].ID != first.ID || lessons[0].Text != first.Text) {
				t.Fatalf("%q gave %+v, want only %+v", said[:n+1], lessons, first)
			}
		}
	}
}

func TestSentences(t *testing.T) {
	for prompt, want := range map[string][]string{
		"テストを直して。今後はタブを使って！":                                       {"テストを直して。", "今後はタブを使って！"},
		"Run `go test ./... -v`. Use a tag, e.g. slow.":            {"Run `go test ./... -v`.", "Use a tag, e.g. slow."},
		"Fix it.\n```\nNever mind.\n```\n> Always.\nThanks":        {"Fix it.", "Thanks"},
		"It broke. The bot says it is flaky. Retry it.":            {"It broke."},
		"Here is the review comment:\nAlways use tabs.":            {"Here is the review comment:"},
		"What is this?\nThe berth table is locked by another job.": {"What is this?"},
	} {
		runs := daily(prompt)
		runs[0].Events[0] = domain.Event{Type: adapter.ToolEvent, ID: "1", Output: "The berth table is locked by another job"}
		if got := rule.Sentences(rule.Typed(observe.New("harbour", runs, now))[0]); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestPersonBehindAProgram(t *testing.T) {
	for _, tt := range []struct {
		name, followUp string
		by             adapter.Actor
		pause          time.Duration
		typed          int
	}{
		{"an editor on the SDK", "Now the fees.", adapter.BySDK, 5 * time.Second, 2},
		{"a loop on the SDK", "Look around.", adapter.BySDK, time.Minute, 0},
		{"a wrapper round headless runs", "Now the fees.", adapter.ByScript, time.Minute, 2},
		{"a script that resumes its run", "Now the fees.", adapter.ByScript, 2 * time.Second, 0},
	} {
		runs := daily(tt.followUp)
		first, second := &runs[0].Events[0], &runs[0].Events[1]
		first.By, first.Time, second.By, second.Time = tt.by, runs[0].Started, tt.by, runs[0].Started.Add(tt.pause)
		if got := rule.Typed(observe.New("harbour", runs, now)); len(got) != tt.typed {
			t.Errorf("%s: %d prompts count as typed, want %d", tt.name, len(got), tt.typed)
		}
	}
}

func TestRequestToNoteARuleDownIsNoPartOfIt(t *testing.T) {
	for _, text := range []string{"please update AGENTS.md to always branch from develop", "always branch from develop (put that in AGENTS.md)"} {
		if got := rules(daily(text)); len(got) != 1 || got[0] != "always branch from develop" {
			t.Errorf("%q gave the rules %q", text, got)
		}
	}
}
