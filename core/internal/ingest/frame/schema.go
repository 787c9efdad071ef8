package frame

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

// Misfit says why the file at path, which should be a database of this format, is not one.
func (f *Format) Misfit(ctx context.Context, path string) error {
	db, err := openDatabase(path)
	if err != nil {
		return err
	}
	defer db.Close()
	tables, err := tablesOf(ctx, db)
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		return ErrEmpty
	}
	const mostNamed = 8
	if len(tables) > mostNamed {
		tables = append(tables[:mostNamed], "...")
	}
	return fmt.Errorf("its schema is unknown, with the tables %s; the agent has changed how it stores sessions, "+
		"so upgrade knack, or report this if it is the newest", strings.Join(tables, ", "))
}

// ErrUnknownTable is the damage that a table is reported with if it has sessions which are not read.
var ErrUnknownTable = errors.New("this table is unknown, and has sessions that the known ones lack")

// reportSuccessors reports each unknown table that is named after a known one and has sessions of
// its own, as when an agent moves from "message" to "message_v2" and keeps the old table.
func (f *Format) reportSuccessors(ctx context.Context, db *sql.DB, groups map[string]group, r *Reading) error {
	tables, err := tablesOf(ctx, db)
	if err != nil {
		return err
	}
	for _, name := range tables {
		if slices.ContainsFunc(f.Tables, func(t adapter.Table) bool { return t.Name == name }) ||
			!slices.ContainsFunc(f.Tables, func(t adapter.Table) bool { return succeeds(name, t.Name) }) {
			continue
		}
		// A table that cannot be queried, such as one that needs an extension, shows nothing.
		if found, err := f.hasOtherSessions(ctx, db, name, groups); err == nil && found {
			r.Damaged(name, ErrUnknownTable)
		}
	}
	return ctx.Err()
}

// hasOtherSessions reports whether a table has a row of a session that is not among the groups.
func (f *Format) hasOtherSessions(ctx context.Context, db *sql.DB, table string, groups map[string]group) (found bool, err error) {
	from := " FROM " + quoted(strings.ReplaceAll(table, `"`, `""`))
	query := "SELECT 1" + from + " LIMIT 1" // with no groups, any row will do
	if len(groups) > 0 {
		columns, err := columnsOf(ctx, db, table)
		// A column named "id" names the row itself, which need not be a session.
		i := slices.IndexFunc(f.Tables, func(t adapter.Table) bool { return t.Group != "id" && slices.Contains(columns, t.Group) })
		if i < 0 {
			return false, err
		}
		query = "SELECT DISTINCT " + quoted(f.Tables[i].Group) + from
	}
	err = eachRow(ctx, db, query, nil, func(row []any) bool {
		_, known := groups[fmt.Sprint(row[0])]
		found = row[0] != nil && !known
		return !found
	})
	return found, err
}

// succeeds reports whether a table's name is that of a known one with something added. The tables that
// SQLite makes for a full-text index are named so too, and have rows even when nothing is indexed.
func succeeds(name, known string) bool {
	return strings.Contains(name, strings.TrimSuffix(known, "s")) && !strings.Contains(name, "fts")
}

func tablesOf(ctx context.Context, db *sql.DB) (names []string, err error) {
	const query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
	err = eachRow(ctx, db, query, nil, func(row []any) bool {
		names = append(names, fmt.Sprint(row[0]))
		return true
	})
	return names, err
}
