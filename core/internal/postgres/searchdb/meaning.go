package searchdb

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/store"
)

// meaning compares the stored vectors with a query's. All have length 1, so the operator <#> gives minus their cosine.
type meaning struct {
	*Index
	size   int
	space  int64
	vector string
}

// Meaning compares the atoms' vectors with that of a query. It returns nil if the vector is missing, or cannot be compared.
func (x *Index) Meaning(space store.Space, vector []float32) fulltext.Meaning {
	if vector = index.Unit(vector, space.Size); vector == nil || space.Size > largestVector {
		return nil
	}
	return meaning{x, space.Size, x.space(space), vectorText(vector)}
}

const (
	// spareAtoms is how many atoms are asked of a graph for each session that is wanted, since one session may have many.
	spareAtoms = 20
	// widestWalk is the most atoms that pgvector finds in a graph.
	widestWalk = 1000
	// mostCompared is how many of a search's candidates have their vectors read.
	mostCompared = 3000
)

// Nearest scans the allowed atoms if there is a filter, since a graph may propose only others.
func (m meaning) Nearest(ctx context.Context, sessions int, allowed map[fulltext.Row]bool) (nearest []fulltext.Row, _ error) {
	walk, args := max(200, sessions*spareAtoms), []any{m.vector, -index.Related, sessions}
	// The space and the size are written out, or the planner would not see that the space's graph fits the query.
	compared := fmt.Sprintf(`SELECT id, embedding::halfvec(%d) <#> (SELECT $1::text::halfvec) AS distance FROM search_vectors WHERE space = %d`, m.size, m.space)
	if allowed != nil {
		atoms := make([]int64, 0, len(allowed))
		for atom := range allowed {
			atoms = append(atoms, int64(atom))
		}
		compared, args = compared+` AND id = ANY ($4)`, append(args, atoms)
	} else if walk <= widestWalk {
		compared += fmt.Sprint(` ORDER BY distance LIMIT `, walk)
	}
	err := m.lookUp(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT set_config('hnsw.ef_search', $1, true)`, strconv.Itoa(min(walk, widestWalk)))
		queueRows(b, &nearest, `
			WITH compared AS MATERIALIZED (`+compared+`)
			SELECT id FROM (SELECT DISTINCT ON (id >> 32) * FROM compared WHERE distance <= $2 ORDER BY id >> 32, distance, id) best
			ORDER BY distance, id LIMIT $3`, args...)
	})
	return nearest, err
}

func (m meaning) Cosines(ctx context.Context, atoms []fulltext.Row) (map[fulltext.Row]float64, error) {
	cosines, compared := map[fulltext.Row]float64{}, make([]int64, min(len(atoms), mostCompared))
	for _, atom := range atoms[len(compared):] {
		cosines[atom] = 0
	}
	for i := range compared {
		compared[i] = int64(atoms[i])
	}
	return cosines, m.lookUp(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT id, embedding <#> (SELECT $1::text::halfvec) FROM search_vectors WHERE id = ANY ($2) AND space = $3`, m.vector, compared, m.space).
			Query(func(rows pgx.Rows) error {
				var atom fulltext.Row
				var distance float64
				_, err := pgx.ForEachRow(rows, []any{&atom, &distance}, func() error {
					cosines[atom] = min(max(-distance, 0), 1)
					return nil
				})
				return err
			})
	})
}
