package store

import (
	"bytes"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/knack/knack/core/internal/store/kv"
)

// A dump is a series of pieces, each of which holds whole records: a key and then a value, both prefixed by their length as a
// varint. The format does not depend on Badger's files, so it survives changes to them.

// Dump passes a consistent snapshot of all records to emit, piece by piece. A piece is valid only during its call.
func (s *Store) Dump(emit func(piece []byte) error) error {
	const pieceSize = 4 << 20
	var piece []byte
	err := s.EachRecord(func(key string, value []byte) error {
		if len(piece) >= pieceSize {
			if err := emit(piece); err != nil {
				return err
			}
			piece = piece[:0]
		}
		piece = protowire.AppendBytes(protowire.AppendString(piece, key), value)
		return nil
	})
	if err != nil {
		return err
	}
	return emit(piece)
}

// EachRecord visits all records as a dump holds them. A value is valid only during its visit.
func (s *Store) EachRecord(visit func(key string, value []byte) error) error {
	return s.db.Scan("", visit)
}

// Loader fills a new store from a dump.
type Loader struct{ db kv.Badger }

// NewLoader creates a store in dir.
func NewLoader(dir string) (*Loader, error) {
	db, err := kv.OpenBadger(dir)
	if err != nil {
		return nil, err
	}
	return &Loader{db}, nil
}

// ErrDamagedDump reports a piece that [Store.Dump] did not write.
var ErrDamagedDump = errors.New("a piece of the store is malformed")

// Add stores the records of a piece.
func (l *Loader) Add(piece []byte) error {
	if err := kv.NeedRoom(l.db.Dir, kv.RoomToWrite); err != nil {
		return err
	}
	batch := l.db.DB.NewWriteBatch()
	defer batch.Cancel()
	for len(piece) > 0 {
		key, n := protowire.ConsumeBytes(piece)
		if n < 0 || len(key) == 0 {
			return ErrDamagedDump
		}
		value, m := protowire.ConsumeBytes(piece[n:])
		if m < 0 {
			return ErrDamagedDump
		}
		if err := batch.Set(bytes.Clone(key), bytes.Clone(value)); err != nil {
			return err
		}
		piece = piece[n+m:]
	}
	return batch.Flush()
}

// Close makes the store durable, and leaves it for [Open].
func (l *Loader) Close() error { return errors.Join(l.db.Sync(), l.db.Close()) }

// Empty reports whether the store is known to hold nothing but its format.
func (s *Store) Empty() bool {
	return s.db.Scan("", func(key string, _ []byte) error {
		if strings.HasPrefix(key, "meta/") {
			return nil
		}
		return errors.New("it has a record")
	}) == nil
}
