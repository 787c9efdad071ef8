package core_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/client"
)

func reportOf(t *testing.T, hub *core.Hub, since string) client.Report {
	t.Helper()
	r, err := hub.Reports().Report(t.Context(), client.ReportRequest{Since: since})
	must(t, err)
	return r
}

// meter gives each of the model's messages in a Claude Code log three tokens of output, and 120 more of context than the last, none of which is cached.
func meter(t *testing.T, log string) {
	t.Helper()
	data, err := os.ReadFile(log)
	must(t, err)
	lines := strings.Split(string(data), "\n")
	input := 100
	for i, line := range lines {
		if uuid := regexp.MustCompile(`"uuid":"([^"]+)"`).FindStringSubmatch(line); uuid != nil && strings.Contains(line, `"role":"assistant"`) {
			input += 120
			lines[i] = strings.Replace(line, `"role":"assistant"`, `"role":"assistant","id":"msg-`+uuid[1]+
				`","usage":{"input_tokens":`+fmt.Sprint(input)+`,"cache_creation_input_tokens":20,"cache_read_input_tokens":5000,"output_tokens":3}`, 1)
		}
	}
	must(t, os.WriteFile(log, []byte(strings.Join(lines, "\n")), 0o600))
}

// plantCosts returns a home that has learnt two failures with known costs, and its folder.
func plantCosts(t *testing.T) (*core.Hub, string) {
	t.Helper()
	const slow = "> Ship it.\n! make deploy ~3m\nerror: the vault is sealed\n< I cannot.\n"
	home := tempDir(t)
	first := logtest.Session{ID: "a", Cwd: filepath.Join(home, "shop"), Script: ratesFix}
	must(t, logtest.Checkout(first.Cwd, "https://git.example.com/acme/shop"))
	for _, s := range []logtest.Session{
		first, {ID: "fork", ForkOf: &first, Hour: 2, Script: "> Thank you for that.\n< Welcome."},
		{ID: "b", Day: 8, Script: ratesFix}, {ID: "c", Day: 9, Script: ratesFix},
		{ID: "d", Day: 1, Script: slow}, {ID: "e", Day: 22, Script: slow},
	} {
		s.Cwd = first.Cwd
		if must(t, s.WriteClaudeCode(filepath.Join(home, ".claude"))); s.Script != slow && s.ID != "c" {
			meter(t, filepath.Join(home, ".claude", "projects", "made-up", s.ID+".jsonl"))
		}
	}
	hub := openHub(t, home)
	learnSessions(t, hub, home)
	return hub, home
}

func TestReportFindsPlantedCosts(t *testing.T) {
	hub, _ := plantCosts(t)
	r := reportOf(t, hub, "2026-03-01")
	if r.Sessions != 5 || r.Failures != 5 || len(r.Repeated) != 2 || *r.Total.Seconds != 440 || r.Uncounted != 0 {
		t.Fatalf("got %+v", r)
	}
	if vault := r.Repeated[0]; !strings.Contains(vault.Cause, "vault") || *vault.Seconds != 380 || vault.Tokens != nil || vault.Lesson != "" || vault.Uncured != 2 {
		t.Errorf("the costliest is %+v", vault)
	}
	// Two steps of ten seconds and 123 tokens lead to each cure.
	if rates := r.Repeated[1]; rates.Sessions != 3 || rates.Failures != 3 || *rates.Seconds != 60 || *rates.Tokens != 4*123 || *rates.CachedTokens != 4*5000 ||
		rates.Unmetered != 1 || rates.Lesson != r.Lessons[0].ID || rates.LessonState != client.Live || rates.Latest.Trajectory != "c" {
		t.Errorf("the other is %+v", rates)
	}
	var weeks []string
	for _, w := range r.Weeks {
		weeks = append(weeks, fmt.Sprint(w.Start.Format("Mon 2 Jan "), w.Sessions, w.Failures))
	}
	if want := []string{"Mon 23 Feb 1 0", "Mon 2 Mar 1 0", "Mon 9 Mar 2 2", "Mon 16 Mar 0 0", "Mon 23 Mar 1 1"}; !slices.Equal(weeks, want) {
		t.Errorf("the weeks are %q", weeks)
	}
}

func TestReportKeepsToItsPeriodAndItsSessions(t *testing.T) {
	hub, home := plantCosts(t)
	if r := reportOf(t, hub, "2026-03-05"); r.Sessions != 3 || r.Failures != 3 || len(r.Repeated) != 1 || *r.Repeated[0].Seconds != 40 {
		t.Errorf("a shorter period gives %+v", r)
	}
	if r := reportOf(t, hub, ""); r.Sessions != 0 || r.Repeated == nil || r.Latest.Day() != 23 {
		t.Errorf("the last 30 days give %+v", r)
	}
	if _, err := hub.Reports().Report(t.Context(), client.ReportRequest{Project: filepath.Join(home, "none")}); !errors.Is(err, core.ErrNotFound) {
		t.Errorf("a folder with no sessions gives %v", err)
	}
	_, err := hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Trajectory: "claude-code/e"})
	must(t, err)
	if r := reportOf(t, hub, "all"); r.Sessions != 4 || len(r.Repeated) != 1 {
		t.Errorf("what was forgotten still counts: %+v", r)
	}
}

func TestReportSaysWhatCameOfEachLesson(t *testing.T) {
	s := newShop(t, minedHere, "RATES_FILE", "SHOP_STYLE")
	const rule = "> From now on, never edit the files in vendor.\n< Noted."
	s.work(4, shopFixes["RATES_FILE"])
	s.work(1, rule)
	s.learn()
	effect := func(word string) client.LessonEffect {
		t.Helper()
		for _, l := range reportOf(t, s.hub, "").Lessons {
			if strings.Contains(l.Text, word) {
				return *l.Effect
			}
		}
		t.Fatalf("no live lesson has %q: %+v", word, s.lessons())
		return client.LessonEffect{}
	}
	if e := effect("RATES_FILE"); e.Use() != "not shown yet" || e.Rates() != "failed in 6 of 6 sessions before, 0 of 0 since: too few to tell" || time.Since(e.Since) > time.Hour {
		t.Errorf("before any use: %+v, %s", e, e.Rates())
	}

	var loads strings.Builder
	for _, skill := range s.skills() {
		fmt.Fprintf(&loads, "@skill %s main %s\n", skill.Name, skill.Main)
		for _, l := range s.version(skill.Name, "").Lessons {
			fmt.Fprintf(&loads, "- %s\n", l.Text)
		}
	}
	used := "> Look into the totals.\n" + loads.String() + "$ RATES_FILE=tests/rates.json ./scripts/test.sh\nOK"
	s.sessions += 40
	s.work(19, used)
	s.learn()
	if effect("SHOP_STYLE").NeverNeeded {
		t.Error("a few days' sessions are enough to retire a line")
	}
	s.sessions += 80
	s.work(1, used)
	s.work(1, rule)
	s.learn()
	if e := effect("RATES_FILE"); e.Use() != "shown in 20 sessions, followed in 20" || e.Verdict != client.FailsLess || *e.After != (client.Rate{Ran: 20}) || e.NeverNeeded {
		t.Errorf("the fix that works has %+v, %s", e, e.Rates())
	}
	if e := effect("SHOP_STYLE"); !e.NeverNeeded || e.Verdict != client.TooFewToTell {
		t.Errorf("the fix whose command nobody runs has %+v", e)
	}
	if e := effect("vendor"); e.Use() != "shown in 20 sessions; typed again in 1 session" || e.NeverNeeded {
		t.Errorf("the rule has %+v", e)
	}
	s.work(1, "> Lint it.\n$ SHOP_STYLE=ci.toml ./scripts/lint.sh\nOK")
	if s.learn(); effect("SHOP_STYLE").NeverNeeded {
		t.Error("a line is never needed, though its command was run")
	}
}
