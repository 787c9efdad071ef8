// Package records keeps a tenant's store in PostgreSQL: each kind of record in a table of its own, and each of the store's
// operations as one transaction.
package records

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
)

// Records is a tenant's [store.Shared].
type Records struct {
	tenant *postgres.Tenant
	caches map[*table]*cache
	held   held
	// follower is the store's journal.
	follower func(keys []string, all bool)

	// waiting is held by the upload that waits in the database for a pause to end.
	waiting sync.Mutex

	// idleSeries holds the series of receipts that no upload is using. With one each, uploads need not wait for each other.
	mu         sync.Mutex
	idleSeries []string
}

// Open returns a tenant's store.
func Open(tenant *postgres.Tenant) (*store.Store, error) {
	r := &Records{tenant: tenant, caches: map[*table]*cache{}}
	for _, t := range tables() {
		if t.cached {
			r.caches[t] = &cache{}
		}
	}
	tenant.HoldBack(r.Sync)
	s, err := store.OpenShared(r)
	if err == nil {
		tenant.Follow(r.changedElsewhere)
	}
	return s, err
}

// Follow implements [store.Shared].
func (r *Records) Follow(changed func(keys []string, all bool)) { r.follower = changed }

func (r *Records) changedElsewhere(c postgres.Changes) {
	r.expire(c.Keys, c.All)
	r.follower(c.Keys, c.All)
}

// Refresh implements [store.Operations].
func (r *Records) Refresh(ctx context.Context) error { return r.tenant.Refresh(ctx) }

// Close does nothing, since the tenants share their connections.
func (*Records) Close() error { return nil }

// Get returns a record.
func (r *Records) Get(key string) (value []byte, ok bool, err error) {
	t, err := tableOf(key)
	if err != nil {
		return nil, false, err
	}
	if value, isHeld := r.held.get(t, key); isHeld {
		return value, value != nil, nil
	}
	if t.cached {
		all, err := r.caches[t].all(r, t)
		return all[key], all[key] != nil, err
	}
	if t.name == sessionsTable {
		value, err = r.held.session(key, func() ([]byte, error) { return r.read(t, key) })
	} else {
		value, err = r.read(t, key)
	}
	return value, value != nil, err
}

// read returns a record as the database has it, or nil.
func (r *Records) read(t *table, key string) ([]byte, error) {
	row, err := t.row(r.tenant.ID, key)
	if err != nil {
		return nil, err
	}
	found, err := r.collect(selection{table: t, condition: t.oneRow, args: row})
	return found[key], err
}

func (r *Records) collect(s selection) (map[string][]byte, error) {
	found := map[string][]byte{}
	return found, r.tenant.Do(func(ctx context.Context) error {
		return s.each(ctx, r.tenant.Pool, func(key string, value []byte) error {
			found[key] = value
			return nil
		})
	})
}

// Scan visits the records of one table whose keys start with prefix, in order. With no prefix it visits a snapshot of all
// tables, in any order.
func (r *Records) Scan(prefix string, visit func(string, []byte) error) error {
	if prefix == "" {
		return r.scanAll(visit)
	}
	found, err := r.withPrefix(prefix, false)
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if err == nil {
			err = visit(key, found[key])
		}
	}
	return err
}

// Keys returns the keys of one table that start with prefix, in order.
func (r *Records) Keys(prefix string) ([]string, error) {
	found, err := r.withPrefix(prefix, true)
	return slices.Sorted(maps.Keys(found)), err
}

func (r *Records) withPrefix(prefix string, keysOnly bool) (found map[string][]byte, err error) {
	t, err := tableOf(prefix)
	if err != nil {
		return nil, err
	}
	unstored := r.held.withPrefix(t, prefix) // first, since they may be stored at any moment
	if t.cached {
		found, err = r.caches[t].all(r, t)
		found = maps.Clone(found)
	} else {
		s := t.withPrefix(r.tenant.ID, prefix)
		s.keysOnly = keysOnly
		found, err = r.collect(s)
	}
	if err != nil {
		return nil, err
	}
	maps.Copy(found, unstored)
	maps.DeleteFunc(found, func(key string, value []byte) bool { return value == nil || !strings.HasPrefix(key, prefix) })
	return found, nil
}

func (r *Records) scanAll(visit func(string, []byte) error) error {
	if err := r.Sync(); err != nil {
		return err
	}
	ctx := context.Background() // it takes as long as the store is large
	var refused error
	err := pgx.BeginTxFunc(ctx, r.tenant.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		for _, t := range tables() {
			err := t.withPrefix(r.tenant.ID, t.prefix).each(ctx, tx, func(key string, value []byte) error {
				refused = visit(key, value)
				return refused
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if refused != nil {
		return refused
	}
	return r.tenant.Explain(err)
}
