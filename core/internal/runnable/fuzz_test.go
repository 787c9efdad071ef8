package runnable

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/knack/knack/sdk/client"
)

// FuzzParse requires that a sound file is a template or a workflow, and that what it shows of each command is on one line.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"format: 1\nprompt: a {{x}}\nparameters: {required: [x], properties: {x: {type: array, minItems: 2, items: {pattern: '^v\\d+$'}}}}",
		"format: 1\nparameters: {$defs: {n: {type: integer, minimum: 3}}, required: [x], properties: {x: {$ref: '#/$defs/n'}}}\n" +
			"steps:\n- {run: 'A=b make -j{{ x }} \"c d\"', dir: e, pre: [test -d e], post: [ls]}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := Parse(file)
		if err != nil {
			return
		}
		_ = s.Smoke("a") // it may fail, but must end
		commands := s.Commands()
		if (s.Kind() == client.Template) != (len(commands) == 0) || strings.Contains(strings.Join(commands, ""), "\n") {
			t.Errorf("a %s has the commands %q", s.Kind(), commands)
		}
	})
}

// FuzzLine requires that what a person is shown of a command is what would run.
func FuzzLine(f *testing.F) {
	for _, seed := range []string{`A='b c' make "d\"e" f\ g $'h\n' '' -j{{ x }}`, "sh -c 'echo \"${1}\"' sh {{x}}", "a | b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		want, err := split(line)
		if err != nil || !utf8.ValidString(line) {
			return
		}
		shown := Line(want.env, want.words)
		if got, err := split(shown); err != nil || !slices.Equal(got.env, want.env) || !slices.Equal(got.words, want.words) {
			t.Errorf("%q is shown as %q, which is %q and not %q: %v", line, shown, got.words, want.words, err)
		}
	})
}

// FuzzValueStaysOneArgument requires that no value is split, expanded or taken for a placeholder.
func FuzzValueStaysOneArgument(f *testing.F) {
	for _, seed := range []string{"a b", "$(a); {{y}}", "-a", "'\n"} {
		f.Add(seed)
	}
	file, err := Encode([]Parameter{{Name: "x"}, {Name: "y"}}, []Step{{Run: "echo -- {{x}} {{y}}"}})
	if err != nil {
		f.Fatal(err)
	}
	s, err := Parse([]byte(file))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, value string) {
		arguments, _ := json.Marshal(map[string]string{"x": value, "y": "last"})
		r, err := s.Render("a", client.RenderRequest{Arguments: arguments})
		if err == nil && utf8.ValidString(value) && !slices.Equal(r.Plan[0].Args, []string{"echo", "--", value, "last"}) {
			t.Errorf("%q gave %q", value, r.Plan[0].Args)
		}
	})
}
