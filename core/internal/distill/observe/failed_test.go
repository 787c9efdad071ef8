package observe_test

import (
	"testing"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

func TestSessionCountsTheCommandsThatFailed(t *testing.T) {
	for _, tt := range []struct {
		command, output string
		status          adapter.Status
		want            bool
	}{
		{"make", "", adapter.Failed, true},
		{"cat berths.csv", "cat: berths.csv: No such file or directory", adapter.Failed, true},
		{"python3 -c 'import tides'", "ModuleNotFoundError: No module named 'tides'", adapter.Failed, true},
		{"go test ./... | tail", "FAIL harbour 0.1s", adapter.OK, true},
		{"cargo build", "error: could not compile `harbour`", adapter.Unknown, true},
		{"ls /srv/harbour/*.csv | head", "zsh: no matches found: /srv/harbour/*.csv", adapter.OK, true},
		{"knack skill show none", "knack: no such skill", adapter.Failed, true},
		{"rg 'berth(' src", "rg: regex parse error:", adapter.Failed, true},
		{"cd docks && grep -r berth .", "/bin/bash: line 1: cd: docks: No such file or directory", adapter.Failed, true},
		{"make && grep berth out.txt", "", adapter.Failed, true},
		{"go test ./... | grep FAIL", "FAIL harbour 0.1s", adapter.OK, true},

		{"grep -rn berth src", "Exit code 1", adapter.Failed, false},
		{"git grep berth", "", adapter.Failed, false},
		{"cat fees.go; rg tariff fees.go", "package fees", adapter.Failed, false},
		{"go test ./... | grep FAIL", "", adapter.Failed, false},
		{"diff a.txt b.txt", "1c1\n< a\n---\n> b", adapter.Failed, false},
		{"cat test.log", "FAIL harbour 0.1s", adapter.OK, false},
		{"go test ./...", "FAIL harbour 0.1s", adapter.Interrupted, false},
		{"rm -r build", "error: not allowed", adapter.Denied, false},
	} {
		e := domain.Event{Type: adapter.CommandEvent, ID: "1", Command: tt.command, Output: tt.output, Status: tt.status}
		run := domain.Run{Events: []domain.Event{{Type: adapter.PromptEvent, ID: "0"}, e}}
		run.Cwd = "/srv/harbour"
		tally := observe.New("harbour", []domain.Run{run}, observe.EndOfTime).Sessions[0].Count()
		if got := observe.Failed(e); got != tt.want || (tally.Failed == 1) != tt.want || tally.Commands != 1 || tally.Prompts != 1 {
			t.Errorf("%s [%s]: failed is %v, and the session's tally %+v", tt.command, tt.status, got, tally)
		}
	}
}
