//go:build agents && linux

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/internal/logtest"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

const (
	lintFix = "SHOP_STYLE=ci.toml"

	testsLesson = `> Run the tests.
! ` + failingTests + `
shop.rates.RatesUnavailable: ` + testsError + `
$ ` + fixedTests + `
OK
`
	lintLesson = `> Check the style.
! ./scripts/lint.sh
error: the style profile is missing
$ ` + lintFix + ` ./scripts/lint.sh
OK
`
)

func TestALoadCountsForTheSideThatTheAgentSaw(t *testing.T) {
	if *update {
		t.Skip("-update only records")
	}
	for _, c := range []struct {
		agent agent
		logs  string
	}{
		{claudeCode{}, ".claude/projects"},
		{codex{}, ".codex/sessions"},
		{openCode{}, openCodeDB},
		{openCode2{}, openCodeDB},
	} {
		t.Run(c.agent.name(), func(t *testing.T) {
			m := newMachine(t)
			ask(t, m, c.agent) // leaves the home folder by which knack knows the agent is present
			skill := putOnTrial(t, m)
			trial := openTrial(t, m, skill)

			var scores tally
			for _, round := range []struct {
				seen, commit, other string
				want                tally
			}{
				{"staging", trial.Staging.Commit, "main", tally{staging: 1}},
				{"main", trial.Main.Commit, "staging", tally{main: 1, staging: 1}},
			} {
				body := showSide(t, m, skill, round.seen)
				told := ask(t, m, c.agent, c.agent.loadSkill(skill)...)
				if !strings.Contains(told, body) || strings.Contains(told, lintFix) != (round.seen == "staging") {
					t.Fatalf("the model was not sent %s alone:\n%s", round.seen, body)
				}

				showSide(t, m, skill, round.other)
				if got := scoresOf(t, m, skill); got != scores {
					t.Fatalf("the switch to %s read the log: the scores went from %+v to %+v", round.other, scores, got)
				}
				m.knack(t, "learn", "--yes")
				if scores = scoresOf(t, m, skill); scores != round.want {
					t.Fatalf("after a load of %s the scores are %+v, want %+v", round.seen, scores, round.want)
				}

				load := onlyLoadOf(t, m, c.logs, round.commit)
				if load.Name != skill || load.Side != round.seen || !strings.Contains(load.Text.String(), body) {
					t.Errorf("the log gives %s of %s:\n%s\nwant %s of %s:\n%s", load.Side, load.Name, load.Text.String(), round.seen, skill, body)
				}
			}
		})
	}
}

// putOnTrial makes up the sessions that teach a skill, give it traffic and add lintFix to it. It returns the skill's name.
func putOnTrial(t *testing.T, m *machine) string {
	t.Helper()
	day := 0
	learn := func(sessions int, script string) {
		for range sessions {
			s := logtest.Session{ID: fmt.Sprint("made-up-", day), Cwd: m.project, Day: day, Script: script}
			must(t, s.WriteClaudeCode(filepath.Join(m.home, ".claude")))
			day++
		}
		m.knack(t, "learn", "--yes")
	}
	// knack teaches no command whose script the checkout lacks.
	writeFile(t, filepath.Join(m.project, "scripts", "lint.sh"), []byte("#!/bin/sh\n"))
	favour(t, m, "main")
	learn(2, testsLesson)
	skill := skillHolding(t, m, testsFix)
	learn(10, "> Please look into it.\n@skill "+skill+"\nA line.\n$ ls\n< Done.")
	learn(2, lintLesson)
	return skill
}

// favour gives one side all of a trial's time. Made-up sessions count as traffic, however old.
func favour(t *testing.T, m *machine, side string) {
	t.Helper()
	probability := map[string]int{"main": 0, "staging": 1}[side]
	m.write(t, ".knack/config.yaml", fmt.Sprintf("canary: {probability: %d, max_days_hold: 36500}\n", probability))
}

// showSide switches the links without reading a log, and returns the body that they then show, from its marker on.
func showSide(t *testing.T, m *machine, skill, side string) string {
	t.Helper()
	favour(t, m, side)
	m.knack(t, "skill", "unfreeze", skill) // a decision runs the trials and installs, and this one changes nothing else

	marker := "<!-- knack:skill=" + skill + " side=" + side + " "
	links, err := filepath.Glob(filepath.Join(m.project, ".*", "skills", skill, "SKILL.md"))
	if must(t, err); len(links) == 0 {
		t.Fatalf("%s is not installed", skill)
	}
	var body string
	for _, link := range links {
		text, err := os.ReadFile(link)
		must(t, err)
		_, rest, found := strings.Cut(string(text), marker)
		if !found || !strings.Contains(rest, testsFix) {
			t.Fatalf("%s does not show %s:\n%s", link, side, text)
		}
		body = strings.TrimSpace(marker + rest)
	}
	return body
}

func openTrial(t *testing.T, m *machine, skill string) client.Trial {
	t.Helper()
	var trials []client.Trial
	must(t, json.Unmarshal([]byte(m.knack(t, "skill", "trials", skill, "--json")), &trials))
	if len(trials) == 0 || trials[0].Outcome != client.TrialOpen {
		t.Fatalf("%s is not on trial: %+v", skill, trials)
	}
	return trials[0]
}

// A tally is the number of scores on each side of a trial.
type tally struct{ main, staging int }

func scoresOf(t *testing.T, m *machine, skill string) tally {
	t.Helper()
	trial := openTrial(t, m, skill)
	return tally{main: trial.Main.Scores, staging: trial.Staging.Scores}
}

// onlyLoadOf returns the one skill event of a commit in the logs at a path relative to the home folder.
func onlyLoadOf(t *testing.T, m *machine, logs, commit string) adapter.Event {
	t.Helper()
	var loads []adapter.Event
	for line := range strings.Lines(m.knack(t, "adapter", "read", filepath.Join(m.home, logs))) {
		var event adapter.Event
		must(t, json.Unmarshal([]byte(line), &event))
		if event.Type == adapter.SkillEvent && event.SHA == commit {
			loads = append(loads, event)
		}
	}
	if len(loads) != 1 {
		t.Fatalf("%s holds %d loads of %s, want one", logs, len(loads), commit)
	}
	return loads[0]
}
