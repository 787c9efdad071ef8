package store

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store/format1"
	"github.com/knack/knack/core/internal/store/kv"
)

// upgrade refuses a store of a newer format, and migrates one of an older format.
// The format number is written last, so a migration that was killed runs again.
func upgrade(db kv.DB) error {
	meta := Table[int]{db, "meta/"}
	found, ok, err := meta.Get("format")
	switch {
	case err != nil || found == Format:
		return err
	case found > Format:
		return fmt.Errorf("it has format %d and this knack reads format %d: upgrade knack", found, Format)
	case ok:
		if err := codeLives(db); err != nil {
			return fmt.Errorf("migrate it from format %d: %w", found, err)
		}
	}
	return meta.Put("format", Format)
}

// codeLives replaces the sentences in each skill's life with codes.
func codeLives(db kv.DB) error {
	lives := newStore(db).Lives
	migrated := map[string]domain.Life{}
	err := db.Scan(lives.prefix, func(key string, data []byte) error {
		var old format1.Life
		// A damaged record is left for `knack check` to report.
		if json.Unmarshal(data, &old) == nil && (old.Reason != "" || len(old.Waiting) > 0) {
			migrated[strings.TrimPrefix(key, lives.prefix)] = old.Coded()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name, life := range migrated {
		if err := lives.Put(name, life); err != nil {
			return err
		}
	}
	return db.Sync()
}
