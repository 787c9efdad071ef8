// Package repos keeps the git objects and refs of a tenant's skills in PostgreSQL.
package repos

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/postgres"
)

// changeKey stands for all skills in the log of changes. A skill's name would stay there after the skill was forgotten.
const changeKey = "git"

// stampChanged is the code of the error that the function require_stamp raises.
const stampChanged = "KN002"

// Repos is a tenant's [library.Database].
type Repos struct{ tenant *postgres.Tenant }

// Of returns a tenant's repositories.
func Of(tenant *postgres.Tenant) Repos { return Repos{tenant} }

// Follow implements [library.Database].
func (r Repos) Follow(changed func()) {
	r.tenant.Follow(func(c postgres.Changes) {
		if c.All || slices.Contains(c.Keys, changeKey) {
			changed()
		}
	})
}

// each runs a query whose first argument is the tenant, and calls visit when it has scanned a row into targets.
func (r Repos) each(query string, args, targets []any, visit func()) error {
	return r.tenant.Do(func(ctx context.Context) error {
		rows, _ := r.tenant.Pool.Query(ctx, query, append([]any{r.tenant.ID}, args...)...) // rows has the error
		_, err := pgx.ForEachRow(rows, targets, func() error {
			visit()
			return nil
		})
		return err
	})
}

// Stamps implements [library.Database].
func (r Repos) Stamps() (map[string]string, error) {
	stamps := map[string]string{}
	var name, stamp string
	return stamps, r.each(`SELECT skill, stamp FROM git_repositories WHERE tenant = $1`, nil, []any{&name, &stamp}, func() { stamps[name] = stamp })
}

// States implements [library.Database].
func (r Repos) States(names []string) (map[string]library.State, error) {
	states := map[string]library.State{}
	var name string
	var s library.State
	return states, r.each(`
		SELECT skill, stamp, moved, (SELECT json_object_agg(name, target) FROM git_refs WHERE tenant = r.tenant AND skill = r.skill)
		FROM git_repositories r WHERE tenant = $1 AND skill = ANY($2)`,
		[]any{names}, []any{&name, &s.Stamp, &s.Moved, &s.Refs}, func() { states[name], s = s, library.State{} })
}

// Objects implements [library.Database].
func (r Repos) Objects(name string, kinds []string, id string) (objects []library.Object, _ error) {
	var o library.Object
	err := r.each(`SELECT id, kind, content FROM git_objects WHERE tenant = $1 AND skill = $2 AND (kind = ANY($3) OR id = $4)`,
		[]any{name, kinds, id}, []any{&o.ID, &o.Kind, &o.Content}, func() { objects = append(objects, o) })
	return objects, err
}

// Write implements [library.Database].
func (r Repos) Write(name string, change library.Change) error {
	err := r.tenant.Write([]string{changeKey}, func(batch *pgx.Batch) error {
		batch.Queue(`SELECT require_stamp($1, $2, $3)`, r.tenant.ID, name, change.Was)
		queue(batch, r.tenant.ID, name, change)
		return nil
	})
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == stampChanged {
		return fault.Moved("another process has just changed it, so nothing was changed\nhint: try again")
	}
	return err
}

// queue adds the statements of a change to a batch.
func queue(batch *pgx.Batch, tenant int32, name string, change library.Change) {
	if change.Now.Stamp == "" {
		batch.Queue(`DELETE FROM git_repositories WHERE tenant = $1 AND skill = $2`, tenant, name)
		return
	}
	batch.Queue(`
		INSERT INTO git_repositories VALUES ($1, $2, $3, coalesce($4::json, '{}'))
		ON CONFLICT (tenant, skill) DO UPDATE SET stamp = excluded.stamp, moved = excluded.moved`, tenant, name, change.Now.Stamp, change.Now.Moved)
	for _, o := range change.Added {
		batch.Queue(`INSERT INTO git_objects VALUES ($1, $2, $3, $4, coalesce($5::bytea, '')) ON CONFLICT DO NOTHING`, tenant, name, o.ID, o.Kind, o.Content)
	}
	if len(change.Removed) > 0 {
		batch.Queue(`DELETE FROM git_objects WHERE tenant = $1 AND skill = $2 AND id = ANY($3)`, tenant, name, change.Removed)
	}
	batch.Queue(`DELETE FROM git_refs WHERE tenant = $1 AND skill = $2`, tenant, name)
	batch.Queue(`INSERT INTO git_refs SELECT $1, $2, key, value FROM json_each_text($3)`, tenant, name, change.Now.Refs)
}

// Replace makes a tenant's repositories, in tx, those of some skills in another library.
// The caller starts a new era in tx, which tells the other processes.
func Replace(ctx context.Context, tx pgx.Tx, tenant int32, from *library.Library, skills []string) error {
	if _, err := tx.Exec(ctx, `DELETE FROM git_repositories WHERE tenant = $1`, tenant); err != nil {
		return err
	}
	for _, name := range skills {
		whole, err := from.Export(name)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		queue(&batch, tenant, name, whole)
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
	}
	return nil
}
