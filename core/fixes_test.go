package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// learnDaily learns a session of the made-up project for each topic, which the steps name as %[1]s.
func learnDaily(t *testing.T, steps string, topics ...string) (*core.Hub, *madeUpProject) {
	t.Helper()
	p := newMadeUpProject(t, tempDir(t))
	for day, topic := range topics {
		p.writeSession(t, fmt.Sprintf("%s claude-code day=%d", topic, day+1), fmt.Sprintf(steps, topic))
	}
	hub := openHub(t, p.home)
	learnPaths(t, hub)
	return hub, p
}

// fixWith returns the one fix whose line has the words.
func fixWith(t *testing.T, hub *core.Hub, words string) client.Lesson {
	t.Helper()
	lessons, err := hub.Lessons(t.Context())
	must(t, err)
	for _, l := range lessons {
		if l.Kind == "fix" && strings.Contains(l.Text, words) {
			return l
		}
	}
	t.Fatalf("no fix has %q: %+v", words, lessons)
	return client.Lesson{}
}

func TestFixForOnePathIsHintedForNoOther(t *testing.T) {
	const ignored = "The following paths are ignored by one of your .gitignore files:\n"
	hub, p := learnDaily(t, "> Commit the %[1]s plan.\n! git add docs/plans/%[1]s.md\n"+ignored+"docs/plans\n$ git add -f docs/plans/%[1]s.md\n", "tides", "berths", "cranes")
	if l := fixWith(t, hub, "For `docs/plans` only"); l.State == client.Review {
		_, err := hub.Decisions().ApproveLesson(t.Context(), l.ID, "")
		must(t, err)
	}
	check := func(hub *core.Hub, checkout string) {
		t.Helper()
		must(t, os.MkdirAll(filepath.Join(checkout, "docs"), 0o700))
		for _, c := range []struct {
			folder, command, listed string
			want                    bool
		}{
			{"", "git add docs/plans/quays.md", "docs/plans", true},
			{"", "git add README.md docs/plans/quays.md && git commit -m plan", "docs/plans", true},
			{"docs", "git add plans/quays.md", "docs/plans", true},
			{"", "cd docs && git add plans/quays.md", "docs/plans", true},
			{"", "git add " + filepath.ToSlash(checkout) + "/docs/plans/quays.md", "docs/plans", true},
			{"", "git add .env", ".env", false},
			{"", "git add secrets", "secrets", false},
			{"", "git add docs/plans/quays.md .env", ".env\ndocs/plans", false},
			{"", "git add docs/plans/quays.md; git add .env", "docs/plans\n" + ignored + ".env", false},
			{"", "git add docs/plans/../../.env", ".env", false},
			{"", "git add docs/plans/.env", "docs/plans", false},
			{"", "git add docs/plans-old/quays.md", "docs/plans-old", false},
			{"", "git add . ", ".env\ndocs/plans", false},
			{"", "git add docs/plans/quays.md $KEYS", "docs/plans\nsecrets", false},
			{"", "git add docs/plans/quays.md *.pem", "docs/plans\nhost.pem", false},
		} {
			req := client.HintRequest{Cwd: filepath.Join(checkout, c.folder), Command: c.command, Output: ignored + c.listed + "\n", Status: adapter.Failed}
			hint, err := hub.Delivery().Hint(t.Context(), req)
			if must(t, err); (hint.Text != "") != c.want {
				t.Errorf("%s: got %q, want a hint: %t", c.command, hint.Text, c.want)
			}
		}
	}
	check(hub, p.checkout)

	export, err := hub.Transfer().Export(t.Context(), client.ExportRequest{})
	must(t, err)
	other := newMadeUpProject(t, tempDir(t))
	otherHub := openHub(t, other.home)
	_, err = otherHub.Transfer().Import(t.Context(), client.ImportRequest{Archive: export.Archive, Dir: other.checkout})
	must(t, err)
	if l := fixWith(t, otherHub, "For `docs/plans` only"); l.State == client.Review {
		_, err := otherHub.Decisions().ApproveSkill(t.Context(), l.Skill, "")
		must(t, err)
	}
	check(otherHub, other.checkout)
}

func TestHeadlineFollowsRejections(t *testing.T) {
	hub, _ := learnDaily(t, `> Check the %[1]s.
! lein test
error: no ledger was given
$ LEDGER=dev lein test
4 passed
!127 python tools/%[1]s.py
zsh: command not found: python
$ python3 tools/%[1]s.py
`, "tides", "berths", "cranes", "quays")
	matched := 4
	for _, words := range []string{"", "python3", "LEDGER"} {
		if words != "" {
			_, err := hub.Decisions().RejectLesson(t.Context(), fixWith(t, hub, words).ID, "")
			must(t, err)
			matched -= 2
		}
		backtest, err := hub.Mining().Backtest(t.Context(), "")
		must(t, err)
		if headline := learnPaths(t, hub).Backtest; headline.Matched != matched || headline != backtest.BacktestTotals {
			t.Errorf("after rejecting %q: got %+v and %+v, want %d matches", words, headline, backtest.BacktestTotals, matched)
		}
	}
}
