//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/knack/knack/core/internal/index"
)

// The targets.
const (
	leastRecall = 0.95
	longestP95  = 50 * time.Millisecond
)

// vectorSet is vectors to index, and others to look for.
type vectorSet struct {
	name             string
	vectors, queries [][]float32
}

func reportRecall(ctx context.Context, sets ...vectorSet) error {
	table := newTable("Nearest vectors through the graphs, against an exact scan; times are median and p95",
		"vectors\tnumber\tgraphs\tbuild's CPU\trecall@10\tgraphs' time\tscan's time\tgraphs' CPU\tscan's CPU\tfaster\tmemory")
	var errs []error
	for _, set := range sets {
		errs = append(errs, set.measure(ctx, table))
	}
	errs = append(errs, synthetic("synthetic, overlapping clusters", 1.5).measure(ctx, table))
	errs = append(errs, synthetic("synthetic, isolated clusters", 0.5).measure(ctx, table))
	return errors.Join(append(errs, table.Flush())...)
}

// synthetic returns vectors in clusters of about 50, and queries drawn the same way.
// Spread is the ratio of a vector's distance from its centre to the centre's length.
func synthetic(name string, spread float32) vectorSet {
	const count, queries, size = 50_000, 200, 384
	random := rand.New(rand.NewPCG(1, 2))
	around := func(centre []float32, spread float32) []float32 {
		v := slices.Clone(centre)
		for i := range v {
			v[i] += spread * float32(random.NormFloat64())
		}
		return v
	}
	centres := make([][]float32, count/50)
	for i := range centres {
		centres[i] = around(make([]float32, size), 1)
	}
	all := make([][]float32, count+queries)
	for i := range all {
		all[i] = around(centres[random.IntN(len(centres))], spread)
	}
	return vectorSet{name, all[:count], all[count:]}
}

// measure asks one index the same before and after its graphs are built, and fails if it misses a target.
func (s vectorSet) measure(ctx context.Context, table io.Writer) error {
	empty := heapSize()
	x := index.New(len(s.queries[0]))
	for i, v := range s.vectors {
		x.Put(strconv.Itoa(i), []index.Doc{{Vector: v}})
	}
	exact, scanTimes := s.ask(x)
	var build timings
	stop := build.start()
	if err := x.Build(ctx); err != nil {
		return err
	}
	stop()
	memory := heapSize() - empty
	found, graphTimes := s.ask(x)

	var right, wanted float64
	for i, best := range exact {
		wanted += float64(len(best))
		for _, h := range found[i] {
			// Atoms with the same text tie, and any of them is right.
			if h.Score >= best[len(best)-1].Score {
				right++
			}
		}
	}
	faster := "scan"
	if graphTimes.cpu.quantile(0.5) < scanTimes.cpu.quantile(0.5) {
		faster = "graphs"
	}
	stats := x.Stats()
	fmt.Fprintf(table, "%s\t%d, %d in graphs\t%d\t%.1f s\t%.3f\t%s\t%s\t%s\t%s\t%s\t%.0f MB\n",
		s.name, stats.Docs, stats.InGraphs, stats.Graphs, build.cpu[0].Seconds(), right/wanted,
		graphTimes.wall, scanTimes.wall, graphTimes.cpu, scanTimes.cpu, faster, memory/1e6)
	if right/wanted < leastRecall || graphTimes.wall.quantile(0.95) >= longestP95 {
		return fmt.Errorf("%s: the target is a recall of %v with a p95 under %v", s.name, leastRecall, longestP95)
	}
	return nil
}

func (s vectorSet) ask(x *index.Index) (hits [][]index.Hit, times timings) {
	for _, q := range s.queries {
		stop := times.start()
		hits = append(hits, x.Search(index.Query{Vector: q, Limit: depth}))
		stop()
	}
	return hits, times
}

func heapSize() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
