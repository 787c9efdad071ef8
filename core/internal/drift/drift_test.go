package drift

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knack/knack/core/internal/store"
)

func logOf(records, unknown, work int) Log {
	return Log{Yield: store.Yield{Records: records, Unknown: unknown, Work: work}}
}

func TestInFormat(t *testing.T) {
	sound, idle, barren := logOf(200, 0, 80), logOf(4, 0, 0), logOf(50, 0, 0)
	renamed, mixed := sound, sound
	renamed.ShellLike, mixed.ShellLike, mixed.Commands = 4, 12, 30
	database := barren
	database.Database = true
	for name, c := range map[string]struct {
		logs []Log
		want string
	}{
		"no logs":                          {nil, ""},
		"logs that are not read yet":       {[]Log{{}, {}, {}}, ""},
		"starts with no work":              {[]Log{idle, idle, idle, idle, sound}, ""},
		"one long log with no work":        {[]Log{barren, sound}, ""},
		"a few unknown records":            {[]Log{logOf(200, 6, 80), sound}, ""},
		"unknown records in an old log":    {append(slices.Repeat([]Log{sound}, 9), logOf(100, 90, 2)), ""},
		"another tool that takes commands": {[]Log{mixed, mixed}, ""},
		"a renamed shell tool":             {[]Log{renamed, renamed, mixed}, "look like shell commands"},
		"no work at all":                   {[]Log{barren}, "give no session"},
		"no work since an upgrade":         {[]Log{barren, idle, barren, barren, sound}, "give no session"},
		"a database beside older logs":     {[]Log{database, sound}, "give no session"},
		"many unknown in the newest":       {append([]Log{logOf(40, 20, 5)}, slices.Repeat([]Log{sound}, 9)...), "20 of the 40 newest"},
		"some unknown in each":             {slices.Repeat([]Log{logOf(8, 2, 4)}, 5), "6 of the 24 newest"},
	} {
		if sign, found := InFormat(c.logs); found != (c.want != "") || !strings.Contains(sign.Cause, c.want) {
			t.Errorf("%s: got %q, want %q", name, sign.Cause, c.want)
		}
	}
}

func TestInPlace(t *testing.T) {
	now := time.Now()
	lastWeek, today := []Log{{Changed: now.AddDate(0, 0, -7)}}, []Log{{Changed: now.Add(-time.Hour)}}
	moved := []string{"runs/a.jsonl", "runs/b.jsonl", "runs/c.jsonl"}
	for name, c := range map[string]struct {
		files []string
		logs  []Log
		later time.Duration
		want  bool
	}{
		"never used":             {files: []string{"settings.json", "state.sqlite", "skills/x/data.jsonl", ".tmp/a.jsonl"}},
		"used long ago":          {files: moved, later: 60 * 24 * time.Hour},
		"indexes beside logs":    {files: []string{"history.jsonl", "index.jsonl", "sessions/1.json"}, logs: lastWeek},
		"written with the logs":  {files: moved, logs: today},
		"registered":             {files: []string{"registered/a.jsonl"}},
		"logs of another kind":   {files: []string{"sessions/a.bin"}, want: true},
		"moved since an upgrade": {files: moved, logs: lastWeek, want: true},
	} {
		home := t.TempDir()
		for _, file := range c.files {
			path := filepath.Join(home, file)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte("{}"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		isRead := func(path string) bool { return filepath.Base(path) == "registered" }
		if sign, found := InPlace([]string{home}, c.logs, isRead, now.Add(c.later)); found != c.want {
			t.Errorf("%s: got %q", name, sign.Cause)
		}
	}
}
