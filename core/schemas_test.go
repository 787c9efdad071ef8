package core_test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/knack/knack/adapters/builtin"
	"github.com/knack/knack/core/internal/ingest/frame"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

func readSchema(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../docs/schemas", name))
	must(t, err)
	var s jsonschema.Schema
	must(t, json.Unmarshal(text, &s))
	return &s
}

// validator returns a function that checks a value's JSON against one of docs/schemas.
func validator(t *testing.T, name string) func(any) error {
	t.Helper()
	resolved, err := readSchema(t, name).Resolve(&jsonschema.ResolveOptions{
		BaseURI: "file:///" + name,
		Loader:  func(u *url.URL) (*jsonschema.Schema, error) { return readSchema(t, path.Base(u.Path)), nil },
	})
	must(t, err)
	return func(v any) error {
		text, err := json.Marshal(v)
		must(t, err)
		var instance any
		must(t, json.Unmarshal(text, &instance))
		return resolved.Validate(instance)
	}
}

// wireConstants returns the values of sdk/adapter's constants, by the name of their type.
func wireConstants(t *testing.T) map[string][]string {
	constants := map[string][]string{}
	for _, source := range filesEnding(t, "../sdk/adapter", ".go") {
		for _, m := range regexp.MustCompile(`(?m)^\t\w+ +(\w+) = "(.*)"$`).FindAllStringSubmatch(string(source), -1) {
			constants[m[1]] = append(constants[m[1]], m[2])
		}
	}
	return constants
}

func sameSet(t *testing.T, where string, inSchema, inGo []string) {
	t.Helper()
	set := func(s []string) []string { return slices.Compact(slices.Sorted(slices.Values(s))) }
	if !slices.Equal(set(inSchema), set(inGo)) {
		t.Errorf("%s: docs/schemas has %v, and sdk/adapter has %v", where, set(inSchema), set(inGo))
	}
}

// schemaFile compares the parts of one schema with Go's types.
type schemaFile struct {
	*jsonschema.Schema
	constants map[string][]string
}

func (f schemaFile) follow(s *jsonschema.Schema) *jsonschema.Schema {
	return cmp.Or(f.Defs[strings.TrimPrefix(s.Ref, "#/$defs/")], s)
}

func (f schemaFile) hold(t *testing.T, where string, s *jsonschema.Schema, typ reflect.Type) {
	t.Helper()
	if s = f.follow(s); s.Ref != "" || typ.Kind() == reflect.Interface {
		return // another file is compared by itself
	}
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	if values := f.constants[typ.Name()]; values != nil {
		var listed []string
		for _, v := range s.Enum {
			listed = append(listed, v.(string))
		}
		sameSet(t, where, listed, values)
		return
	}
	kinds := map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean",
	}
	switch {
	case s.Const != nil || s.Enum != nil:
	case s.Type != kinds[typ.Kind()]:
		t.Errorf("%s: docs/schemas has the type %q, and sdk/adapter has %v", where, s.Type, typ)
	case typ.Kind() == reflect.Slice:
		f.hold(t, where, s.Items, typ.Elem())
	case typ.Kind() == reflect.Map:
		f.hold(t, where, s.AdditionalProperties, typ.Elem())
	case typ.Kind() == reflect.Struct:
		fields := jsonFields(typ)
		sameSet(t, where, slices.Collect(maps.Keys(s.Properties)), slices.Collect(maps.Keys(fields)))
		for key, property := range s.Properties {
			if fields[key] != nil {
				f.hold(t, where+"."+key, property, fields[key])
			}
		}
	}
}

func jsonFields(typ reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range typ.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && key != "-" {
			fields[cmp.Or(key, field.Name)] = field.Type
		}
	}
	return fields
}

// fill sets all of a value to what is not empty.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(1)
	}
}

func TestSchemasFitTheWireTypes(t *testing.T) {
	constants := wireConstants(t)
	open := func(name string) schemaFile { return schemaFile{readSchema(t, name), constants} }
	for name, value := range map[string]any{"manifest.json": adapter.Manifest{}, "cursor.json": adapter.Cursor{}, "emit-input.json": adapter.EmitRequest{}} {
		f := open(name)
		f.hold(t, name, f.Schema, reflect.TypeOf(value))
	}
	in, out := open("parse-input.json"), open("parse-output.json")
	in.hold(t, "a source", in.Defs["source"], reflect.TypeFor[adapter.Source]())
	delete(out.Defs["end"].Properties, "type")
	out.hold(t, "an end line", out.Defs["end"], reflect.TypeFor[adapter.Summary]())

	var types, keys []string
	proposals := open("emit-output.json")
	for _, variant := range proposals.OneOf {
		properties := proposals.follow(variant).Properties
		types, keys = append(types, (*properties["type"].Const).(string)), slices.AppendSeq(keys, maps.Keys(properties))
	}
	sameSet(t, "the types of proposal", types, constants["ProposalType"])
	sameSet(t, "a proposal", keys, slices.Collect(maps.Keys(jsonFields(reflect.TypeFor[adapter.Proposal]()))))

	types = nil
	events, valid := open("event.json"), validator(t, "event.json")
	for _, variant := range events.OneOf {
		properties := events.follow(variant).Properties
		var e adapter.Event
		fill(reflect.ValueOf(&e).Elem())
		e.Type, e.Status, e.By, e.Side = adapter.EventType((*properties["type"].Const).(string)), adapter.OK, adapter.ByUser, "main"
		must(t, valid(e))
		line, err := e.MarshalJSON()
		must(t, err)
		sameSet(t, string(e.Type), slices.Collect(maps.Keys(properties)), slices.Collect(maps.Keys(maps.Collect(adapter.Scan(string(line)).Members()))))
		types = append(types, string(e.Type))
	}
	sameSet(t, "the types of event", types, constants["EventType"])
	events.hold(t, "status", events.Defs["status"], reflect.TypeFor[adapter.Status]())
	events.hold(t, "by", events.Defs["prompt"].Properties["by"], reflect.TypeFor[adapter.Actor]())
}

func TestSchemasFitTheSpecification(t *testing.T) {
	page, err := os.ReadFile("../docs/adapters.md")
	must(t, err)
	blocks := regexp.MustCompile("(?s)```jsonl?\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	shown := []string{"manifest", "parse-input", "parse-output", "parse-input", "parse-output", "emit-input", "emit-output"}
	if len(blocks) != len(shown) {
		t.Fatalf("the page has %d examples, want one of each of %v", len(blocks), shown)
	}
	for i, name := range shown {
		valid := validator(t, name+".json")
		for values := json.NewDecoder(strings.NewReader(blocks[i][1])); values.More(); {
			var v map[string]any
			must(t, values.Decode(&v))
			if err := valid(v); err != nil {
				t.Errorf("%s refuses %v: %v", name, v, err)
			}
			if v["misspelt"] = 1; valid(v) == nil {
				t.Errorf("%s allows %v", name, v)
			}
		}
	}
}

// TestSchemasFitTheBuiltIns checks what each adapter says in the sandbox, before the host has stored it.
func TestSchemasFitTheBuiltIns(t *testing.T) {
	host, err := plugins.NewHost(t.Context(), check(testcache.Dir()), plugins.Limits{})
	must(t, err)
	defer func() { must(t, host.Close(t.Context())) }()
	builtins, err := builtin.All()
	must(t, err)
	validManifest, validLine, validProposal := validator(t, "manifest.json"), validator(t, "parse-output.json"), validator(t, "emit-output.json")
	for _, b := range builtins {
		a, err := host.LoadDescribed(b.Description, b.WASM)
		must(t, err)
		t.Run(a.Manifest.Name, func(t *testing.T) {
			must(t, validManifest(json.RawMessage(b.Description)))
			lines := parseCases(t, a)
			if len(lines) == 0 {
				t.Error("its cases give no output")
			}
			for _, line := range lines {
				if err := validLine(line); err != nil {
					t.Fatalf("%+v: %v", line, err)
				}
			}
			for _, target := range a.Manifest.Targets {
				proposals, err := a.Emit(t.Context(), adapter.EmitRequest{Scope: target.Scope, Skills: []adapter.Skill{{Name: "tiles", Body: "Lay them.\n", Side: "main", SHA: "5a5a5a5a"}}})
				must(t, err)
				for _, proposal := range proposals {
					must(t, validProposal(proposal))
				}
			}
		})
	}
}

// parseCases returns the events and end lines that the logs of an adapter's cases give.
func parseCases(t *testing.T, a *plugins.Adapter) (lines []any) {
	type end struct {
		Type string `json:"type"`
		adapter.Summary
	}
	var formats []*frame.Format
	for _, f := range a.Manifest.Formats {
		formats = append(formats, frame.NewFormat(f, func(s string, _ int) string { return s }))
	}
	parser := a.NewParser()
	defer parser.Close()
	cases := copyLogs(t, filepath.Join("../adapters", a.Manifest.Name, "testdata"))
	must(t, filepath.WalkDir(cases, func(log string, entry fs.DirEntry, err error) error {
		must(t, err)
		i := slices.IndexFunc(formats, func(f *frame.Format) bool { return f.MatchesFolder(log) })
		if !entry.IsDir() {
			i, _ = frame.Recognise(t.Context(), log, formats) // golden files and damaged logs are in no format
		}
		if i < 0 {
			return nil
		}
		// Some cases cannot be framed. The adapter's own failures are checked below.
		_ = formats[i].Read(t.Context(), log, &frame.Reading{Damaged: func(string, error) {}, Parse: func(records frame.Records, _ bool) error {
			summary, err := parser.Parse(t.Context(), adapter.Source{Format: formats[i].Name, Path: filepath.ToSlash(log)}, records, func(e adapter.Event) error {
				lines = append(lines, e)
				return nil
			})
			must(t, err)
			lines = append(lines, end{"end", summary})
			return nil
		}})
		return nil
	}))
	return lines
}
