package adapter_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/knack/knack/sdk/adapter"
)

// wireLines has each type of event, with every field that it can have.
var wireLines = []string{
	`{"type":"trajectory","id":"t","agent":"a","parent":"p","cwd":"C:\\w","remote":"r","branch":"b","model":"m","started":"2026-01-02T03:04:05Z"}`,
	`{"type":"prompt","trajectory":"t","id":"1","time":"2026-01-02T03:04:05Z","text":"<é>\n"}`,
	`{"type":"reply","trajectory":"t","id":"1","text":""}`,
	`{"type":"prompt","trajectory":"t","id":"1","text":"p","by":"script","follows":"0"}`,
	`{"type":"interrupt","trajectory":"t","id":"1","follows":"t"}`,
	`{"type":"command","trajectory":"t","id":"1","command":"c","output":"o","exit":0,"status":"ok","by":"user","cwd":"/w","description":"d","duration_ms":5,"escalated":true}`,
	`{"type":"command","trajectory":"t","id":"1","command":"c","output":"","status":"unknown","by":"agent"}`,
	`{"type":"edit","trajectory":"t","id":"1","path":"p","diff":"d"}`,
	`{"type":"tool","trajectory":"t","id":"1","name":"n","input":"i","output":"o","status":"denied"}`,
	`{"type":"skill","trajectory":"t","id":"1","name":"n","side":"main","sha":"0a"}`,
	`{"type":"offered","trajectory":"t","id":"1","names":["a","\"b"]}`,
	`{"type":"interrupt","trajectory":"t","id":"1"}`,
	`{"type":"usage","trajectory":"t","id":"1","input":1,"cached":0,"output":3}`,
}

func recode(t *testing.T, line []byte) (adapter.Event, []byte) {
	var e adapter.Event
	if err := e.UnmarshalJSON(line); err != nil {
		t.Fatal(err)
	}
	line, err := e.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return e, line
}

func TestEventWireForm(t *testing.T) {
	for _, want := range wireLines {
		if _, got := recode(t, []byte(want)); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzEvent(f *testing.F) {
	for _, line := range append(wireLines, `{"type":"usage","input":"x"}`, `{"type":"offered","names":[1]}`, `{"type":"command","duration_ms":-1}`, `[`) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		_, once := recode(t, line)
		if !json.Valid(line) || !utf8.Valid(line) {
			return
		}
		first, twice := recode(t, once)
		if second, _ := recode(t, twice); !json.Valid(once) || string(once) != string(twice) || !reflect.DeepEqual(first, second) {
			t.Errorf("%s became %s and then %s", line, once, twice)
		}
	})
}
