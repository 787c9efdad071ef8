package chunk

import (
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

var fullEvent = domain.Event{
	Type: adapter.CommandEvent, ID: "id", Time: time.Date(1969, 2, 3, 4, 5, 6, 7, time.UTC), Text: "é\x00\n",
	Command: "command", Description: "description", Output: "output", Cwd: "cwd", Status: adapter.Failed, Exit: new(-1),
	By: adapter.ByUser, Duration: time.Second, Escalated: true, PowerShell: true, Follows: "earlier", Path: "path", Diff: "diff",
	Name: "name", Input: "input", Side: "side", SHA: "sha", Names: []string{"a", ""}, Tokens: adapter.Tokens{Input: 1, Cached: 2, Output: 3},
}

func TestChunksKeepEveryField(t *testing.T) {
	for field, value := range reflect.ValueOf(fullEvent).Fields() {
		if value.IsZero() {
			t.Errorf("fullEvent lacks %s: set it, and give it a field number", field.Name)
		}
	}
	events := []domain.Event{fullEvent, {}, {Exit: new(0), Time: time.Unix(0, 0).UTC()}}
	requireRoundTrip(t, events)
}

func FuzzChunk(f *testing.F) {
	one := appendEvent(nil, &fullEvent)
	f.Add(append([]byte{byte(len(one)) | 0x80, byte(len(one) >> 7)}, one...))
	f.Add([]byte("\x02\x02\x00"))
	f.Add([]byte("\x05\x0a\x7f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		events, err := Decode(encoder().EncodeAll(data, nil))
		if err != nil {
			return
		}
		if again, err := Decode(Encode(events)); err != nil || len(again) != len(events) {
			t.Errorf("%d events came back as %d: %v", len(events), len(again), err)
		}
	})
}

func FuzzEventsSurviveAChunk(f *testing.F) {
	f.Add("é\x00\xff", int64(-1), uint8(3))
	f.Fuzz(func(t *testing.T, text string, n int64, count uint8) {
		var events []domain.Event
		for i := range int(count) + 1 {
			e := fullEvent
			e.Text, e.Output, e.Names = text, text[:i%(len(text)+1)], []string{text}
			e.Time, e.Duration, e.Exit = time.Unix(0, n).UTC(), time.Duration(uint32(n))*time.Millisecond, new(int(n)+i)
			events = append(events, e)
		}
		requireRoundTrip(t, events)
	})
}

func requireRoundTrip(t *testing.T, events []domain.Event) {
	t.Helper()
	got, err := Decode(Encode(events))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(events, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
