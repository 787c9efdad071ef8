package searchdb

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/postgres"
)

var (
	atomColumns = []string{"id", "tenant", "length", "parts", "summary"}
	partColumns = []string{"id", "piece", "tenant", "began", "ended", "start", "count", "event", "prepared", "passed", "terms"}
)

// sessionRows is what is to be written for one session.
type sessionRows struct {
	due
	agent, project string
	digests        []int64
	unread         error
	// outdated covers all its rows but those of the atoms that have not changed.
	outdated     []fulltext.Range
	atoms, parts [][]any
}

func (x *Index) rowsOf(d due, e fulltext.Entry) sessionRows {
	s := sessionRows{due: d, agent: postgres.Text(e.Agent), project: postgres.Text(e.Project), digests: []int64{}, unread: e.Unread}
	from := fulltext.AtomRow(d.Number, 0)
	for n, a := range e.Atoms {
		atom := fulltext.AtomRow(d.Number, n)
		if s.digests = append(s.digests, a.Digest); a.Unchanged {
			if from < atom {
				s.outdated = append(s.outdated, fulltext.Range{First: from, Last: atom - 1})
			}
			from = atom.EndOfAtom() + 1
			continue
		}
		s.atoms = append(s.atoms, []any{int64(atom), x.tenant.ID, a.Length, len(a.Parts), x.lexicon().summary(a.Summary)})
		for _, p := range a.Parts {
			event, prepared, passed := postgres.Text(p.Event), postgres.Text(strings.Join(p.Cure.Prepared, "\n")), postgres.Text(p.Cure.Passed)
			for piece, terms := range x.lexicon().pieces(p.Text) {
				s.parts = append(s.parts, []any{int64(atom | p.ID), piece, x.tenant.ID, p.Began, p.Ended, p.Start, p.Count, event, prepared, passed, terms})
			}
		}
	}
	s.outdated = append(s.outdated, fulltext.Range{First: from, Last: endOf(d.Number)})
	return s
}

// write stores, as one transaction, those of the sessions that nobody has changed or indexed since they were selected.
// It waits for no session's lock, so it cannot deadlock with a pass.
func (x *Index) write(ctx context.Context, all []sessionRows) (written int, _ error) {
	numbers, changes := make([]int64, len(all)), make([]int64, len(all))
	for i, s := range all {
		numbers[i], changes[i] = s.Number, s.Change
	}
	err := x.begin(ctx, func(tx pgx.Tx) error {
		var locked []int64
		err := tx.QueryRow(ctx, `SELECT ARRAY(
			SELECT number FROM search_sessions WHERE number = ANY ($1) AND change = ANY ($2) AND state <> 'indexed' FOR UPDATE SKIP LOCKED)`,
			numbers, changes).Scan(&locked)
		if written = len(locked); err != nil || written == 0 {
			return err
		}
		return x.replace(ctx, tx, slices.DeleteFunc(all, func(s sessionRows) bool { return !slices.Contains(locked, s.Number) }))
	})
	return written, err
}

func (x *Index) replace(ctx context.Context, tx pgx.Tx, all []sessionRows) error {
	var batch pgx.Batch
	var atoms, parts [][]any
	for _, s := range all {
		state := "indexed"
		if s.unread != nil {
			state = "unread"
		}
		batch.Queue(`UPDATE search_sessions SET state = $2, agent = $3, project = $4, digests = $5 WHERE number = $1`, s.Number, state, s.agent, s.project, s.digests)
		for _, r := range s.outdated {
			batch.Queue(`SELECT search_delete_words($1, $2)`, int64(r.First), int64(r.Last))
		}
		atoms, parts = append(atoms, s.atoms...), append(parts, s.parts...)
	}
	// The rows of the totals are summed up into one.
	batch.Queue(`
		WITH gone AS (DELETE FROM search_totals WHERE ctid = ANY (ARRAY(SELECT ctid FROM search_totals WHERE tenant = $1 FOR UPDATE SKIP LOCKED)) RETURNING *)
		INSERT INTO search_totals SELECT tenant, sum(sessions), sum(atoms), sum(parts), sum(terms) FROM gone GROUP BY tenant`, x.tenant.ID)
	// If a crash of the server loses this transaction, its sessions are due again.
	batch.Queue(`SET LOCAL synchronous_commit = off`)
	err := tx.SendBatch(ctx, &batch).Close()
	if err == nil {
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"search_atoms"}, atomColumns, pgx.CopyFromRows(atoms))
	}
	if err == nil {
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"search_parts"}, partColumns, pgx.CopyFromRows(parts))
	}
	return err
}
