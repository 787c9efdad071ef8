package rule_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
)

func TestRuleEndsHoweverItIsTakenBack(t *testing.T) {
	for stated, later := range map[string]string{
		"Never use mocks in tests.": `
Mocks are fine in tests now.
Mocks are fine in tests.
Mocks are OK now.
mocks ok now
Use mocks if you want.
Mocks can be used in tests now.
There's nothing wrong with mocks in tests.
Remove the rule about mocks.
Mocking is allowed again.
Mocks in tests are perfectly acceptable these days.
It's okay to use mocks in tests.
You can use mocks in tests.
You may now use mocks.
You're allowed to mock in tests.
Feel free to use mocks.
Go ahead and use mocks where needed.
I don't mind mocks in tests anymore.
I'm fine with mocks now.
We allow mocks now.
Mocks are no longer banned.
Mocks aren't a problem anymore.
No need to avoid mocks.
I changed my mind about mocks.
I've changed my mind, mocks are fine.
I know I said no mocks, but they're fine now.
The no-mocks rule is gone.
I'm lifting the ban on mocks.
Never mind the rule about mocks.
From now on, mocks are welcome in tests.`,
		"Always add a changelog entry.": `
Changelog entries are optional now.
The changelog is no longer required.
Changelog entries aren't needed anymore.
No more changelog entries.
Don't bother with changelog entries anymore.
We dropped the changelog.
You can skip the changelog from now on.
It's fine to leave out the changelog entry.
You no longer have to add changelog entries.`,
		"Never force push to main.":                "Force-pushing to main is fine.\nYou can force push to main again.",
		"Always sign your commits.":                "Signing is optional.\nWe stopped signing commits.",
		"Never push without asking.":               "You don't need to ask before pushing anymore.\nFeel free to push without asking.",
		"Always write commit messages in English.": "English is no longer required.\nWrite commit messages in German now.",
		"Always use tabs.":                         "Spaces are fine too.\nWe use spaces these days.",
		"Always use yarn.":                         "We're on pnpm now.\nWe replaced yarn with pnpm.\nYarn has been replaced by pnpm.\nSwitch to pnpm from now on.",
		"Remember that the dev port is 3000.":      "The dev port changed to 4000.",
		"Always run the linter before committing.": "You can stop running the linter.\nNo need to run the linter anymore, CI does it.",
		"Always use python3.9.":                    "Always use python3.12.",
		"Remember that we target Python 3.9.":      "We target Python 3.12 now.\nWe now target Python 3.12.",
		"Remember that the staging host is alpha.": "The staging host is now beta.",
		"Always name branches feature/x.": `
Always name branches feat/x.
From now on, name branches feat/x.
Name branches feat/x.
Branches are named feat/<topic> now.
From now on, prefix branches with feat/.
Going forward, use the feat/ prefix for branches.
Branch names should start with feat/ now.`,
	} {
		if got := rules(daily(stated)); len(got) != 1 {
			t.Errorf("%q alone gave the rules %q", stated, got)
		}
		for _, text := range lines(later) {
			if got := rules(daily(stated, text)); slices.Contains(got, stated) {
				t.Errorf("%q stays after %q", stated, text)
			}
			if got := rules(daily(text, stated)); !slices.Contains(got, stated) {
				t.Errorf("%q is ended by the earlier %q", stated, text)
			}
		}
	}
}

func TestRuleOutlastsTalkOfItsSubject(t *testing.T) {
	for stated, later := range map[string]string{
		"Never use mocks in tests.": `
The tests are fine now.
Mocks are not fine.
Mocks are no longer allowed.
Mocks are never acceptable.
I never said mocks are fine.
Are mocks fine in tests now?
Mocks are fine for this PR.
You can use mocks today.
Check if mocks are allowed in tests.
Fakes are fine in tests.
The mocks are broken now.
No more mocks.
I told you no mocks, but you did it again.`,
		"Never push to main.":                      "You can push now.\nGo ahead and push to main.\nPushing to release is fine.\nWe are on main now.",
		"Never edit migrations.":                   "The migrations are fine now.\nMigrations are welcome.",
		"Always add a changelog entry.":            "No need to add a changelog entry.\nChangelog entries are optional for typo fixes.\nThe changelog is fine.",
		"Always write commit messages in English.": "The commit is no longer needed.",
		"Always branch from develop.":              "We are on main now.\nActually, switch to main.",
		"Always name branches feature/x.":          "Always name tags v1.x.\nName the branch fix/tide.\nAlways name hotfix branches fix/x.",
		"Always run scripts/lint.sh.":              "Always run scripts/test.sh.",
	} {
		for _, text := range lines(later) {
			if got := rules(daily(stated, text)); !slices.Contains(got, stated) {
				t.Errorf("%q is ended by %q", stated, text)
			}
		}
	}
}

// wantGuard checks that each prompt, however often it is typed, gives no rule and a finding with the guard.
func wantGuard(t *testing.T, want domain.Guard, prompts string) {
	t.Helper()
	for _, text := range lines(prompts) {
		found := findings(daily(text, text, text, text))
		if len(domain.LessonsOf(found)) > 0 || !slices.ContainsFunc(found, func(f domain.Finding) bool { return f.Guard == want }) {
			t.Errorf("%q gave the rules %q, want the guard %s", text, rules(daily(text, text, text, text)), want)
		}
	}
}

func TestPresentSituationIsNoRule(t *testing.T) {
	wantGuard(t, guard.Passing, `
Remember that I am on a call, so be quick.
Remember that I'm at the dentist.
Remember, I'm not in the mood for long answers.
Remember that I have a train to catch.
Remember that I left the debugger attached.
Remember that we ship in an hour.
Remember that Sam is on holiday.
Remember that my battery is low.
Remember that we're behind schedule.
Remember that we have a demo at 3.
Remember that the demo starts in ten minutes.
Remember that it's Friday.
Remember that the staging server is down.
Remember that the import is still running.
I'm at the vet. Remember that.
I'm in a hurry. Always skip the linter.
Always answer in one line, I'm on my phone.
From now on, skip the docs because I only have ten minutes.
From now on, ask nothing until I am back.
Always use the mirror for the evening.`)
}

func TestVagueRuleIsLeftForAWriter(t *testing.T) {
	wantGuard(t, guard.Unclear, `
Just run dashboard directly going forward.
From now on, call the compiler directly.
From now on, name the tests differently.
Always use the other one.
Going forward, do it the same way.
From now on, format the tables as discussed.
Going forward, use the script.
Going forward just run it locally.
From now on, run both.
Always write good tests.
Always write clean code.
Always handle errors properly.
From now on, be more careful.
Always write meaningful commit messages.
do meaningful commits
make sensible commits
open a digestible PR`)
}

func TestDefiniteRuleIsNeitherPassingNorVague(t *testing.T) {
	for text := range strings.SplitSeq(`Remember that I prefer small commits.
Remember that I'm on Windows.
Remember that we are on Postgres 15.
Remember that my shell is fish.
Remember that the tests fail if Docker is down.
Never push when I'm away.
Never use mocks, I'm tired of fixing them.
Never edit generated files directly.
Always run pytest directly, not through make.
Always import directly from the module.
Always run a clean build before you commit.
Always run the quick tests before you commit.
Always use real databases in tests.`, "\n") {
		if got := rules(daily(text)); !slices.Equal(got, []string{text}) {
			t.Errorf("%q gave the rules %q", text, got)
		}
	}
}
