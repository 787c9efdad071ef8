package searchdb

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/postgres"
)

// lists is the index as [fulltext.Lists].
type lists struct{ *Index }

func (x *Index) lexicon() lexicon { return lexicon(x.tenant.ID) }

func (x lists) Matching(ctx context.Context, p fulltext.Pattern, limit int) (found []fulltext.Row, _ error) {
	query, args := `SELECT id FROM search_parts WHERE tenant = $1 AND terms @@ $2::text::tsquery`, []any{x.tenant.ID, x.lexicon().phrases(p), limit}
	if len(p) > 1 { // ts_match_vq is @@ as a function, which keeps this long query out of the GIN index
		query, args = query+` AND ts_match_vq(terms, (SELECT $4::text::tsquery))`, append(args, x.lexicon().gaps(p))
	}
	err := x.lookUp(ctx, func(b *pgx.Batch) { queueRows(b, &found, query+` LIMIT nullif($3::integer, 0)`, args...) })
	if len(found) == limit {
		return found, err
	}
	slices.Sort(found)
	return slices.Compact(found), err
}

func (x lists) Uses(ctx context.Context, term string) (uses []fulltext.Row, _ error) {
	byBit := make([][]fulltext.Row, countBits)
	err := x.lookUp(ctx, func(b *pgx.Batch) {
		for bit := range byBit {
			queueRows(b, &byBit[bit], `SELECT id + length FROM search_atoms WHERE tenant = $1 AND summary @@ $2::text::tsquery`,
				x.tenant.ID, x.lexicon().of(term, bit).quoted())
		}
	})
	for bit, summaries := range byBit {
		for range 1 << bit {
			uses = append(uses, summaries...)
		}
	}
	slices.Sort(uses)
	return uses, err
}

// partsBetween joins, as p, the parts from one row to another. OFFSET makes the planner look each range up. It cannot tell
// that ranges are short, and would otherwise compare each with all parts.
func partsBetween(first, last string) string {
	return `LATERAL (SELECT * FROM search_parts WHERE id BETWEEN ` + first + ` AND ` + last + ` OFFSET 0) p`
}

func (x lists) Within(ctx context.Context, f fulltext.Filter) (found []fulltext.Row, _ error) {
	since, before := f.Period()
	project := `$2 = ''`
	if f.Project != "" {
		project = `s.project = $2`
	}
	err := x.lookUp(ctx, func(b *pgx.Batch) {
		queueRows(b, &found, `
			SELECT p.id FROM search_sessions s, `+partsBetween("s.number::bigint << 32", "((s.number::bigint + 1) << 32) - 1")+`
			WHERE s.tenant = $1 AND `+project+` AND $3 IN ('', s.agent) AND p.piece = 0 AND p.ended >= $4 AND p.began <= $5`,
			x.tenant.ID, postgres.Text(f.Project), postgres.Text(f.Agent), since, before)
	})
	return found, err
}

func (x lists) Parts(ctx context.Context, wanted []fulltext.Range, visit func(int, string, fulltext.Part)) error {
	firsts, lasts := make([]int64, len(wanted)), make([]int64, len(wanted))
	for i, r := range wanted {
		firsts[i], lasts[i] = int64(r.First), int64(r.Last)
	}
	return x.lookUp(ctx, func(b *pgx.Batch) {
		b.Queue(`
			SELECT r.n - 1, (SELECT session FROM search_sessions WHERE number = (p.id >> 32)::integer),
				p.id, p.start, p.count, p.began, p.ended, p.event, p.prepared, p.passed
			FROM unnest($2::bigint[], $3::bigint[]) WITH ORDINALITY r (low, high, n), `+partsBetween("r.low", "r.high")+`
			WHERE p.tenant = $1 AND p.piece = 0 ORDER BY r.n, p.id`, x.tenant.ID, firsts, lasts,
		).Query(func(rows pgx.Rows) error {
			var i int
			var p fulltext.Part
			var key, event, prepared, passed string
			_, err := pgx.ForEachRow(rows, []any{&i, &key, &p.ID, &p.Start, &p.Count, &p.Began, &p.Ended, &event, &prepared, &passed}, func() error {
				p.Event, p.Cure.Passed = postgres.FromText(event), postgres.FromText(passed)
				p.Cure.Prepared = strings.FieldsFunc(postgres.FromText(prepared), func(r rune) bool { return r == '\n' })
				visit(i, postgres.FromText(key), p)
				return nil
			})
			return err
		})
	})
}
