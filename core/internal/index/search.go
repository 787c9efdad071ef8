package index

import (
	"cmp"
	"slices"
	"sort"
)

// Related is the cosine below which a doc that has no word of a query is no answer to it.
const Related = 0.25

// Query is what to look for. Either its text or its vector may be left out.
type Query struct {
	Text   string
	Vector []float32
	// MinCosine is the least that a doc with no word of Text must have.
	MinCosine float64
	// Limit is the number of groups wanted.
	Limit int
	// Allowed, unless it is nil, says which docs are wanted. Those are then scanned, since a graph may propose only others.
	Allowed func(group, id string) bool
}

// Hit is the best doc of a group.
type Hit struct {
	Group, ID string
	// Score is from 0 to 1: the mean of the doc's share of BM25 and its cosine, or the one of those that there is.
	Score float64
	// Awaited says that the doc has no vector yet.
	Awaited bool
}

// Search returns the best groups, best first.
func (x *Index) Search(q Query) []Hit {
	wanted, vector := tally(q.Text), Unit(q.Vector, x.size)
	x.mu.RLock()
	defer x.mu.RUnlock()
	words := x.words.score(wanted, x.slots)
	var near []bool
	if vector != nil && q.Allowed == nil {
		near = x.candidates(vector, words, q.Limit)
	}

	top := ranking{limit: q.Limit}
	for slot, e := range x.slots {
		if e == nil || (q.Allowed != nil && !q.Allowed(e.group, e.id)) {
			continue
		}
		score, cosine := float64(words[slot]), 0.0
		if vector != nil && e.vector != nil {
			if near == nil || near[slot] {
				cosine = clamp(dot(vector, e.vector))
			}
			if score = cosine; len(wanted) > 0 {
				score = (float64(words[slot]) + cosine) / 2
			}
		}
		if words[slot] > 0 || (cosine > 0 && cosine >= q.MinCosine) {
			top.offer(Hit{e.group, e.id, score, e.awaited})
		}
	}
	return top.hits
}

// Cosines returns a function that gives the cosine of a vector and a doc's, or false if either is missing.
func (x *Index) Cosines(vector []float32) func(group, id string) (float64, bool) {
	vector = Unit(vector, x.size)
	return func(group, id string) (float64, bool) {
		if e := x.find(group, id); e != nil && e.vector != nil && vector != nil {
			return clamp(dot(vector, e.vector)), true
		}
		return 0, false
	}
}

// Awaits reports whether a doc is in the index, and has no vector yet.
func (x *Index) Awaits(group, id string) bool {
	e := x.find(group, id)
	return e != nil && e.awaited
}

func (x *Index) find(group, id string) *entry {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, e := range x.groups[group] {
		if e.id == id {
			return e
		}
	}
	return nil
}

// candidates marks the slots whose cosine is worth working out: those that a
// graph proposes, those that are in no graph, and the best by their words.
func (x *Index) candidates(vector, words []float32, limit int) []bool {
	near := make([]bool, len(x.slots))
	for _, g := range x.graphs {
		for _, member := range g.near(vector, limit) {
			if e := g.members[member]; !e.dead {
				near[e.slot] = true
			}
		}
	}
	least := nthLargest(words, max(500, 20*limit))
	for slot, e := range x.slots {
		if e != nil && (e.graph == nil || (words[slot] > 0 && words[slot] >= least)) {
			near[slot] = true
		}
	}
	return near
}

// nthLargest returns 0 if fewer than n scores are above 0.
func nthLargest(scores []float32, n int) float32 {
	var kept []float32
	var least float32
	trim := func() {
		slices.Sort(kept)
		kept = slices.Delete(kept, 0, len(kept)-n)
		least = kept[0]
	}
	for _, score := range scores {
		if score > least {
			if kept = append(kept, score); len(kept) == 2*n {
				trim()
			}
		}
	}
	if len(kept) >= n {
		trim()
	}
	return least
}

// ranking keeps the best hits that it is offered, one for each group, in order.
type ranking struct {
	limit int
	hits  []Hit
}

func (r *ranking) offer(h Hit) {
	if n := len(r.hits); n >= r.limit && (n == 0 || !before(h, r.hits[n-1])) {
		return
	}
	if i := slices.IndexFunc(r.hits, func(other Hit) bool { return other.Group == h.Group }); i >= 0 {
		if !before(h, r.hits[i]) {
			return
		}
		r.hits = slices.Delete(r.hits, i, i+1)
	}
	r.hits = slices.Insert(r.hits, sort.Search(len(r.hits), func(i int) bool { return before(h, r.hits[i]) }), h)
	r.hits = r.hits[:min(len(r.hits), r.limit)]
}

func before(a, b Hit) bool {
	if a.Score != b.Score {
		return a.Score > b.Score
	}
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.ID, b.ID)) < 0
}
