package core_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

const ratesFix = `> Run the tests, please.
	! grep -rn nothing src
	! ./scripts/test.sh
	FileNotFoundError: [Errno 2] No such file or directory: '/var/lib/rates.json'
	$ cat README.md
	$ RATES_FILE=tests/rates.json ./scripts/test.sh
	OK
`

// learnSessions writes sessions of one project, and has the hub learn all that there is.
func learnSessions(t *testing.T, hub *core.Hub, home string, sessions ...logtest.Session) {
	t.Helper()
	for _, s := range sessions {
		s.Cwd = filepath.Join(home, "shop")
		must(t, logtest.Checkout(s.Cwd, "https://git.example.com/acme/shop"))
		must(t, s.WriteClaudeCode(filepath.Join(home, ".claude")))
	}
	_, err := hub.Learn(t.Context(), client.LearnRequest{NoInstall: true}, nil)
	must(t, err)
}

func TestOverviewFollowsWhatIsLearntAndForgotten(t *testing.T) {
	home := tempDir(t)
	hub := openHub(t, home)
	overview := func() client.Overview {
		o, err := hub.Queries().Overview(t.Context())
		must(t, err)
		return o
	}
	if o := overview(); o.Learnt == nil || o.Recurring == nil || o.Activity == nil {
		t.Errorf("an empty hub gives null: %#v", o)
	}
	learnSessions(t, hub, home,
		logtest.Session{ID: "old", Day: -365, Script: "> Say hello to me.\n< Hello."},
		logtest.Session{ID: "a", Day: -1, Script: ratesFix}, logtest.Session{ID: "b", Script: ratesFix},
		logtest.Session{ID: "helper", SubagentOf: "b", Hour: 1, Script: "> Look at the docs.\n< Done."})
	o := overview()
	if len(o.Learnt) != 1 || o.Learnt[0].Time.IsZero() || !strings.Contains(strings.Join(o.Learnt[0].Lessons, ""), "RATES_FILE") {
		t.Fatalf("learnt %+v", o.Learnt)
	}
	// Steps are ten seconds apart, and each cure came two after its failure.
	if r := o.Recurring; len(r) != 1 || !strings.Contains(r[0].Cause, "rates.json") || r[0].Sessions != 2 || r[0].Seconds != 40 ||
		r[0].Skill != o.Learnt[0].Skill || r[0].Latest.Trajectory != "b" || r[0].Project != "git.example.com/acme/shop" {
		t.Errorf("the recurring failures are %+v", r)
	}
	day := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	want := []client.Activity{{Day: day.AddDate(0, 0, -1), Agent: "claude-code", Trajectories: 1}, {Day: day, Agent: "claude-code", Trajectories: 1}}
	if !slices.Equal(o.Activity, want) {
		t.Errorf("the activity is %+v, want %+v", o.Activity, want)
	}

	const ordinary = "> Add the tax, please.\n! go build ./...\nerror: cannot find the symbol total\n@edit tax.go\n+var total int\n$ go build ./...\n"
	const chatter = "no cache is configured\n"
	const obstacle = "! make deploy\n" + chatter + "error: the vault is sealed\n$ make lint\n" + chatter + "! make docs\n" + chatter
	learnSessions(t, hub, home, logtest.Session{ID: "c", Script: ordinary + obstacle}, logtest.Session{ID: "d", Hour: 2, Script: ordinary + obstacle})
	if r := overview().Recurring; len(r) != 2 || !strings.Contains(r[1].Cause, "vault is sealed") || r[1].Skill != "" || r[1].Seconds != 20 {
		t.Errorf("want the obstacle too, and no compiler's complaint or chatter: %+v", r)
	}

	_, err := hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Trajectory: "claude-code/b"})
	if must(t, err); len(overview().Recurring) != 1 {
		t.Errorf("what was forgotten still shows: %+v", overview())
	}
}

func TestTrajectoryPageIsNewestFirstAsLogsArrive(t *testing.T) {
	home := tempDir(t)
	hub := openHub(t, home)
	expect := func(filter client.TrajectoryFilter, total int, want ...string) {
		t.Helper()
		page, err := hub.Queries().TrajectoryPage(t.Context(), filter)
		must(t, err)
		var got []string
		for _, item := range page.Items {
			if got = append(got, item.ID); item.Intent != "Run the tests, please." {
				t.Errorf("the intent of %s is %q", item.ID, item.Intent)
			}
		}
		if page.Total != total || !slices.Equal(got, want) || !slices.Equal(page.Agents, []string{"claude-code"}) || len(page.Projects) != 1 {
			t.Errorf("%+v gives %+v; want %v of %d", filter, page, want, total)
		}
	}
	learnSessions(t, hub, home, logtest.Session{ID: "a", Script: ratesFix}, logtest.Session{ID: "c", Day: 2, Script: ratesFix})
	expect(client.TrajectoryFilter{}, 2, "c", "a")
	learnSessions(t, hub, home, logtest.Session{ID: "b", Day: 1, Script: ratesFix})
	expect(client.TrajectoryFilter{Project: "git.example.com/acme/shop"}, 3, "c", "b", "a")
	expect(client.TrajectoryFilter{Page: client.Page{Offset: 1, Limit: 1}}, 3, "b")
	expect(client.TrajectoryFilter{Agent: "codex"}, 0)
	expect(client.TrajectoryFilter{Project: "other"}, 0)
}

func TestTimelineOutlinesAllAndFollowsAGrowingLog(t *testing.T) {
	home := tempDir(t)
	hub := openHub(t, home)
	timeline := func(req client.TimelineRequest) client.Timeline {
		t.Helper()
		got, err := hub.Queries().Timeline(t.Context(), req)
		must(t, err)
		return got
	}
	learnSessions(t, hub, home, logtest.Session{ID: "a", Script: ratesFix})
	short := timeline(client.TimelineRequest{ID: "claude-code/a"})
	learnSessions(t, hub, home, logtest.Session{ID: "a", Script: ratesFix + "@skill notes\n$ go test ./... | tail\nFAIL shop 0.1s\n"})
	whole := timeline(client.TimelineRequest{ID: "a"})
	var failed []string
	for _, i := range whole.Failures {
		failed = append(failed, whole.Events[i].Command.String())
	}
	if !slices.Equal(failed, []string{"./scripts/test.sh", "go test ./... | tail"}) || whole.Total <= short.Total || whole.Found != -1 {
		t.Fatalf("%d events grew to %d, of which these failed: %q", short.Total, whole.Total, failed)
	}
	listed, err := hub.Queries().Trajectories(t.Context())
	must(t, err)
	content, err := hub.Queries().Trajectory(t.Context(), "a")
	if must(t, err); listed[0].Failed != len(failed) || !slices.Equal(content.Failures, whole.Failures) {
		t.Errorf("the list counts %d failures, and the content has %v", listed[0].Failed, content.Failures)
	}
	if len(whole.Loads) != 1 || whole.Events[whole.Loads[0].Index].Name != "notes" || len(whole.Atoms) != 1 {
		t.Errorf("the loads are %+v, and the atoms %+v", whole.Loads, whole.Atoms)
	}
	last := whole.Failures[1]
	page := timeline(client.TimelineRequest{ID: "a", Event: whole.Events[last].ID, Page: client.Page{Limit: 2}})
	if page.Found != last || page.Offset != last/2*2 || page.Events[last%2].ID != whole.Events[last].ID || !slices.Equal(page.Failures, whole.Failures) {
		t.Errorf("the page of event %d is %+v", last, page)
	}
	_, err = hub.Queries().Timeline(t.Context(), client.TimelineRequest{ID: "a", Event: "none"})
	if !errors.Is(err, core.ErrNotFound) || !strings.Contains(err.Error(), "no longer stored") {
		t.Errorf("an unknown event gives %v", err)
	}
}

func TestEvidenceOpensInForksAndSubagents(t *testing.T) {
	home := tempDir(t)
	hub := openHub(t, home)
	origin := logtest.Session{ID: "origin", Script: ratesFix}
	learnSessions(t, hub, home,
		logtest.Session{ID: "fork", ForkOf: &origin, Day: 1, Script: "> Thank you for that.\n< Welcome."},
		logtest.Session{ID: "lead", Day: 2, Script: "> Have the tests run.\n< They pass."},
		logtest.Session{ID: "helper", SubagentOf: "lead", Day: 2, Hour: 1, Script: ratesFix})
	skills, err := hub.Skills(t.Context())
	must(t, err)
	skill, err := hub.Queries().Skill(t.Context(), skills[0].Name, "")
	must(t, err)
	learnSessions(t, hub, home, origin) // only now is the fork's history known to be a copy

	opened := map[string]bool{}
	lesson := skill.Lessons[0]
	for _, e := range lesson.Evidence {
		got, err := hub.Queries().Timeline(t.Context(), client.TimelineRequest{ID: e.Agent + "/" + e.Trajectory, Event: e.Event})
		must(t, err)
		fed := client.FedLesson{Index: got.Found, Role: e.Role, Skill: skill.Name, Lesson: lesson.ID, Text: lesson.Text}
		if opened[got.ID] = true; got.Events[got.Found].Command.String() != e.Text || !slices.Contains(got.Fed, fed) {
			t.Errorf("%+v opens %+v", e, got)
		}
		if got.ID == "origin" && (len(got.Children) != 1 || got.Children[0].ID != "fork") {
			t.Errorf("the origin's children are %+v", got.Children)
		}
	}
	if len(opened) != 2 || !opened["origin"] {
		t.Errorf("the evidence opened %v", opened)
	}
}

func TestSkippedSourcesLastUntilMendedOrGone(t *testing.T) {
	home := tempDir(t)
	var log, stray string
	var sound []byte
	expect := func(hub *core.Hub, want ...string) {
		t.Helper()
		_, err := hub.Learn(t.Context(), client.LearnRequest{NoInstall: true}, nil)
		must(t, err)
		skipped, err := hub.Sessions().SkippedSources(t.Context())
		must(t, err)
		if !slices.EqualFunc(skipped, want, func(p client.Problem, path string) bool { return p.Path == path && p.Reason != "" }) {
			t.Fatalf("skipped %+v, want %q", skipped, want)
		}
	}
	t.Run("before a restart", func(t *testing.T) {
		must(t, logtest.Session{ID: "a", Cwd: "/shop", Script: ratesFix}.WriteClaudeCode(filepath.Join(home, ".claude")))
		logs, err := filepath.Glob(filepath.Join(home, ".claude", "projects", "*", "a.jsonl"))
		must(t, err)
		log, stray = logs[0], filepath.Join(home, "stray.jsonl")
		sound, err = os.ReadFile(log)
		must(t, errors.Join(err, os.WriteFile(log, slices.Concat(sound, []byte("{broken\n")), 0o600), os.WriteFile(stray, []byte("{}\n"), 0o600)))
		_, err = openHub(t, home).Learn(t.Context(), client.LearnRequest{Paths: []string{log, stray}, NoInstall: true}, nil)
		must(t, err)
	})
	hub := openHub(t, home)
	expect(hub, log, stray)
	must(t, errors.Join(os.Remove(stray), os.WriteFile(log, slices.Concat(sound, []byte("{broken\n"), sound), 0o600)))
	expect(hub, log) // it grew, and its broken line is still unread
	must(t, os.WriteFile(log, sound, 0o600))
	expect(hub)
}
