package propose

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/adapter"
)

const load = "@load"

// run returns a session on a day. A line is a load or a command, which fails if it starts with "!".
func run(day int, lines ...string) domain.Run {
	var r domain.Run
	r.ID, r.Agent, r.Cwd, r.Started = fmt.Sprint("run-", day), "codex", "/srv/shop", time.Date(2026, time.March, 1+day, 9, 0, 0, 0, time.UTC)
	for i, line := range lines {
		e := domain.Event{Type: adapter.CommandEvent, Command: line, Status: adapter.OK}
		if line == load {
			e = domain.Event{Type: adapter.SkillEvent, Name: "skill", SHA: "5e"}
		} else if command, failed := strings.CutPrefix(line, "!"); failed {
			e.Command, e.Status, e.Output = command, adapter.Failed, "error: it broke"
		}
		if strings.HasPrefix(line, "gh api") {
			e.Description = "Reply to a comment"
		}
		e.ID, e.Time = fmt.Sprint(i), r.Started.Add(time.Duration(i)*time.Second)
		r.Events = append(r.Events, e)
	}
	return r
}

func verdicts(skill Skill, runs ...domain.Run) []Verdict {
	var all []Verdict
	for _, a := range Activations(observe.New("shop", runs, observe.EndOfTime), func(domain.Event) Skill { return skill }) {
		all = append(all, a.Verdict)
	}
	return all
}

func TestVerdicts(t *testing.T) {
	for _, tt := range []struct {
		command, ran string
		want         Verdict
	}{
		{"mise run test", "cd app && mise run test 2>&1 | tail", Followed},
		{"npm run test", "npm test", Followed},
		{"./scripts/test.sh", "bash scripts/test.sh", Followed},
		{"go test -run <test-name> <path>", "go test -run TestCart ./cart", Followed},
		{"make <target>", "make docs", Followed},
		{"RATES=x make check", "make check", Followed},
		{"RATES=x make check", "!RATES=y make check", Followed},
		{"RATES=x make check", "!make check", Strayed},
		{"mise run test", "go test ./...", Strayed},
		{"uv run pytest", "pytest", Strayed},
		{"mise run test", "mise run lint", None},
		{"make docs", "make site", None},
		{"uv run python tools/docs.py", "uv run python tools/site.py", None},
		{"gh api repos/acme/shop/pulls/<pull-id>/comments -f body=<body>", "gh api repos/acme/shop/pulls/7/comments -f body=x", Followed},
		{"gh pr create --draft", "git commit -m x", None},
		{"./scripts/test.sh", "cat scripts/test.sh", None},
		{"mise run test", "mise run test --help", None},
	} {
		skill := Skill{Lessons: []domain.Lesson{{Commands: []string{tt.command}}}}
		if got := verdicts(skill, run(0, load, tt.ran)); !slices.Equal(got, []Verdict{tt.want}) {
			t.Errorf("%q after a skill with %q: got %v, want %v", tt.ran, tt.command, got, tt.want)
		}
	}
}

func TestOnlyWhatFollowsTheLoadCounts(t *testing.T) {
	skill := Skill{Text: "Run `make test`."}
	helper := run(1, "make test")
	helper.Root = "run-0"
	for name, tt := range map[string]struct {
		runs []domain.Run
		want Verdict
	}{
		"before the load":  {[]domain.Run{run(0, "make test", load)}, None},
		"in the end":       {[]domain.Run{run(0, load, "go test", "make test", "go test")}, Followed},
		"loaded twice":     {[]domain.Run{run(0, load, "make test", load)}, Followed},
		"by a sub-agent":   {[]domain.Run{run(0, load), helper}, Followed},
		"in another's run": {[]domain.Run{run(0, load), run(1, "make test")}, None},
	} {
		if got := verdicts(skill, tt.runs...); !slices.Equal(got, []Verdict{tt.want}) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestASkillWithNoCommandsIsExempt(t *testing.T) {
	rule := domain.Lesson{Kind: domain.Rule, Text: "Never run `make deploy`."}
	for text, exempt := range map[string]bool{
		"Keep prices in `cents`, and do not trip `wrapcheck`.": true,
		"Look with `git log` and `rg`.":                        true,
		"```go\nreturn total\n```":                             true,
		"```console\nready\n```":                               true,
		"- " + rule.Text + " (2 sessions)":                     true,
		"Use `make test`.":                                     false,
		"Use `./bin/seed`.":                                    false,
		"```sh\r\nseed \\\r\n --all\r\n```\r\n":                false,
		"```console\n$ seed\n```":                              false,
	} {
		if got := verdicts(Skill{text, []domain.Lesson{rule}}, run(0, load, "make build")); (len(got) == 0) != exempt {
			t.Errorf("%q: got %v; exempt should be %v", text, got, exempt)
		}
	}
}

func TestThresholds(t *testing.T) {
	for counts, want := range map[[3]int]Signal{ // by verdict
		{0, 9, 0}:  "",
		{0, 5, 5}:  "",
		{0, 6, 4}:  AdherenceLow,
		{19, 0, 0}: "",
		{16, 0, 4}: "",
		{17, 0, 3}: NeverFollowed,
		{90, 9, 1}: AdherenceLow,
	} {
		var activations []Activation
		for verdict, n := range counts {
			activations = append(activations, slices.Repeat([]Activation{{Skill: "skill", Verdict: Verdict(verdict)}}, n)...)
		}
		var got Signal
		for _, p := range Retirements(activations) {
			if got += p.Signal; p.Confidence <= 0.5 || p.Confidence >= 1 || len(p.Evidence) != maxEvidence {
				t.Errorf("%v: %+v", counts, p)
			}
		}
		if got != want {
			t.Errorf("%v: got %q, want %q", counts, got, want)
		}
	}
}

// gaps returns the proposals for five sessions that each run a command five times.
func gaps(project, command string, skills ...Skill) []Proposal {
	var runs []domain.Run
	for day := range 5 {
		runs = append(runs, run(day, slices.Repeat([]string{command}, 5)...))
	}
	p := observe.New(project, runs, observe.EndOfTime)
	return Gaps(p, domain.LessonsOf(recipe.Findings(p, objection.List{}, func(string) bool { return false })), skills)
}

func TestGaps(t *testing.T) {
	for _, tt := range []struct{ command, skill, want string }{
		{"mise run lint", "", "shop-mise-lint"},
		{"mise run lint", "Run `mise run test`.", "shop-mise-lint"},
		{"mise run lint", "Run `mise run lint` first.", ""},
		{"./scripts/lint.sh", "Run `scripts/lint.sh` first.", ""},
		{"!mise run lint", "", ""},
		{"go test ./...", "", ""},
		{"git push", "", ""},
		{"rg total", "", ""},
		{"git commit -m 'SHOP-12: round'", "", "shop-commit-messages"},
		{"git commit -m 'fix: round'", "", "shop-commit-messages"},
		{"git commit -m 'fix: round'", "We use Conventional Commits.", ""},
		{"git commit -m 'Round'", "", ""},
	} {
		var skills []string
		for _, p := range gaps("shop", tt.command, Skill{Text: tt.skill}) {
			if skills = append(skills, p.Skill); p.Signal == CommitConvention && p.Metric != 1 {
				t.Errorf("%q: a share of %v kept to the convention", tt.command, p.Metric)
			}
		}
		if got := strings.Join(skills, " "); got != tt.want {
			t.Errorf("%q beside %q: got %q, want %q", tt.command, tt.skill, got, tt.want)
		}
	}
}

func TestScaffoldsPassVerify(t *testing.T) {
	for _, command := range []string{"mise run lint", "gh api repos/acme/shop/pulls/7/comments -f body=done", "git commit -m 'SHOP-12: round'"} {
		found := gaps("shop", command)
		if len(found) != 1 {
			t.Fatalf("%q: got %+v", command, found)
		}
		found[0].Scaffold.Name = found[0].Skill
		file, err := skillmd.Render(found[0].Scaffold)
		if findings := verify.Skill(found[0].Skill, domain.Revision{Files: map[string][]byte{domain.SkillFile: file}}); err != nil || len(findings) > 0 {
			t.Errorf("%v, %v:\n%s", err, findings, file)
		}
	}
}

func TestLongNamesFit(t *testing.T) {
	found := gaps(strings.Repeat("Café ", 30), "mise run lint"+strings.Repeat("-everything", 20))
	if len(found) != 1 || len(found[0].Skill) > 60 || notInName.MatchString(strings.ReplaceAll(found[0].Skill, "-", "")) ||
		utf8.RuneCountInString(found[0].Reason) > 120 {
		t.Errorf("got %+v", found)
	}
}

func TestID(t *testing.T) {
	morning := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	p := Proposal{Signal: AdherenceLow, Skill: "a"}
	if later := (Proposal{Signal: AdherenceLow, Skill: "a", Metric: 0.1, SampleSize: 12}); later.ID(morning.Add(23*time.Hour)) != p.ID(morning) {
		t.Error("a rerun on the same day has another ID")
	}
	others := []string{p.ID(morning.AddDate(0, 0, 1)), Proposal{Signal: NeverFollowed, Skill: "a"}.ID(morning), Proposal{Signal: AdherenceLow, Skill: "b"}.ID(morning)}
	if slices.Contains(others, p.ID(morning)) {
		t.Errorf("another day, signal or skill has the same ID: %v", others)
	}
}
