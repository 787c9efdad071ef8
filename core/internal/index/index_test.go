package index

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func found(hits []Hit) string {
	var names []string
	for _, h := range hits {
		names = append(names, h.Group+h.ID)
	}
	return strings.Join(names, " ")
}

func TestSearchByWords(t *testing.T) {
	x := NewWords()
	x.Put("a", []Doc{{ID: "1", Text: "fix the build"}, {ID: "2", Text: "fix loadUserSettings in the build"}})
	x.Put("b", []Doc{{ID: "1", Text: "fix the flaky upload"}})
	x.Put("c", []Doc{{ID: "1", Text: "修复数据库的迁移脚本"}, {ID: "2", Text: "ログイン画面のテストを直す"}})
	x.Put("d", []Doc{{ID: "1", Text: "kubernetes"}})
	for query, want := range map[string]string{
		"user settings": "a2", "build": "a1", "fix upload": "b1 a1", "数据库": "c1", "テスト": "c2",
		"kubernetes": "d1", "zebra": "", "the": "",
	} {
		if got := found(x.Search(Query{Text: query, Limit: 5})); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

func TestWordsAndVectorsAreFused(t *testing.T) {
	x := New(2)
	x.Put("both", []Doc{{Text: "cache", Vector: []float32{3, 0}}})
	x.Put("vector", []Doc{{Text: "memo", Vector: []float32{1, 0}}})
	x.Put("words", []Doc{{Text: "cache", Vector: []float32{0, 1}}})
	x.Put("neither", []Doc{{Text: "memo", Vector: []float32{0.1, 1}}})
	if got := found(x.Search(Query{Text: "cache", Vector: []float32{1, 0}, MinCosine: Related, Limit: 9})); got != "both vector words" {
		t.Errorf("found %q", got)
	}
}

func TestBadVectorsLeaveTheWords(t *testing.T) {
	x := New(2)
	bad := [][]float32{nil, {}, {0, 0}, {1}, {1, 2, 3}, {float32(math.NaN()), 1}, {float32(math.Inf(1)), 1}}
	for i, v := range bad {
		x.Put(strconv.Itoa(i), []Doc{{Text: "cache", Vector: v}})
	}
	for _, v := range append(bad, []float32{1, 0}) {
		if hits := x.Search(Query{Text: "cache", Vector: v, Limit: 9}); len(hits) != len(bad) || !(hits[0].Score > 0) {
			t.Errorf("%v found %v", v, hits)
		}
	}
	if got := x.Stats().Awaited; got != 1 {
		t.Errorf("%d docs await a vector, want 1", got)
	}
}

func TestReplacedDocsLeaveNoTrace(t *testing.T) {
	fresh, used := NewWords(), NewWords()
	for i := range 200 {
		used.Put(strconv.Itoa(i%7), []Doc{{Text: "cache old" + strconv.Itoa(i)}})
	}
	for i := range 7 {
		docs := []Doc{{Text: "cache" + strings.Repeat(" new", i)}}[:i%2]
		fresh.Put(strconv.Itoa(i), docs)
		used.Put(strconv.Itoa(i), docs)
	}
	q := Query{Text: "cache new old199", Limit: 9}
	if got, want := used.Search(q), fresh.Search(q); len(want) != 3 || !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
	if len(used.slots) > 20 || len(used.words.lists) > 10 {
		t.Errorf("3 docs take %d slots and %d terms", len(used.slots), len(used.words.lists))
	}
}

const testSize = 16

func vectorOf(i int) []float32 {
	random := rand.New(rand.NewPCG(uint64(i), 0))
	v := make([]float32, testSize)
	for j := range v {
		v[j] = float32(random.NormFloat64())
	}
	return v
}

func fill(x *Index, from, to int) {
	for i := from; i < to; i++ {
		x.Put(strconv.Itoa(i), []Doc{{Vector: vectorOf(i)}})
	}
}

func TestGraphsFollowTheDocs(t *testing.T) {
	if !hasGraphs {
		t.Skip("every vector is scanned here")
	}
	x, scanned := New(testSize), New(testSize)
	check := func(stage string, want Stats) {
		t.Helper()
		if err := x.Build(t.Context()); err != nil {
			t.Fatal(err)
		}
		if want.Groups = want.Docs; x.Stats() != want {
			t.Errorf("%s: got %+v, want %+v", stage, x.Stats(), want)
		}
		right := 0
		for i := range 50 {
			q := Query{Vector: vectorOf(-1 - i), Limit: 10}
			exact := scanned.Search(q)
			for _, h := range x.Search(q) {
				if scanned.groups[h.Group] == nil {
					t.Fatalf("%s: found %s, which was removed", stage, h.Group)
				} else if slices.Contains(exact, h) {
					right++
				}
			}
		}
		if right < 475 {
			t.Errorf("%s: found %d of the 500 nearest", stage, right)
		}
	}
	add := func(from, to int) { fill(x, from, to); fill(scanned, from, to) }
	remove := func(from, to int) {
		for i := from; i < to; i++ {
			x.Put(strconv.Itoa(i), nil)
			scanned.Put(strconv.Itoa(i), nil)
		}
	}
	add(0, 1000)
	check("built", Stats{Docs: 1000, InGraphs: 1000, Graphs: 1})
	add(0, 1100)
	check("a few more are scanned", Stats{Docs: 1100, InGraphs: 1000, Graphs: 1})
	add(1100, 1400)
	check("more make one larger graph", Stats{Docs: 1400, InGraphs: 1400, Graphs: 1})
	remove(0, 300)
	check("some are removed", Stats{Docs: 1100, InGraphs: 1100, Graphs: 1})
	remove(300, 1300)
	check("too few are left for a graph", Stats{Docs: 100})
}

func TestStoppedBuildLeavesTheScan(t *testing.T) {
	x := New(testSize)
	fill(x, 0, smallestGraph)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := x.Build(ctx); hasGraphs && !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got := found(x.Search(Query{Vector: vectorOf(7), Limit: 1})); got != "7" {
		t.Errorf("found %q", got)
	}
}

func TestSearchBesideChangesAndBuilds(t *testing.T) {
	x := New(testSize)
	fill(x, 0, 300)
	var group sync.WaitGroup
	group.Go(func() {
		for i := 1; i < 600; i++ {
			x.Put(strconv.Itoa(i), nil)
			fill(x, 299+i, 300+i)
		}
	})
	for range 2 {
		group.Go(func() {
			for range 20 {
				if err := x.Build(t.Context()); err != nil {
					t.Error(err)
				}
				if hits := x.Search(Query{Vector: vectorOf(0), Limit: 3}); len(hits) != 3 {
					t.Errorf("found %v", hits)
				}
			}
		})
	}
	group.Wait()
	if got := x.Stats().Docs; got != 300 {
		t.Errorf("%d docs are left, want 300", got)
	}
}
