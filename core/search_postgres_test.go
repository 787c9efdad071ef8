package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/knack/knack/core"
	"github.com/knack/knack/internal/modeltest"
	"github.com/knack/knack/internal/pgtest"
	"github.com/knack/knack/internal/testcache"
	"github.com/knack/knack/sdk/client"
)

// TestPostgresSearch runs again, on a hub in a database, the tests of search that are not about the home's files.
func TestPostgresSearch(t *testing.T) {
	pgtest.Again(t,
		TestSearchTellsWhatCuredAFailure, TestSearchCoversEachKindOfEventButKnacksOwn, TestVectorsAreFetchedOnceInBatches,
		TestAnotherEmbedderReindexes, TestVectorsThatAFaultStopsStayPending, TestVectorsLeaveTokensForSkills,
		TestIgnoredTrajectoryLeavesTheIndex, TestSearchBesidePasses, TestFiltersApplyBeforeVectorsAreRanked,
	)
}

func openHubIn(t *testing.T, home, database string) *core.Hub {
	t.Helper()
	must(t, testcache.Share(filepath.Join(home, ".knack")))
	env := map[string]string{"HOME": home, "USERPROFILE": home, "KNACK_DATABASE_URL": database}
	hub, err := core.Open(t.Context(), core.Options{Getenv: func(name string) string { return env[name] }})
	must(t, err)
	t.Cleanup(func() { must(t, hub.Close()) })
	return hub
}

// beside opens the searcher's database again, as a process on another machine would.
func (s *searcher) beside(settings string) *searcher {
	other := &searcher{T: s.T, home: tempDir(s.T), server: s.server, database: s.database}
	must(s.T, testcache.Share(filepath.Join(other.home, ".knack")))
	other.restart(settings, nil)
	s.Cleanup(func() { must(s.T, other.hub.Close()) })
	return other
}

// count runs a query that gives one number.
func (s *searcher) count(query string) int { return pgtest.Value[int](s.T, s.database, query) }

func TestPostgresSearchSharesVectorsAndLeavesTheHomeAlone(t *testing.T) {
	s := newSearcher(t, "")
	own := filepath.Join(s.home, ".knack", "index", "sessions.db")
	must(t, os.MkdirAll(filepath.Dir(own), 0o700))
	must(t, os.WriteFile(own, []byte("a person's own"), 0o600))
	for i := range 100 {
		s.work(fmt.Sprint("chore", i), fmt.Sprintf("> Tidy shelf number %d.", i))
	}
	s.learn()
	s.restart(withEndpoint, nil)
	other := s.beside(withEndpoint)
	var both sync.WaitGroup
	for _, one := range []*searcher{s, other} {
		both.Go(func() {
			if _, err := one.hub.Search().SearchTrajectories(t.Context(), client.SearchRequest{Query: "page"}); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	s.learn()
	other.learn()
	if result := other.finds("latency", "speed"); result.Pending != 0 || result.Searched != 102 || s.sent("Tidy shelf") != 100 {
		t.Errorf("%d of 100 tasks were sent, and the result is %+v", s.sent("Tidy shelf"), result)
	}

	forgetSession(t, s.hub, "speed")
	for _, table := range []string{"search_parts", "search_atoms", "search_vectors", "session_vectors"} {
		if n := s.count("SELECT count(*) FROM " + table); n != 101 {
			t.Errorf("%s has %d rows after a session was forgotten", table, n)
		}
	}
	other.finds("slow latency", "")
	_, err := s.hub.Search().Reindex(t.Context(), client.ReindexRequest{})
	must(t, err)
	if data, _ := os.ReadFile(own); string(data) != "a person's own" {
		t.Errorf("the home's index is now %.40q", data)
	}
}

func TestPostgresSearchLosesMaskedTextAtOnce(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	s.work("long", "> Count the "+strings.Repeat("red and the green ", 50)+"apples.")
	s.learn()
	s.finds("latency", "speed")
	masked := s.beside("ingest: {mask_patterns: [slow]}\n")
	const ofSpeed = " WHERE id >> 32 = (SELECT number FROM search_sessions WHERE session LIKE '%speed')"
	if n := s.count("SELECT (SELECT count(*) FROM search_parts" + ofSpeed + ") + (SELECT count(*) FROM search_vectors" + ofSpeed + ")"); n != 0 {
		t.Errorf("the masked session has %d rows", n)
	}
	masked.finds("slow", "")
	masked.finds("find", "speed")
}

func TestPostgresSearchKeepsNoVectorOfWhatIsForgottenMeanwhile(t *testing.T) {
	s := newSearcher(t, "")
	s.learn()
	other := s.beside(withEndpoint)
	var once sync.Once
	s.server.Handle(func(r modeltest.Request) modeltest.Reply {
		once.Do(func() {
			if _, err := s.hub.Maintenance().Forget(t.Context(), client.ForgetRequest{Trajectory: "speed"}); err != nil {
				t.Error(err)
			}
		})
		return byTopic(2)(r)
	})
	_, err := other.hub.Search().Reindex(t.Context(), client.ReindexRequest{})
	must(t, err)
	if n := s.count("SELECT (SELECT count(*) FROM search_vectors) + (SELECT count(*) FROM session_vectors)"); n != 2 || s.sent("Find why") != 1 {
		t.Errorf("one session has %d rows of vectors, and the other was sent %d times", n, s.sent("Find why"))
	}
}

// restore puts a backup in the place of the searcher's store, and starts knack again.
func (s *searcher) restore(backup string) {
	if s.hub != nil {
		must(s.T, s.hub.Close())
	}
	env := map[string]string{"HOME": s.home, "USERPROFILE": s.home, "KNACK_DATABASE_URL": s.database}
	_, err := core.Restore(s.Context(), core.Options{Getenv: func(name string) string { return env[name] }}, client.RestoreRequest{Path: backup, Replace: true})
	must(s.T, err)
	s.hub = nil
	s.restart(withEndpoint, nil)
}

func TestPostgresSearchKeepsItsVectorsThroughBackups(t *testing.T) {
	s := newSearcher(t, withEndpoint)
	s.learn()
	s.finds("latency", "speed")
	inBadger := &searcher{T: t, home: tempDir(t), server: s.server}
	must(t, testcache.Share(filepath.Join(inBadger.home, ".knack")))
	inBadger.restore(backUp(t, s.hub))
	t.Cleanup(func() { must(t, inBadger.hub.Close()) })
	inBadger.finds("latency", "speed")

	s.work("replaced", "> Count the slow apples.")
	s.learn()
	s.finds("latency", "replaced speed")
	s.restore(backUp(t, inBadger.hub))
	if n := s.count("SELECT (SELECT count(*) FROM search_parts) + (SELECT count(*) FROM search_vectors)"); n != 0 {
		t.Errorf("%d rows outlived the store that they were made from", n)
	}
	_, err := s.hub.Search().Reindex(t.Context(), client.ReindexRequest{})
	must(t, err)
	if result := s.finds("latency", "speed"); result.Pending != 0 || s.sent("Find why") != 1 {
		t.Errorf("the task was sent %d times, and the result is %+v", s.sent("Find why"), result)
	}
}

func TestPostgresSearchTakesVectorsOfAnySize(t *testing.T) {
	for size, graphs := range map[int]int{3072: 1, 4096: 0} {
		s := newSearcher(t, withEndpoint)
		s.server.Handle(byTopic(size))
		s.learn()
		if s.finds("latency", "speed"); s.count(`SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hnsw%'`) != graphs {
			t.Errorf("vectors of size %d do not have %d graphs", size, graphs)
		}
	}
}
