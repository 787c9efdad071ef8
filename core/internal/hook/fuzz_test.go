package hook

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/knack/knack/sdk/adapter"
)

// FuzzRead holds what is read of a payload to what encoding/json finds there.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"roots": ["/é", 1], "run": "a\n\ud83d\ude00", "out": "b\nCode: 2"}`))
	m := adapter.Manifest{Hooks: []adapter.Hook{{Cwd: "roots.0", Command: "run", Output: []string{"out"}, Exit: adapter.Exit{Pattern: `\nCode: (\d+)`}}}}
	f.Fuzz(func(t *testing.T, data []byte) {
		var payload map[string]any
		if !utf8.Valid(data) || json.Unmarshal(data, &payload) != nil {
			return
		}
		Read(m, data)
		data, _ = json.Marshal(payload) // so that no key is there twice
		command, _ := payload["run"].(string)
		if got, _, ok := Read(m, data); got.Command != command || ok != (command != "" && got.Cwd != "") {
			t.Errorf("%s gave %+v and %t", data, got, ok)
		}
	})
}

func FuzzReplyHoldsTheHint(f *testing.F) {
	f.Add(`"{hint}" <!-- é -->` + "\n")
	var h adapter.Hook
	if err := json.Unmarshal([]byte(`{"reply": {"context": "{hint}"}}`), &h); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, hint string) {
		var got struct{ Context string }
		reply, err := Reply(h.Reply, hint)
		if err != nil || (hint != "" && json.Unmarshal(reply, &got) != nil) || got.Context != string([]rune(hint)) {
			t.Errorf("%q gave %s: %v", hint, reply, err)
		}
	})
}
