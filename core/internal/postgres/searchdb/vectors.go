package searchdb

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/store"
)

// pgvector's limits on the size of a halfvec: in a table, and in an HNSW index.
const largestVector, largestInGraph = 16_000, 4000

// space is the number under which the tenant's vectors of one embedder and size are kept. It is above 0.
func (x *Index) space(s store.Space) int64 {
	return int64(xxhash.Sum64String(fmt.Sprintf("%d %d %d %s", x.tenant.ID, index.PassageVersion, s.Size, s.Embedder))>>1 | 1)
}

// unembedded selects the sessions of the tenant $1 that may lack a vector in the space $2. An index cannot serve "<>".
const unembedded = `tenant = $1 AND (embedded < $2 OR embedded > $2)`

// Claim is this process's turn to fetch a session's vectors, so that no other pays for the same ones.
type Claim struct {
	Number, Change int64
	Key            string
}

// Claim returns a batch of the sessions that may lack vectors in a space. End each claim with [Index.PutVectors] or
// [Index.Release]. That of a process which was killed ends after five minutes.
func (x *Index) Claim(space store.Space) (claims []Claim, _ error) {
	err := x.tenant.Do(func(ctx context.Context) (err error) { // a query that was cancelled might leave claims that nobody ends
		rows, _ := x.tenant.Pool.Query(ctx, `
			UPDATE search_sessions SET fetching = now() WHERE number = ANY (ARRAY(
				SELECT number FROM search_sessions WHERE `+unembedded+` AND (fetching IS NULL OR fetching < now() - interval '5 minutes')
				LIMIT $3 FOR UPDATE SKIP LOCKED))
			RETURNING number, change, session`, x.tenant.ID, x.space(space), batchSize) // rows has the error
		claims, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Claim])
		return err
	})
	for i := range claims {
		claims[i].Key = postgres.FromText(claims[i].Key)
	}
	return claims, err
}

// Release ends a claim that is not needed any longer.
func (x *Index) Release(c Claim) error {
	return x.tenant.Do(func(ctx context.Context) error {
		_, err := x.tenant.Pool.Exec(ctx, `UPDATE search_sessions SET fetching = NULL WHERE number = $1`, c.Number)
		return err
	})
}

// PutVectors stores those vectors that a session's passages have, both in the store and where they are searched, unless the
// session has changed since it was claimed. If none is missing, it ends the claim. With no passages, the store keeps what it has.
func (x *Index) PutVectors(ctx context.Context, c Claim, space store.Space, passages []store.Passage, vectors store.Vectors) error {
	record, err := store.VectorsRecord(space, vectors)
	if err != nil {
		return err
	}
	atoms, texts, whole := []int64{}, []string{}, true
	for _, p := range passages {
		whole = whole && vectors[p.Gist] != nil
		if v := index.Unit(vectors[p.Gist], space.Size); v != nil {
			atoms, texts = append(atoms, int64(fulltext.AtomRow(c.Number, p.Number))), append(texts, vectorText(v))
		}
	}
	if len(atoms) > 0 {
		if err := x.ensureGraph(ctx, space); err != nil {
			return err
		}
	}
	return x.begin(ctx, func(tx pgx.Tx) error {
		// Each write of the store locks the tenant's row. So one that erases text has either ended, or will see these vectors.
		if _, err := tx.Exec(ctx, `SELECT FROM tenants WHERE id = $1 FOR SHARE`, x.tenant.ID); err != nil {
			return err
		}
		var unchanged bool
		err := tx.QueryRow(ctx, `
			UPDATE search_sessions SET fetching = CASE WHEN $3 THEN NULL ELSE now() END, embedded = CASE WHEN $3 AND change = $2 THEN $4::bigint ELSE 0 END
			WHERE number = $1 RETURNING change = $2`, c.Number, c.Change, whole, x.space(space)).Scan(&unchanged)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil || !unchanged {
			return err
		}
		var batch pgx.Batch
		if len(passages) > 0 {
			batch.Queue(`
				INSERT INTO session_vectors VALUES ($1, $2, $3) ON CONFLICT (tenant, key) DO UPDATE SET record = excluded.record
				WHERE session_vectors.record::text <> excluded.record::text`, x.tenant.ID, postgres.Text(c.Key), string(record))
			batch.Queue(`DELETE FROM embedded_sessions WHERE tenant = $1 AND key = $2`, x.tenant.ID, postgres.Text(c.Key)) // a note from Badger, now out of date
		}
		batch.Queue(`DELETE FROM search_vectors WHERE id BETWEEN $1 AND $2 AND id <> ALL ($3)`, int64(fulltext.AtomRow(c.Number, 0)), int64(endOf(c.Number)), atoms)
		batch.Queue(`
			INSERT INTO search_vectors AS v SELECT unnest($1::bigint[]), $2, unnest($3::text[])::halfvec
			ON CONFLICT (id) DO UPDATE SET space = excluded.space, embedding = excluded.embedding
			WHERE v.space <> excluded.space OR v.embedding <> excluded.embedding`, atoms, x.space(space), texts)
		return tx.SendBatch(ctx, &batch).Close()
	})
}

// vectorText writes a vector as pgvector reads it.
func vectorText(v []float32) string {
	text := []byte{'['}
	for _, number := range v {
		text = append(strconv.AppendFloat(text, float64(number), 'f', 7, 32), ',')
	}
	return string(text[:len(text)-1]) + "]"
}

// ensureGraph makes a space's HNSW index before its first vector is stored, so that there is nothing to build.
func (x *Index) ensureGraph(ctx context.Context, space store.Space) error {
	if space.Size > largestVector {
		return fmt.Errorf("the endpoint's vectors have %d numbers, and pgvector takes %d at most\nhint: choose another embedding model", space.Size, largestVector)
	} else if space.Size > largestInGraph {
		return nil
	}
	name := fmt.Sprint("search_vectors_", x.space(space))
	var exists bool
	if err := x.tenant.Pool.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, name).Scan(&exists); err != nil || exists {
		return x.tenant.Explain(err)
	}
	return x.begin(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, fmt.Sprintf(`
			LOCK search_vectors IN SHARE ROW EXCLUSIVE MODE;
			CREATE INDEX IF NOT EXISTS %s ON search_vectors USING hnsw ((embedding::halfvec(%d)) halfvec_ip_ops) WHERE space = %d`,
			name, space.Size, x.space(space)))
		return err
	})
}

// Awaited counts the atoms of the sessions that may lack vectors in a space. A session that is not indexed yet counts as one.
func (x *Index) Awaited(ctx context.Context, space store.Space) (atoms int, _ error) {
	err := x.tenant.Pool.QueryRow(ctx, `SELECT coalesce(sum(greatest(1, cardinality(digests))), 0) FROM search_sessions WHERE `+unembedded,
		x.tenant.ID, x.space(space)).Scan(&atoms)
	return atoms, x.tenant.Explain(err)
}

// Awaits reports whether an atom has no vector in a space yet.
func (x *Index) Awaits(ctx context.Context, space store.Space, atom fulltext.Atom) (awaits bool, _ error) {
	err := x.tenant.Pool.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM search_sessions WHERE `+unembedded+` AND session = $3
			AND NOT EXISTS (SELECT FROM search_vectors WHERE id = (number::bigint << 32) + $4 AND space = $2))`,
		x.tenant.ID, x.space(space), postgres.Text(atom.Session), int64(fulltext.AtomRow(0, atom.Number))).Scan(&awaits)
	return awaits, x.tenant.Explain(err)
}
