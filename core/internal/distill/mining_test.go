package distill_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

func ran(command string, status adapter.Status, output string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: command, Status: status, Output: output}
}

func typed(text string) domain.Event { return domain.Event{Type: adapter.PromptEvent, Text: text} }

func edited(path, diff string) domain.Event {
	return domain.Event{Type: adapter.EditEvent, Path: path, Diff: diff}
}

// daily returns a run of the events on each of some days.
func daily(name string, days int, events ...domain.Event) []domain.Run {
	runs := make([]domain.Run, days)
	for day := range runs {
		run := &runs[day]
		run.ID, run.Agent, run.Cwd = fmt.Sprint(name, day), "codex", "/srv/harbour"
		run.Started, run.Events = time.Date(2026, time.March, 1+day, 10, 0, 0, 0, time.UTC), slices.Clone(events)
		for i := range run.Events {
			run.Events[i].ID, run.Events[i].Time = fmt.Sprint(i), run.Started.Add(time.Duration(i+1)*time.Second)
		}
	}
	return runs
}

// mined is all that the distiller makes of a project.
type mined struct {
	lessons []domain.Lesson
	matches []distill.Match
	skills  []string
}

func mine(runs []domain.Run) mined {
	observed := distill.Observe("harbour", runs, time.Now())
	m := mined{lessons: domain.LessonsOf(observed.Findings(""))}
	_, m.matches = observed.Replay(nil, func(domain.Lesson) bool { return true })
	for _, topic := range distill.Topics("harbour", m.lessons, domain.Notes{}) {
		m.skills = append(m.skills, distill.Write(topic.Name, "harbour", topic).Body)
	}
	for _, topic := range distill.PersonalTopics(m.lessons) {
		m.skills = append(m.skills, distill.Write(topic.Name, "", topic).Body)
	}
	return m
}

func TestFixFromLogWithNoStatus(t *testing.T) {
	for output, want := range map[string]bool{
		"All 14 examples hold":            true,
		"":                                false,
		"The command is still running":    false,
		"error: the ledger has no tables": false,
	} {
		m := mine(daily("run", 2,
			ran("lein test", adapter.Unknown, "error: no ledger was given"),
			ran("LEDGER=dev lein test", adapter.Unknown, output)))
		if got := slices.ContainsFunc(m.lessons, func(l domain.Lesson) bool { return l.Kind == domain.Fix && l.Remedy == "LEDGER" }); got != want {
			t.Errorf("after a retry that printed %q: got %q, want a fix: %t", output, m.skills, want)
		}
	}
}

func TestOrderOfRunsAndEarlierObservationsDoNotMatter(t *testing.T) {
	// The two kinds of session begin at the same times, and tie in all that they disagree on.
	session := func(name, ledger string) []domain.Run {
		return daily(name, 3,
			typed("From now on, never push to the "+name+" mirror."),
			edited("src/fee.clj", "+(def rate 2)"),
			ran("lein test", adapter.Failed, "error: no ledger was given"),
			ran(ledger+" lein test", adapter.OK, "14 passed"),
			ran("bb lint", adapter.Failed, "src/fee.clj:3:1: warning: the binding shadows "+name+" [shadowed-var]"),
			ran("bb lint --config "+name+".edn", adapter.OK, ""),
			ran("git commit -m '"+name+": raise the rate'", adapter.OK, ""))
	}
	runs := slices.Concat(session("north", "LEDGER=dev"), session("south", "BOOKS=dev"))
	want := mine(runs)
	for _, kind := range []domain.LessonKind{domain.Fix, domain.Recipe, domain.Pitfall, domain.Rule} {
		if !slices.ContainsFunc(want.lessons, func(l domain.Lesson) bool { return l.Kind == kind }) {
			t.Fatalf("there is no %s in %q", kind, want.skills)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	observed := map[string]map[uint64][]string{}
	for round := range 20 {
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		for i := range runs {
			runs[i].Observed = domain.NewObservations(observed[runs[i].ID])
		}
		if got := mine(runs); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
		for _, run := range runs {
			var analysed bool
			if observed[run.ID], analysed = run.Observed.Used(); analysed != (round == 0) {
				t.Fatalf("in round %d, %s was analysed: %t", round, run.ID, analysed)
			}
		}
	}
}

func TestOperandWithAndWithoutItsSlash(t *testing.T) {
	m := mine(slices.Concat(
		daily("cure", 2,
			ran("./chart", adapter.Failed, "error: no tide tables were given"),
			ran("./chart data/tides/", adapter.Failed, "error: a pen is dry")),
		daily("pass", 1, ran("./chart data/tides", adapter.OK, ""))))
	if !strings.Contains(strings.Join(m.skills, ""), "add `data/tides") {
		t.Errorf("got %q, want the operand to add", m.skills)
	}
}

// FuzzMining has a failure and what followed it recur, so that they reach every miner.
func FuzzMining(f *testing.F) {
	commands := []string{
		"", `""`, `" "`, `"" ""`, `" " test`, "A=1", "A=1 B=", `A=1 ""`, "env =", "-", "a -", "a - b", "a -- --", "a -x", "a -x y", "a +", "a -=", "a =", `a ""`,
		`a -x ""`, `sh ""`, `sh -x "a b"`, "./a", "/", "cd x && a", "a x/1/y", "git", "git -C .", "git tag 1.0.0", "git commit -m", "git switch -c /",
		"rm /", "rm x/y", "sed -i", "pnpm run", "pnpm run x", "make lint", "x a", "cat x | a", "$A", "-m", "cargo test -p 'a*'", "a \xff",
	}
	outputs := []string{
		"error: unknown flag -x here", "bash: a: command not found", "zsh: no matches found: *", "sed: 1:", "a: illegal option -- x", "a.c:1:1: it is bad (rule)", "\x1b[",
	}
	for i, first := range commands {
		for j, output := range outputs {
			f.Add(first, output, commands[(i+j*j+1)%len(commands)], "Always use "+first)
		}
		f.Add("a", outputs[0], first, first)
		f.Add(first, outputs[0], "A=2 "+first, first)
	}
	f.Fuzz(func(t *testing.T, first, output, second, text string) {
		m := mine(slices.Concat(
			daily("retry", 3, typed(text), edited("a.c", text), ran(first, adapter.Failed, output), ran(second, adapter.OK, text), typed(text)),
			daily("prepare", 3, ran(first, adapter.Failed, "error: "+text), ran(second, adapter.Unknown, text), ran(first, adapter.OK, ""))))
		for _, l := range m.lessons {
			if strings.TrimSpace(l.Text) == "" || len(l.Evidence) == 0 {
				t.Errorf("a lesson lacks its text or its evidence: %+v", l)
			}
		}
	})
}

func TestReplayOfManySessionsKnowsOnlyThePast(t *testing.T) {
	const stuck, cured = 70, 60
	failure := ran("lein test", adapter.Failed, "error: no ledger was given")
	runs := slices.Concat(daily("run", stuck, failure), daily("run", stuck+cured, failure, ran("LEDGER=dev lein test", adapter.OK, "14 passed"))[stuck:])
	matches := mine(runs).matches
	if len(matches) < cured*3/4 {
		t.Fatalf("%d of the last %d failures had a fix", len(matches), cured)
	}
	if first := matches[0]; !first.Time.After(runs[stuck+1].Started) {
		t.Errorf("%s had a fix before any session had found it", first.Trajectory)
	}
}
