package frame

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

var (
	short    = []adapter.Field{{Limit: 20}}
	lines    = NewFormat(adapter.Format{Framing: adapter.JSONLines, Fields: short, Match: []adapter.Signature{{Keys: []string{"kind=log", "at.ms"}}}}, cut)
	document = NewFormat(adapter.Format{Framing: adapter.Document, Match: []adapter.Signature{{Keys: []string{"runs.id"}}}}, cut)
	text     = NewFormat(adapter.Format{Framing: adapter.TextLines, Match: []adapter.Signature{{Pattern: `\A# Chat\n`}}}, cut)
	folder   = NewFormat(adapter.Format{Framing: adapter.Folder, Files: []string{"run/*.json", "part/*.json"}}, cut)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// log is a log that is read again and again.
type log struct {
	format   *Format
	path     string
	position domain.Position
}

func newLog(t *testing.T, f *Format, content string) *log {
	l := &log{format: f, path: filepath.Join(t.TempDir(), "log")}
	l.write(t, content)
	return l
}

func (l *log) write(t *testing.T, content string) {
	must(t, os.WriteFile(l.path, []byte(content), 0o600))
}

// read returns a line for each source, record and piece of damage that is new.
func (l *log) read(t *testing.T) (got []string) {
	r := Reading{
		Position: l.position,
		Damaged:  func(where string, cause error) { got = append(got, where+": "+cause.Error()) },
		Parse: func(records Records, resumed bool) error {
			got = append(got, map[bool]string{false: "start", true: "resume"}[resumed])
			for record, err := range records {
				must(t, err)
				got = append(got, fmt.Sprintf("%s%.0d %s", record.Name, record.Line, record.Data))
			}
			return nil
		},
	}
	if err := l.format.Read(t.Context(), l.path, &r); err != nil {
		got = append(got, "error: "+err.Error())
	}
	l.position = r.Position
	return got
}

func (l *log) want(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, l.read(t)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func zstdOf(s string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(s), nil))
}

func gzipOf(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return b.String()
}

func utf16Of(order unicode.Endianness) func(string) string {
	return func(s string) string {
		s, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
		return s
	}
}

func TestEncodings(t *testing.T) {
	formats := []*Format{lines, document, text}
	samples := []struct {
		content string
		want    []string
	}{
		{"{\"kind\":\"log\",\"at\":{\"ms\":1}}\n\n[\"é\u2028\u0085😀\"]\n", []string{"start", `1 {"kind":"log","at":{"ms":1}}`, "3 [\"é\u2028\u0085😀\"]"}},
		{"{\n \"runs\": [{\"id\": \"é\"}]\n}\n", []string{"start", ` {"runs":[{"id":"é"}]}`}},
		{"# Chat\n\né\u2028\"\n", []string{"start", `1 "# Chat"`, `2 ""`, "3 \"é\u2028\\\"\""}},
	}
	for name, encode := range map[string]func(string) string{
		"plain":         func(s string) string { return s },
		"BOM":           func(s string) string { return "\ufeff" + s },
		"CRLF":          strings.NewReplacer("\n", "\r\n").Replace,
		"no last break": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16LE":      utf16Of(unicode.LittleEndian),
		"UTF-16BE":      utf16Of(unicode.BigEndian),
		"zstd":          zstdOf,
		"gzip":          gzipOf,
	} {
		t.Run(name, func(t *testing.T) {
			for i, sample := range samples {
				l := newLog(t, formats[i], encode(sample.content))
				if got, err := Recognise(t.Context(), l.path, formats); got != i || err != nil {
					t.Errorf("sample %d was recognised as %d, %v", i, got, err)
				}
				l.want(t, sample.want...)
			}
		})
	}
}

func TestRecognise(t *testing.T) {
	const record = `{"kind":"log","at":{"ms":1}}` + "\n"
	for name, test := range map[string]struct {
		content string
		want    int
		err     error
	}{
		"after a torn line":    {`{"kind":"lo` + "\n" + record, 0, nil},
		"after half a line":    {`og"}` + "\n" + record, 0, nil},
		"after zeros":          {"\x00\x00\x00" + record, 0, nil},
		"after a long line":    {strings.Repeat("x", 2<<20) + "\n" + record, 0, nil},
		"after other records":  {strings.Repeat("{}\n", 100) + record, 0, nil},
		"a long document":      {`{"runs":[{"id":1}],"pad":"` + strings.Repeat("x", 2<<20) + `"}`, 1, nil},
		"another value":        {`{"kind":"other","at":{"ms":1}}`, -1, nil},
		"a key missing":        {`{"kind":"log","at":1}`, -1, nil},
		"text that quotes one": {"# Chat\n" + record, 2, nil},
		"prose":                {"Dear diary,\nnothing.\n", -1, nil},
		"blank":                {" \n", -1, ErrEmpty},
	} {
		got, err := Recognise(t.Context(), newLog(t, nil, test.content).path, []*Format{lines, document, text})
		if got != test.want || !errors.Is(err, test.err) {
			t.Errorf("%s: got %d, %v; want %d, %v", name, got, err, test.want, test.err)
		}
	}
}

func TestLinesGrowAndChange(t *testing.T) {
	l := newLog(t, lines, "[1]\n[2")
	l.want(t, "start", "1 [1]", "line 2: "+errTorn.Error())
	l.write(t, "[1]\n[2]")
	l.want(t, "resume", "2 [2]")
	l.write(t, "[1]\n[2]\n[3]\n")
	l.want(t, "resume", "3 [3]")
	l.write(t, "[1]\n[4]\n[3]\n[5]\n")
	l.want(t, "start", "1 [1]", "2 [4]", "3 [3]", "4 [5]")
	l.write(t, "[1]\n")
	l.want(t, "start", "1 [1]")
}

func TestLinesEditedInTheMiddle(t *testing.T) {
	pad := strings.Repeat("\n", 5000)
	l := newLog(t, lines, pad+"[1]"+pad)
	l.want(t, "start", "5001 [1]")
	l.write(t, pad+"[2]"+pad)
	l.want(t, "start", "5001 [2]")
}

func TestDamagedLineCostsOnlyItself(t *testing.T) {
	huge := strings.Repeat("x", 20<<20)
	for _, test := range []struct{ line, want string }{
		{`{"a":1}}`, "line 2: not valid JSON"},
		{`{"a":1.2.3}`, "line 2: not valid JSON"},
		{"\x00\x00[2]", "2 [2]"},
		{`["` + huge + `"]`, `2 ["` + huge[:20] + `"]`},
		{`["` + huge, "line 2: not valid JSON"},
		{strings.Repeat("[", 20<<20), "line 2: " + errTooDeep.Error()},
		{"[" + strings.Repeat("1234567,", 1<<20) + "0]", "line 2: " + errLongRecord.Error()},
		{strings.Repeat(" ", maxLine), "line 2: " + errLongLine.Error()},
	} {
		newLog(t, lines, "[1]\n"+test.line+"\n[3]\n").want(t, "start", "1 [1]", test.want, "3 [3]")
	}
}

func TestRecordsWithNoBreakBetween(t *testing.T) {
	const invalid = "line 1: not valid JSON"
	for line, want := range map[string][]string{
		`{"a":1}{"b":2} {"c":3}`:        {`1 {"a":1}`, `2 {"b":2}`, `3 {"c":3}`, "4 [0]"},
		"{\"a\":1}\x00\ufeff{\"b\":2}":  {`1 {"a":1}`, `2 {"b":2}`, "3 [0]"},
		`{"a":1}{"b":`:                  {invalid, `1 {"a":1}`, "2 [0]"},
		`{"a":[{"x":1}],"b":"to{"c":3}`: {invalid, `1 {"c":3}`, "2 [0]"},
		`{"a":"{\"x\":1}","b": {"x":1}`: {invalid, "2 [0]"},
		`1 2`:                           {invalid, "2 [0]"},
	} {
		newLog(t, lines, line+"\n[0]\n").want(t, append([]string{"start"}, want...)...)
	}
}

func TestRecordAppendedToAnUnendedLine(t *testing.T) {
	l := newLog(t, lines, `{"a":1}`)
	l.want(t, "start", `1 {"a":1}`)
	l.write(t, `{"a":1}{"b":2}`+"\n"+`{"c":"to`)
	l.want(t, "resume", `2 {"b":2}`, "line 2: "+errTorn.Error())
	l.write(t, `{"a":1}{"b":2}`+"\n"+`{"c":"to{"d":4}`+"\n")
	l.want(t, "resume", "line 2: not valid JSON", `3 {"d":4}`)
}

func TestTruncatedArchiveKeepsItsStart(t *testing.T) {
	const total = 50000
	var content strings.Builder
	for i := range total {
		fmt.Fprintf(&content, "[%d]\n", i+1)
	}
	for _, compress := range []func(string) string{zstdOf, gzipOf} {
		whole := compress(content.String())
		got := newLog(t, lines, whole[:len(whole)*3/4]).read(t)
		last := len(got) - 1
		want := fmt.Sprintf("line %d and all after it: its compressed data is damaged or cut short: unexpected EOF", last)
		if last < total/4 || got[last] != want || got[last-1] != fmt.Sprintf("%d [%d]", last-1, last-1) {
			t.Errorf("it ended with %q", got[max(0, last-1):])
		}
	}
}

func TestDamagedDocument(t *testing.T) {
	newLog(t, document, `{"runs":[{"id":1}`).want(t, "error: not valid JSON")
}

func TestFolder(t *testing.T) {
	l := &log{format: folder, path: t.TempDir()}
	put := func(name, content string) {
		path := filepath.Join(l.path, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	if put("run/z.json", "[1]"); folder.MatchesFolder(l.path) {
		t.Error("a folder with no parts matches")
	}
	put("part/b.json", "[3]")
	put("part/a.json", "[2")
	put("auth.json", `"private"`)
	if !folder.MatchesFolder(l.path) {
		t.Error("the folder does not match")
	}
	l.want(t, "start", "run/z.json [1]", "part/a.json: not valid JSON", "part/b.json [3]")
	before := l.stamp(t)
	if put("part/a.json", "[2]"); l.stamp(t) == before {
		t.Error("the stamp missed a change")
	}
}

func (l *log) stamp(t *testing.T) string {
	stamp, err := l.format.Stamp(l.path)
	must(t, err)
	return stamp
}

func TestSkippedLinesKeepTheOthersNumbers(t *testing.T) {
	skipping := NewFormat(adapter.Format{Framing: adapter.JSONLines, Skip: []string{"kind=tick"}}, cut)
	l := newLog(t, skipping, `{"kind":"tick"}`+"\n"+`{"kind":"log","of":"tick"}`+"\n"+`{"kind":"tick"}`+"\n")
	l.want(t, "start", `2 {"kind":"log","of":"tick"}`)
}
