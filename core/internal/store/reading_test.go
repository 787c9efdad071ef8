package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
)

func TestAnotherRevisionReplacesOnlyWhatCanBeReadAgain(t *testing.T) {
	// An event's ID is a revision, a log and an hour. Odd hours are prompts. Commas join the events of one read.
	for name, test := range map[string]struct{ reads, want string }{
		"two logs":           {"1a1 1b2 2a1 2b2", "2a1 2b2"},
		"one log grew":       {"1a1 1a2", "1a1 1a2"},
		"one was deleted":    {"1a1 1b2 2b2 3b2", "1a1 3b2"},
		"one was moved":      {"1a1 2b1", "2b1"},
		"read out of order":  {"1a1 1b2 1c3 2c3 2b2", "1a1 2c3 2b2"},
		"read in pieces":     {"1a1,1a2,1a3,1a4 2a1 2a2,2a3 2a4", "2a1 2a2 2a3 2a4"},
		"the start was cut":  {"1a1,1a2,1a3 2a3 2a4 3a3,3a4", "1a1 1a2 3a3 3a4"},
		"the end was cut":    {"1a1,1a2,1a3 2a1 2a2", "2a1 2a2 1a3"},
		"a turn was cut":     {"1a1,1a2,1a3,1a4,1a5 2a1,2a2,2a5", "2a1 2a2 1a3 1a4 2a5"},
		"one is now omitted": {"1a1,1a2,1a3,1a4 2a1,2a2,2a4", "2a1 2a2 2a4"},
	} {
		s, ref := store.InMemory(), domain.Ref{Agent: "notes", ID: "run"}
		for read := range strings.FieldsSeq(test.reads) {
			var events []domain.Event
			for id := range strings.SplitSeq(read, ",") {
				hour := int(id[2] - '0')
				kind := []adapter.EventType{adapter.ReplyEvent, adapter.PromptEvent}[hour%2]
				events = append(events, domain.Event{Type: kind, ID: id, Time: time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC)})
			}
			if _, err := s.AppendRead(domain.Header{Ref: ref, Source: read[1:2]}, events, read[:1]); err != nil {
				t.Fatal(err)
			}
		}
		events, err := s.Events(ref)
		var ids []string
		for _, e := range events {
			ids = append(ids, e.ID)
		}
		if got := strings.Join(ids, " "); got != test.want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, test.want)
		}
	}
}
