package records

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store/kv"
)

// table says how one kind of the store's records lies in a table.
type table struct {
	name string
	// prefix starts the keys of its records, as the store and its backups spell them.
	prefix string
	// key and number name the columns that tell a tenant's rows apart. Either may be empty. With both, a record's key is the
	// first, a NUL and the second in hexadecimal.
	key, number string
	// read and written list the other columns. A view has none that are written.
	read, written string
	// encode returns the values of the written columns.
	encode func(record []byte) ([]any, error)
	// decode returns where to scan the read columns to, and a function that then gives the record.
	decode func() (targets []any, record func() ([]byte, error))

	cached, followed, holdable bool
	// keyColumns, oneRow and upsert are parts of queries.
	keyColumns, oneRow, upsert string
}

// tables lists them with the longest prefixes first.
var tables = sync.OnceValue(func() (all []*table) {
	for _, t := range allTables() {
		t.cached, t.followed, t.holdable = slices.Contains(cached, t.name), !slices.Contains(unfollowed, t.name), !slices.Contains(unheld, t.name)
		t.prepare()
		all = append(all, &t)
	}
	slices.SortFunc(all, func(a, b *table) int { return strings.Compare(b.prefix, a.prefix) })
	return all
})

func (t *table) prepare() {
	keys := slices.DeleteFunc([]string{t.key, t.number}, func(column string) bool { return column == "" })
	t.keyColumns = strings.Join(keys, ", ")
	for i, column := range keys {
		t.oneRow += fmt.Sprintf(" AND %s = $%d", column, i+2)
	}
	values := make([]string, 1+len(keys)+len(strings.Split(t.written, ",")))
	for i := range values {
		values[i] = fmt.Sprint("$", i+1)
	}
	t.upsert = fmt.Sprintf("INSERT INTO %s (tenant, %s, %s) VALUES (%s) ON CONFLICT (tenant, %[2]s) DO UPDATE SET (%[3]s) = ROW(excluded.%[5]s)",
		t.name, t.keyColumns, t.written, strings.Join(values, ", "), strings.ReplaceAll(t.written, ", ", ", excluded."))
}

// tableOf returns the table that holds a key, or all the keys with a prefix.
func tableOf(key string) (*table, error) {
	for _, t := range tables() {
		if strings.HasPrefix(key, t.prefix) {
			return t, nil
		}
	}
	return nil, fmt.Errorf("PostgreSQL has no table for the store's record %q", key)
}

// row returns the arguments that pick the row of a key.
func (t *table) row(tenant int32, key string) ([]any, error) {
	key = key[len(t.prefix):]
	if t.number == "" {
		return []any{tenant, postgres.Text(key)}, nil
	} else if t.key == "" {
		number, err := strconv.ParseInt(key, 10, 64)
		return []any{tenant, number}, err
	}
	cut := strings.LastIndexByte(key, 0)
	number, err := strconv.ParseInt(key[cut+1:], 16, 64)
	return []any{tenant, postgres.Text(key[:max(cut, 0)]), number}, err
}

// queue adds a change to a batch.
func (t *table) queue(batch *pgx.Batch, tenant int32, c kv.Change) error {
	if t.written == "" {
		return nil
	}
	row, err := t.row(tenant, c.Key)
	if err == nil && c.Value == nil {
		batch.Queue("DELETE FROM "+t.name+" WHERE tenant = $1"+t.oneRow, row...)
		return nil
	}
	var values []any
	if err == nil {
		values, err = t.encode(c.Value)
	}
	if err != nil {
		return fmt.Errorf("store the record %q: %w", c.Key, err)
	}
	batch.Queue(t.upsert, append(row, values...)...)
	return nil
}

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// selection is some of a tenant's rows: those that meet a condition, whose first argument is the tenant.
type selection struct {
	*table
	condition string
	args      []any
	keysOnly  bool
}

// withPrefix selects at least the rows whose keys start with prefix.
func (t *table) withPrefix(tenant int32, prefix string) selection {
	rest := prefix[len(t.prefix):]
	switch whole, isWhole := strings.CutSuffix(rest, "\x00"); {
	case rest != "" && t.number == "":
		return selection{table: t, condition: fmt.Sprintf(" AND %s >= $2 AND %[1]s < $2 || chr(1114111)", t.key), args: []any{tenant, postgres.Text(rest)}}
	case isWhole && t.key != "":
		return selection{table: t, condition: " AND " + t.key + " = $2", args: []any{tenant, postgres.Text(whole)}}
	}
	return selection{table: t, args: []any{tenant}}
}

// each visits the selected records in any order. With keysOnly, their values are empty.
func (s selection) each(ctx context.Context, db querier, visit func(key string, value []byte) error) error {
	columns := s.keyColumns
	if !s.keysOnly {
		columns += ", " + s.read
	}
	rows, err := db.Query(ctx, "SELECT "+columns+" FROM "+s.name+" WHERE tenant = $1"+s.condition, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		key, value, err := s.scan(rows)
		if err == nil {
			err = visit(key, value)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s selection) scan(row pgx.Rows) (key string, value []byte, err error) {
	var number int64
	var targets []any
	if s.key != "" {
		targets = append(targets, text{&key})
	}
	if s.number != "" {
		targets = append(targets, &number)
	}
	record := func() ([]byte, error) { return []byte{}, nil }
	if !s.keysOnly {
		var fields []any
		fields, record = s.decode()
		targets = append(targets, fields...)
	}
	if err := row.Scan(targets...); err != nil {
		return "", nil, err
	}
	if s.key == "" {
		key = strconv.FormatInt(number, 10)
	} else if s.number != "" {
		key = fmt.Sprintf("%s\x00%08x", key, number)
	}
	value, err = record()
	return s.prefix + key, value, err
}
