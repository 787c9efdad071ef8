package fulltext_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/postgres"
	"github.com/knack/knack/core/internal/postgres/searchdb"
	"github.com/knack/knack/internal/pgtest"
)

// TestPostgres runs again, with the index in a database, the tests that are not about the file.
func TestPostgres(t *testing.T) {
	pgtest.Again(t,
		TestBetterMatchesOfALineWin, TestACommonErrorInAPasteDoesNotHideItsRareLine, TestALineThatWasPrintedBeatsOneThatWasTyped,
		TestQueryIsOnlyText, TestFiltersApplyBeforeRanking, TestUpdatedIndexAnswersAsAFreshOne,
		TestUnreadableSessionIsReportedAndTriedAgain, TestMatchIsCutFromALongLine, TestOnlyAHitThatHoldsTheTextHasACure,
		TestAPhraseIsFoundAnywhereInALongEvent,
	)
}

// inDatabase is one process's view of an index in PostgreSQL.
type inDatabase struct {
	*searchdb.Index
	t       *testing.T
	url     string
	tenant  *postgres.Tenant
	history *history
}

func (h *history) inDatabase(t *testing.T) inDatabase { return h.inTenant(t, pgtest.URL(t), "default") }

func (h *history) inTenant(t *testing.T, url, name string) inDatabase {
	db, err := postgres.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(db.Close)
	must(t, db.MakeTenant(t.Context(), name))
	tenant, err := db.Tenant(t.Context(), name)
	must(t, err)
	return inDatabase{searchdb.New(tenant, h), t, url, tenant, h}
}

// store gives the table of sessions a row for each in the history, which changes when the session does.
func (x inDatabase) store() {
	stamps, _ := x.history.Stamps()
	var keys, records []string
	for key, stamp := range stamps {
		keys, records = append(keys, postgres.Text(key)), append(records, fmt.Sprint(stamp))
	}
	x.exec(`
		WITH gone AS (DELETE FROM sessions WHERE tenant = $1 AND session <> ALL ($2))
		INSERT INTO sessions SELECT $1, unnest($2::text[]), '', '', '', NULL, unnest($3::text[])::json
		ON CONFLICT (tenant, session) DO UPDATE SET record = excluded.record`, x.tenant.ID, keys, records)
}

func (x inDatabase) exec(statement string, args ...any) {
	if _, err := x.tenant.Pool.Exec(x.t.Context(), statement, args...); err != nil {
		x.t.Error(err)
	}
}

func (x inDatabase) search(ctx context.Context, q fulltext.Query) ([]fulltext.Hit, fulltext.Status, error) {
	x.store()
	return x.Search(ctx, q, nil)
}

func TestPostgresSearchIndexesOnlyTheNewestOfABacklog(t *testing.T) {
	h := newHistory()
	for i := range 600 {
		h.add(fmt.Sprint("a/", i), 0, ">Paint the shed.")
	}
	x := h.inDatabase(t)
	x.store()
	h.add("a/new", 1, ">A zebra.")
	var read atomic.Int32
	h.onRead = func() { read.Add(1) }
	hits, status, err := x.search(t.Context(), fulltext.Query{Text: "zebra", Limit: 1})
	if must(t, err); namesOf(hits) != "new" || status.Behind == 0 || status.Behind+status.Sessions != 601 {
		t.Errorf("found %q, with %+v", namesOf(hits), status)
	}
	status, err = h.inTenant(t, x.url, "default").Update(t.Context())
	if must(t, err); status.Behind != 0 || status.Sessions != 601 || namesOf(find(t, x, "zebra", fulltext.Filter{})) != "new" || read.Load() != 601 {
		t.Errorf("after %d reads, the index has %+v", read.Load(), status)
	}
}

func TestPostgresUpdatesThatOverlapOrStopDoNoHarm(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	h := someHistory(random)
	first := h.inDatabase(t)
	all := []inDatabase{first, h.inTenant(t, first.url, "default"), h.inTenant(t, first.url, "default")}
	for range 6 {
		for range 80 {
			h.talk(random, fmt.Sprint("a/", random.IntN(150)))
		}
		first.store()
		ctx, stop := context.WithCancel(t.Context())
		var left atomic.Int32
		left.Store(1 + random.Int32N(80))
		h.onRead = func() {
			if left.Add(-1) == 0 {
				stop()
			}
		}
		var updates sync.WaitGroup
		for _, x := range all {
			updates.Go(func() {
				if _, err := x.Update(ctx); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			})
		}
		updates.Wait()
		stop()
		got, err := first.Update(t.Context())
		want, unbuilt := h.inFile(t).Update(t.Context())
		if must(t, errors.Join(err, unbuilt)); got.Totals != want.Totals || got.Behind != 0 {
			t.Fatalf("the index has %+v, and a fresh one %+v", got, want)
		}
		requireSameAnswers(t, h, all[1])
	}
}

func TestPostgresUpdateCannotPutErasedTextBack(t *testing.T) {
	for name, erase := range map[string]string{"forgotten": `DELETE FROM sessions`, "masked": `DELETE FROM events`} {
		t.Run(name, func(t *testing.T) {
			h := newHistory()
			h.add("a/private", 0, ">A secret.")
			x := h.inDatabase(t)
			find(t, x, "secret", fulltext.Filter{})
			h.add("a/private", 1, ">The secret again.")
			x.store()
			x.exec(`INSERT INTO events VALUES ($1, 'a/private', 0, '')`, x.tenant.ID)
			read := false
			h.onRead = func() { x.exec(erase); read = true } // the history still gives the text, as if it had been read just before
			status, err := x.Update(t.Context())
			var parts int
			must(t, errors.Join(err, x.tenant.Pool.QueryRow(t.Context(), `SELECT count(*) FROM search_parts`).Scan(&parts)))
			if !read || parts != 0 || status.Totals != (fulltext.Totals{}) {
				t.Errorf("the index has %d parts, and %+v", parts, status)
			}
		})
	}
}

func TestPostgresTenantsHaveIndexesOfTheirOwn(t *testing.T) {
	ours, theirs := newHistory(), newHistory()
	ours.add("a/same", 0, ">A ledger of ours.")
	theirs.add("a/same", 0, ">A zebra.")
	theirs.add("a/other", 0, ">A ledger of theirs.")
	x := ours.inDatabase(t)
	y := theirs.inTenant(t, x.url, "other")
	for _, filter := range []fulltext.Filter{{}, {Agent: "a"}} {
		found := []string{namesOf(find(t, y, "ledger", filter)), namesOf(find(t, x, "ledger", filter)), namesOf(find(t, x, "zebra", filter))}
		if got := strings.Join(found, ","); got != "other,same," {
			t.Errorf("with %+v, found %s", filter, got)
		}
	}
	if status, err := x.Update(t.Context()); err != nil || status.Sessions != 1 {
		t.Errorf("got %+v, %v", status, err)
	}
}
