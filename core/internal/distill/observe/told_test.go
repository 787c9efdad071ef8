package observe_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

func sessionOf(events ...domain.Event) *observe.Session {
	for i := range events {
		events[i].ID = fmt.Sprint(i)
	}
	return observe.New("harbour", []domain.Run{{Events: events}}, time.Now()).Sessions[0]
}

func passed(command, output string) domain.Event {
	return domain.Event{Type: adapter.CommandEvent, Command: command, Output: output, Status: adapter.OK}
}

func shown(tool, output string) domain.Event {
	return domain.Event{Type: adapter.ToolEvent, Name: tool, Output: output, Status: adapter.OK}
}

func TestCommandIsGuidedByWhatCameBefore(t *testing.T) {
	for _, tt := range []struct {
		name    string
		before  domain.Event
		command string
		guided  bool
	}{
		{"a comment", shown("Read", "3→// finish with tools/report.sh"), "./tools/report.sh --all", true},
		{"a comment, with an interpreter", shown("read_file", "# see ./tools/report.sh"), "bash tools/report.sh", true},
		{"a comment that a command printed", passed("cat a.c", "/* then run make report */"), "make report", true},
		{"a comment with other options", shown("Read", "// run make report"), "make report --keep-going", false},
		{"a comment on another command", shown("Read", "// run make tiles"), "make report", false},
		{"a comment against it", shown("Read", "// do not run make report"), "make report", false},
		{"a mention of plain git", shown("Read", "// run git fetch first"), "git fetch", false},
		{"a tool's advice", passed("make all", "# please run make report"), "make report", false},
		{"a dossier in JSON", shown("Read", `"request": "\u003c!-- knack:dossier --\u003e"`), "make report", true},
		{"a dossier that was written to a file", passed("/opt/knack dossier . > d.txt", ""), "make report", true},
		{"a dossier from the MCP server", shown("mcp__knack__get_dossier", ""), "make report", true},
		{"knack's output", passed("knack skill show tests", "Report: `make report`"), "make report", true},
		{"knack's output on something else", passed("knack status", "3 skills"), "make report", false},
	} {
		calls := sessionOf(tt.before, passed(tt.command, "")).Calls
		if got := calls[len(calls)-1].Guided; got != tt.guided {
			t.Errorf("%s: guided is %t", tt.name, got)
		}
	}
}

func TestOwnTextIsNotMined(t *testing.T) {
	const reply = `{"skills": [{"name": "tides", "lessons": [{"kind": "rule", "text": "tides", "evidence": ["a"]}]}]}`
	s := sessionOf(
		passed("cd web && timeout 5 knack lesson list | head", "tides"),
		passed("cat dossier.txt", domain.DossierMark+"\ntides"),
		shown("knack_propose_skills", "tides"),
		shown("mcp__knack__search_skills", "tides"),
		domain.Event{Type: adapter.PromptEvent, Text: domain.DossierMark + "\ntides"},
		domain.Event{Type: adapter.ReplyEvent, Text: reply},
		domain.Event{Type: adapter.EditEvent, Path: "reply.json", Diff: "+" + reply},
	)
	if len(s.Calls)+len(s.Prompts)+len(s.Edits) > 0 || strings.Contains(fmt.Sprint(s.Events()), "tides") {
		t.Errorf("got %d calls, %d prompts, %d edits and the events %v", len(s.Calls), len(s.Prompts), len(s.Edits), s.Events())
	}
}

// An agent may delete the turns that were rewound, and may let the person bring them back.
func TestRewindIsReadFromTheEnd(t *testing.T) {
	prompt := func(follows string) domain.Event {
		return domain.Event{Type: adapter.PromptEvent, Text: "Go on.", Follows: follows}
	}
	undo := domain.Event{Type: adapter.InterruptEvent, Follows: "0"}
	for want, events := range map[string][]domain.Event{
		"[false true true false]": {prompt(""), prompt("0"), prompt("1"), prompt("0")},
		"[false true]":            {prompt(""), prompt("0"), undo},
		"[false false false]":     {prompt(""), prompt("0"), undo, prompt("1")},
		"[true false]":            {prompt(""), prompt("the trajectory")},
	} {
		var rewound []bool
		for _, p := range sessionOf(events...).Prompts {
			rewound = append(rewound, p.Rewound)
		}
		if got := fmt.Sprint(rewound); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
