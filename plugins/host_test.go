package plugins_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/testdata/guests"
)

func TestLoadRefusesModule(t *testing.T) {
	host, wasm := newHost(t, plugins.Limits{}), guests.Unruly(t)
	for want, module := range map[string][]byte{
		"not a WebAssembly module": []byte("#!/bin/sh\n"),
		"cut short":                wasm[:len(wasm)/2],
		"it exports no code":       wasm[:8],
		"it speaks ABI 7 and this knack speaks ABI 1": bytes.Replace(wasm, []byte(`{"abi":1,`), []byte(`{"abi":7,`), 1),
	} {
		_, err := host.Load(t.Context(), module)
		wantError(t, err, want)
	}
}

func TestLoadRefusesManifest(t *testing.T) {
	host := newHost(t, plugins.Limits{})
	formats := func(list string) string { return `{"abi":1,"name":"a","formats":[` + list + `]}` }
	for description, want := range map[string]string{
		``:                             "not a JSON object",
		`{"abi":2,"name":["new"]}`:     "it speaks ABI 2",
		`{"abi":1,"name":7}`:           "malformed",
		`{"abi":1,"name":"../up"}`:     `its name "../up"`,
		formats(`{"framing":"xml"}`):   `unknown framing "xml"`,
		formats(`{"framing":"jsonl"}`): "no signature",
		formats(`{"framing":"jsonl","skip":["type"]}`):                          "PATH=STRING",
		formats(`{"framing":"folder"}`):                                         "no files",
		formats(`{"framing":"sqlite","tables":[{"name":"a","optional":true}]}`): "fit any database",
		formats(`{"framing":"sqlite"}`):                                         "no tables",

		formats(`{"framing":"json","match":[{}]}`):                                              "signature is empty",
		formats(`{"framing":"text","match":[{"pattern":"("}]}`):                                 "missing closing )",
		formats(`{"framing":"folder","files":["*"]},{"framing":"folder","files":["*"]}`):        "two formats",
		formats(`{"framing":"sqlite","tables":[{"name":"t","group":"g"}]}`):                     "no columns",
		formats(`{"framing":"sqlite","tables":[{"name":"t","group":"g","columns":["a\",b"]}]}`): "not the name of",

		formats(`{"framing":"sqlite","tables":[{"name":"t","group":"g","columns":["accessToken"]}]}`): `the column "accessToken"`,
		formats(`{"framing":"sqlite","tables":[{"name":"user_auth","group":"g","columns":["v"]}]}`):   `the table "user_auth"`,
		formats(`{"framing":"folder","files":["*/auth.json"]}`):                                       "where credentials are kept",

		`{"abi":1,"name":"a","instructions":[["$A/x","~/.SSH/id"]]}`: `"~/.SSH/id", where credentials are kept`,
		`{"abi":1,"name":"a","targets":[{"path":["$KNACK_HOME"]}]}`:  "where credentials are kept",
		`{"abi":1,"name":"a","targets":[{"path":["~/../x"]}]}`:       "may not be absolute or climb",
		`{"abi":1,"name":"a","targets":[{"path":["~/x\ngranted"]}]}`: "not printable",
	} {
		_, err := host.LoadDescribed([]byte(description+"\n"), nil)
		wantError(t, err, want)
	}
}

func TestConfine(t *testing.T) {
	m := loadUnruly(t, plugins.Limits{}).Confined().Manifest
	if m.Instructions != nil || m.Formats[0].Locations != nil || len(m.Targets) != 1 || m.Targets[0].Kind != adapter.SkillsTarget {
		t.Errorf("it is still granted %+v", m)
	}
}

func TestEmit(t *testing.T) {
	emit := func(limit time.Duration, name, body string) ([]adapter.Proposal, error) {
		a := loadUnruly(t, plugins.Limits{Time: limit, Output: 1 << 20})
		return a.Emit(t.Context(), adapter.EmitRequest{Skills: []adapter.Skill{{Name: name, Body: body}}})
	}
	got, err := emit(time.Hour, "write", `{"type":"link","target":"user","skill":"tiles"}`)
	must(t, err)
	if diff := cmp.Diff([]adapter.Proposal{{Type: adapter.LinkProposal, Target: "user", Skill: "tiles"}}, got); diff != "" {
		t.Error(diff)
	}
	_, err = emit(time.Hour, "write", "link it")
	wantError(t, err, "adapter unruly", "malformed proposal")
	_, err = emit(time.Hour, "flood-one-line", "")
	wantError(t, err, "adapter unruly", "output limit")
	_, err = emit(10*time.Millisecond, "spin", "")
	wantError(t, err, "adapter unruly", "time limit")
}

func TestEmitIsCachedWithoutItsText(t *testing.T) {
	const link = `{"type":"link","target":"user","skill":"harbour-tides"}`
	emit := func(body string) []adapter.Proposal {
		got, err := loadUnruly(t, plugins.Limits{}).Emit(t.Context(), adapter.EmitRequest{Skills: []adapter.Skill{{Name: "write", Body: body}}})
		must(t, err)
		return got
	}
	want := emit(link)
	if got := emit(link); len(got) != 1 || !cmp.Equal(got, want) {
		t.Errorf("asked again, it proposed %v, want %v", got, want)
	}
	if got := emit(link + "\n" + link); len(got) != 2 {
		t.Errorf("for another request, it proposed %v", got)
	}
	replies, err := filepath.Glob(filepath.Join(sharedCache, "*.reply"))
	if must(t, err); len(replies) == 0 {
		t.Fatal("no reply is cached")
	}
	for _, path := range replies {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("harbour-tides")) {
			t.Errorf("%s shows the skill's name", path)
		}
		must(t, os.WriteFile(path, []byte("damaged"), 0o600))
	}
	if got := emit(link); !cmp.Equal(got, want) {
		t.Errorf("with a damaged cache, it proposed %v, want %v", got, want)
	}
}
