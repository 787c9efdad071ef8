package entries

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

func server(program string) Entry {
	return Entry{Key: []string{"servers", "knack"}, Value: object{"command": program, "args": []any{"mcp"}, "timeout": 5.0}}
}

func hook(event, program string) Entry {
	return Entry{Key: []string{"hooks", event}, Item: true, Value: object{"hooks": []any{object{"command": program}}}}
}

func parsed(t *testing.T, language adapter.Syntax, text string) *Document {
	t.Helper()
	d, err := Parse(language, []byte(text))
	must(t, err)
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAddReplaceAndRemoveGiveBackTheOriginal(t *testing.T) {
	for language, texts := range map[adapter.Syntax][]string{
		adapter.JSON: {
			"", "\n", "{}", "{ }\n", "{\n}\n", `{"a":1}`, `{"hooks":{},"servers":{}}`, `{ "a": [1, 2], }`,
			"{\n\t\"a\": 1 // one\n}\n// end", "{ // nothing yet\n}", "{ /* none */ }",
			"{\n    \"hooks\": {\n        \"After\": [],\n    },\n    \"servers\": {}, // none\n}\n",
			"{\n  \"hooks\": {\"After\": [\n    {\"x\": 1}\n    /* more */\n  ]},\n  \"servers\": {\n    \"b\": {}\n  }\n}",
			"{\"servers\": {\"a\": 1}\n, \"servers\": {\"b\": 2}\n}",
		},
		adapter.TOML: {
			"", "\n", "a = 1", "a = 1\n\n\n", "# only a comment", "[servers]\n", "[servers.other]\ncommand = 'x'\n# end\n",
			"a = [\n[1],\n]\n[b]\nc = 2020-01-01\n", "servers.other.command = 'x'\n",
			"servers = { a = { command = 'x' } }\n", "servers={}", "'servers' = { } # none\n[b]\nservers = { c = 1 }\n", "[servers]\na = { b = 1 }\n",
			"n = \"\"\"\nservers = {\\\"\"\"\"\nl = [ # ]\n'}', {a = 1}]\n\"a=b\" = '\\'\nservers = { a.b = [1, 2], c = \"#,}\" }\n",
		},
		adapter.YAML: {
			"", "# only a comment", "a: 1", "servers:", "servers:\nb: 1\n", "---\nservers: # mine\n    # first\n    other:\n        cmd: x\n\nb: 1\n",
		},
	} {
		for _, plain := range texts {
			for _, text := range []string{plain, byteOrderMark + strings.ReplaceAll(plain, "\n", "\r\n")} {
				t.Run(string(language)+" "+text, func(t *testing.T) { roundTrip(t, language, text) })
			}
		}
	}
}

func roundTrip(t *testing.T, language adapter.Syntax, text string) {
	wanted := func(program string) []Entry {
		if language == adapter.JSON {
			return []Entry{hook("After", program), hook("Failed", program), server(program)}
		}
		return []Entry{server(program)}
	}
	d := parsed(t, language, text)
	var held []Entry
	for _, e := range wanted("/bin/knack") {
		e, err := d.Add(e)
		must(t, err)
		held = append(held, e)
	}
	for i, e := range wanted(`C:\it's "here" # é\knack`) {
		var err error
		held[i], err = d.Replace(held[i], e.Value)
		must(t, err)
		if !parsed(t, language, string(d.Bytes())).Has(e) {
			t.Fatalf("%s is not in\n%s", e.Name(), d.Bytes())
		}
	}
	edited := string(d.Bytes())
	if strings.Contains(text, "\r\n") && strings.Count(edited, "\n") != strings.Count(edited, "\r\n") {
		t.Errorf("line ends are mixed in %q", edited)
	}
	for _, e := range slices.Backward(held) {
		must(t, d.Remove(e))
	}
	if got := string(d.Bytes()); got != text {
		t.Errorf("got %q, want %q, by way of %q", got, text, edited)
	}
}

func TestRemoveKeepsWhatWasAddedSince(t *testing.T) {
	for _, c := range []struct {
		language   adapter.Syntax
		text, want string
	}{
		{
			adapter.JSON,
			"{\"servers\": { // mine\n  \"knack\": {\"timeout\": 5, \"args\": [\"mcp\"], \"command\": \"k\", \"env\": {}}, \"b\": 1\n}}",
			"{\"servers\": { // mine\n   \"b\": 1\n}}",
		},
		{
			adapter.TOML,
			"a = 1\n\n[servers.\"knack\"]\ncommand = 'k'\nargs = [\n'mcp']\ntimeout = 5\n\n# mine\n[b]\n[servers.knack.tools.x]\nask = false\n",
			"a = 1\n\n# mine\n[b]\n",
		},
		{adapter.TOML, "servers = { a = 1, knack = { command = 'k', args = ['mcp'], timeout = 5 } }\n", "servers = { a = 1 }\n"},
		{adapter.TOML, "[servers]\nknack = { command = 'k', args = ['mcp'], timeout = 5 }\nb = 1\n", "[servers]\nb = 1\n"},
		{adapter.TOML, "servers.knack.command = 'k'\nb = 1\nservers.knack.args = ['mcp']\nservers.knack.timeout = 5\n", "b = 1\n"},
		{
			adapter.YAML,
			"servers:\n  knack:\n    command: k\n    args:\n    - mcp\n    timeout: 5\n  # mine\n  b: 1\n",
			"servers:\n  # mine\n  b: 1\n",
		},
	} {
		d, e := parsed(t, c.language, c.text), server("k")
		e.Made = 1
		if c.language == adapter.TOML {
			e.Made = 0
		}
		must(t, d.Remove(e))
		if got := string(d.Bytes()); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnEditThatWouldChangeMoreIsRefused(t *testing.T) {
	for language, texts := range map[adapter.Syntax][]string{
		adapter.JSON: {`{"servers": []}`, `{"servers": null}`, `{"servers": "none"}`},
		adapter.TOML: {"servers = 1\n", "[[servers]]\n"},
		adapter.YAML: {"servers: {a: 1}\n", "servers: &s\n  a: 1\ncopy: *s\n", "a: 1\n---\nb: 2\n"},
	} {
		for _, text := range texts {
			d := parsed(t, language, text)
			if _, err := d.Add(server("k")); err == nil || string(d.Bytes()) != text {
				t.Errorf("%q became %q, with the error %v", text, d.Bytes(), err)
			}
		}
	}
	const quoted = "note = '''\n[servers.knack]\nx\n'''\n[servers.knack]\ncommand = 'k'\nargs = ['mcp']\ntimeout = 5\n"
	if d := parsed(t, adapter.TOML, quoted); d.Remove(server("k")) == nil {
		t.Errorf("a table's name inside a string was taken for the table: %q", d.Bytes())
	}
}
