package store

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/knack/knack/core/internal/store/kv"
)

// Must and Want are for the tests outside the package. Want takes an empty list for none, since the two stores differ in that.
var Must = must

func Want[T any](t *testing.T, wanted T) func(T, error) {
	return want(t, wanted, cmpopts.EquateEmpty())
}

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
