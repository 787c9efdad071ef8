package frame

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

const schemaAdvice = "the agent has changed how it stores sessions, so upgrade knack, or report this if it is the newest"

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
	return fmt.Errorf("its schema is unknown, with the tables %s; %s", strings.Join(tables, ", "), schemaAdvice)
}

// checkAbandoned is for a database whose known tables have no rows. It fails if a table that is named after one of them has
// rows, as when an agent moves from "message" to "message_v2" and leaves the old one empty.
func (f *Format) checkAbandoned(ctx context.Context, db *sql.DB) error {
	tables, err := tablesOf(ctx, db)
	if err != nil {
		return err
	}
	for _, name := range tables {
		if !slices.ContainsFunc(f.Tables, func(t adapter.Table) bool { return succeeds(name, t.Name) }) {
			continue
		}
		hasRows := false
		query := "SELECT 1 FROM " + quoted(strings.ReplaceAll(name, `"`, `""`)) + " LIMIT 1"
		if err := eachRow(ctx, db, query, nil, func([]any) bool { hasRows = true; return false }); err != nil {
			return err
		}
		if hasRows {
			return fmt.Errorf("its schema is unknown: the known tables are empty, and %s is not; %s", name, schemaAdvice)
		}
	}
	return nil
}

// succeeds reports whether a table's name is that of a known one with something added. The tables that
// SQLite makes for a full-text index are named so too, and have rows even when nothing is indexed.
func succeeds(name, known string) bool {
	return name != known && strings.Contains(name, strings.TrimSuffix(known, "s")) && !strings.Contains(name, "fts")
}

func tablesOf(ctx context.Context, db *sql.DB) (names []string, err error) {
	const query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
	err = eachRow(ctx, db, query, nil, func(row []any) bool {
		names = append(names, fmt.Sprint(row[0]))
		return true
	})
	return names, err
}
