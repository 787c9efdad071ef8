package store

import (
	"encoding/json"

	"github.com/knack/knack/core/internal/store/kv"
)

// PutInEachTable stores a blank record under key in each table whose keys are free text.
func (s *Store) PutInEachTable(key string) error {
	for _, t := range append(s.irreplaceable(), s.renewable()...) {
		switch t.keyPrefix() {
		case s.inbox().prefix, s.auditEntries().prefix, s.counts().prefix, s.Tokens().prefix:
			continue
		}
		blank, err := json.Marshal(t.blank())
		if err == nil {
			err = s.db.Write(kv.Change{Key: t.keyPrefix() + key, Value: blank})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
