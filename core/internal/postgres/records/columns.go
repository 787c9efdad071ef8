package records

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/knack/knack/core/internal/postgres"
)

// columnsOf completes a table whose columns are the fields of its records. Fields returns pointers to them, in that order.
func columnsOf[T any](t table, columns string, fields func(*T) []any) table {
	t.read, t.written, t.encode, t.decode = columns, columns, encoder(fields), decoder(fields)
	return t
}

func encoder[T any](fields func(*T) []any) func([]byte) ([]any, error) {
	return func(data []byte) ([]any, error) {
		var record T
		if err := json.Unmarshal(data, &record); err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
		return fields(&record), nil
	}
}

func decoder[T any](fields func(*T) []any) func() ([]any, func() ([]byte, error)) {
	return func() ([]any, func() ([]byte, error)) {
		var record T
		return fields(&record), func() ([]byte, error) { return json.Marshal(record) }
	}
}

// asStored reads a record that is one column.
func asStored() ([]any, func() ([]byte, error)) {
	var value []byte
	return []any{&value}, func() ([]byte, error) { return value, nil }
}

// text is a string in a text column, whatever bytes it holds.
type text struct{ *string }

func (t text) TextValue() (pgtype.Text, error) {
	return pgtype.Text{String: postgres.Text(*t.string), Valid: true}, nil
}

func (t text) ScanText(v pgtype.Text) error {
	*t.string = postgres.FromText(v.String)
	return nil
}

// instant is a time that is read in UTC.
type instant struct{ at *time.Time }

func (i instant) TimestamptzValue() (pgtype.Timestamptz, error) {
	return pgtype.Timestamptz{Time: *i.at, Valid: true}, nil
}

func (i instant) ScanTimestamptz(v pgtype.Timestamptz) error {
	*i.at = v.Time.UTC()
	return nil
}

// optionalInstant is an [instant] that is NULL when it is zero.
type optionalInstant instant

func (i optionalInstant) TimestamptzValue() (pgtype.Timestamptz, error) {
	return pgtype.Timestamptz{Time: *i.at, Valid: !i.at.IsZero()}, nil
}

func (i optionalInstant) ScanTimestamptz(v pgtype.Timestamptz) error {
	return instant(i).ScanTimestamptz(v)
}
