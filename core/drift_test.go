package core_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

func TestAnUnknownSchemaIsReported(t *testing.T) {
	const known = `CREATE TABLE session (id, directory, time_updated); CREATE TABLE message (id, session_id, data, time_updated);
		CREATE TABLE part (id, message_id, session_id, data, time_updated); CREATE TABLE project (id); INSERT INTO project VALUES (1);`
	const one = "INSERT INTO session VALUES ('a', '/w', 1);"
	for name, c := range map[string]struct{ script, want string }{
		"not yet used":       {known, ""},
		"no tables yet":      {"PRAGMA user_version = 1", ""},
		"other tables":       {"CREATE TABLE thread (id); CREATE TABLE turn (id)", "its schema is unknown, with the tables thread, turn"},
		"emptied tables":     {known + "CREATE TABLE message_v9 (id); INSERT INTO message_v9 VALUES (1)", `"message_v9" has sessions that are not read`},
		"notes on a session": {known + one + "CREATE TABLE session_note (session_id); INSERT INTO session_note VALUES ('a'), (NULL)", ""},
		"old and new tables": {known + one + "CREATE TABLE message_v9 (session_id); INSERT INTO message_v9 VALUES ('a'), ('b')", `"message_v9" has sessions`},
		"rows of no work":    {known + "INSERT INTO session VALUES ('a', '/w', 1), ('b', '/w', 1), ('c', '/w', 1)", "give no session"},
	} {
		t.Run(name, func(t *testing.T) {
			env := map[string]string{"HOME": t.TempDir()}
			env["USERPROFILE"] = env["HOME"]
			dir := filepath.Join(env["HOME"], ".local", "share", "opencode")
			must(t, os.MkdirAll(dir, 0o700))
			db := check(sql.Open("sqlite", filepath.Join(dir, "opencode.db")))
			check(db.Exec(c.script))
			must(t, db.Close())
			hub := check(core.Open(t.Context(), core.Options{Getenv: func(key string) string { return env[key] }}))
			defer func() { must(t, hub.Close()) }()

			var byDoctor, byLearn []string
			for _, f := range check(hub.Maintenance().Doctor(t.Context())).Findings {
				if f.Part == "agents" && f.Health != client.HealthOK {
					byDoctor = append(byDoctor, f.Detail)
				}
			}
			result := check(hub.Learn(t.Context(), client.LearnRequest{}, nil))
			for _, p := range result.Skipped {
				byLearn = append(byLearn, p.Reason)
			}
			for _, f := range result.Drift {
				byLearn = append(byLearn, f.Detail)
			}
			for _, said := range [][]string{byDoctor, byLearn} {
				if c.want == "" && len(said) > 0 || c.want != "" && !slices.ContainsFunc(said, func(s string) bool { return strings.Contains(s, c.want) }) {
					t.Errorf("got %q, want %q", said, c.want)
				}
			}
		})
	}
}
