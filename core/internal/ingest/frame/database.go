package frame

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

// openDatabase opens path read-only. Unlike immutable=1, mode=ro also sees the
// rows that are still in the write-ahead log of a running agent.
func openDatabase(path string) (*sql.DB, error) {
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	return sql.Open("sqlite", name.String())
}

// hasTables reports whether the database has each of the format's tables that is not optional.
func (f *Format) hasTables(ctx context.Context, path string) (bool, error) {
	db, err := openDatabase(path)
	if err != nil {
		return false, err
	}
	defer db.Close()
	for _, t := range f.Tables {
		columns, err := columnsOf(ctx, db, t.Name)
		if err != nil || !t.Optional && !isTable(t, columns) {
			return false, err
		}
	}
	return true, nil
}

// isTable reports whether columns include the group column and the required columns of t.
func isTable(t adapter.Table, columns []string) bool {
	missing := func(column string) bool { return !slices.Contains(columns, column) }
	return !missing(t.Group) && !slices.ContainsFunc(t.Required, missing)
}

func columnsOf(ctx context.Context, db *sql.DB, table string) ([]string, error) {
	var columns []string
	err := eachRow(ctx, db, "SELECT name FROM pragma_table_info(?)", []any{table}, func(row []any) bool {
		columns = append(columns, fmt.Sprint(row[0]))
		return true
	})
	return columns, err
}

func (f *Format) readDatabase(ctx context.Context, path string, r *Reading) error {
	db, err := openDatabase(path)
	if err != nil {
		return err
	}
	defer db.Close()
	var tables []adapter.Table
	for _, t := range f.Tables {
		columns, err := columnsOf(ctx, db, t.Name)
		if err != nil {
			return err
		}
		if !t.Optional || isTable(t, columns) {
			tables = append(tables, narrow(t, columns))
		}
	}
	groups, err := listGroups(ctx, db, tables)
	if err == nil {
		err = f.reportSuccessors(ctx, db, groups, r)
	}
	if err != nil {
		return err
	}
	read := r.Position.Groups
	r.Position.Groups = map[string]string{}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if read[name] != groups[name].version {
			if err := r.Parse(f.groupRecords(ctx, db, tables, groups[name].value), false); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", name, err))
				continue
			}
		}
		r.Position.Groups[name] = groups[name].version
	}
	if len(faults) > 0 {
		return fmt.Errorf("%d of its runs could not be read, such as %w", len(faults), faults[0])
	}
	return nil
}

// narrow leaves out the columns that this version of the agent does not have.
func narrow(t adapter.Table, columns []string) adapter.Table {
	missing := func(column string) bool { return !slices.Contains(columns, column) }
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), missing)
	t.Order = slices.DeleteFunc(slices.Clone(t.Order), missing)
	if missing(t.Updated) {
		t.Updated = ""
	}
	return t
}

// quoted joins identifiers, which the manifest check has limited to letters, digits and underscores.
func quoted(names ...string) string { return `"` + strings.Join(names, `","`) + `"` }

// group is the rows that have one value in their tables' group columns.
type group struct {
	value   any
	version string
}

func listGroups(ctx context.Context, db *sql.DB, tables []adapter.Table) (map[string]group, error) {
	groups := map[string]group{}
	for _, t := range tables {
		updated := "0"
		if t.Updated != "" {
			updated = "max(" + quoted(t.Updated) + ")"
		}
		query := fmt.Sprintf("SELECT %s, count(*), %s FROM %s GROUP BY 1", quoted(t.Group), updated, quoted(t.Name))
		err := eachRow(ctx, db, query, nil, func(row []any) bool {
			name := fmt.Sprint(row[0])
			groups[name] = group{row[0], groups[name].version + fmt.Sprintf("%v@%v;", row[1], row[2])}
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func (f *Format) groupRecords(ctx context.Context, db *sql.DB, tables []adapter.Table, value any) Records {
	return func(yield func(plugins.Record, error) bool) {
		var data []byte
		for _, t := range tables {
			query := fmt.Sprintf("SELECT %s FROM %s WHERE %s IS ?", quoted(t.Columns...), quoted(t.Name), quoted(t.Group))
			if len(t.Order) > 0 {
				query += " ORDER BY " + quoted(t.Order...)
			}
			wanted := true
			err := eachRow(ctx, db, query, []any{value}, func(row []any) bool {
				data = f.appendRow(data[:0], t.Columns, row)
				wanted = yield(plugins.Record{Name: t.Name, Data: data}, nil)
				return wanted
			})
			if !wanted || (err != nil && !yield(plugins.Record{}, err)) {
				return
			}
		}
	}
}

func (f *Format) appendRow(b []byte, columns []string, row []any) []byte {
	b = append(b, '{')
	for i, column := range columns {
		s := f.selector.child([]byte(column))
		if s == nil {
			continue
		}
		if len(b) > 1 {
			b = append(b, ',')
		}
		b = append(append(b, quoted(column)...), ':')
		switch v := row[i].(type) {
		case nil:
			b = append(b, "null"...)
		case int64:
			b = strconv.AppendInt(b, v, 10)
		case float64:
			// SQLite has infinities, which JSON lacks, and no NaN.
			b = strconv.AppendFloat(b, max(-math.MaxFloat64, min(v, math.MaxFloat64)), 'g', -1, 64)
		case time.Time: // the driver parses a column that is declared as a date
			b = appendText(b, v.Format(time.RFC3339Nano), s, f.clip)
		default:
			b = appendText(b, fmt.Sprintf("%s", v), s, f.clip)
		}
	}
	return append(b, '}')
}

// eachRow calls visit with each row of a query until it returns false.
func eachRow(ctx context.Context, db *sql.DB, query string, args []any, visit func(row []any) bool) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	row, pointers := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		pointers[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return err
		}
		if !visit(row) {
			break
		}
	}
	return rows.Err()
}
