// Package index finds texts in memory, by their words and by their vectors. It does no I/O.
// Skills are found with both. Sessions have only their vectors here, and their words in package fulltext.
package index

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"
)

// Doc is a text to be found.
type Doc struct {
	ID, Text string
	// Vector is nil while it is awaited. An index of words alone ignores it.
	Vector []float32
}

// entry is a doc in the index. Only slot, dead and graph change, under the index's lock.
type entry struct {
	group, id string
	digest    [sha256.Size]byte
	length    int
	vector    []float32
	awaited   bool

	slot  int32
	dead  bool
	graph *graph
}

// Index holds docs in groups, and finds the best doc of each. It is safe for concurrent use.
type Index struct {
	size      int
	wordsOnly bool

	mu     sync.RWMutex
	groups map[string][]*entry
	// slots is nil where a doc was removed. Such a slot is buried while postings may name it, and then free.
	slots        []*entry
	buried, free []int32
	words        postings
	graphs       []*graph

	building sync.Mutex
}

// New returns an index of docs that bring vectors of a given size.
func New(size int) *Index {
	return &Index{size: size, groups: map[string][]*entry{}, words: postings{lists: map[string]*[]posting{}}}
}

// NewWords returns an index that finds its docs by their words alone.
func NewWords() *Index {
	x := New(0)
	x.wordsOnly = true
	return x
}

// Put makes docs the whole of a group, which none removes. A doc that is
// there already keeps its place in its graph. Calls for one group must not overlap.
func (x *Index) Put(group string, docs []Doc) {
	x.mu.RLock()
	old := map[[sha256.Size]byte]*entry{}
	for _, e := range x.groups[group] {
		old[e.digest] = e
	}
	x.mu.RUnlock()

	entries := make([]*entry, len(docs))
	added := make([][]termCount, len(docs))
	kept := map[*entry]bool{}
	for i, d := range docs {
		content, _ := binary.Append([]byte(d.ID+"\x00"+d.Text+"\x00"), binary.LittleEndian, d.Vector) // it cannot fail on numbers
		digest := sha256.Sum256(content)
		awaited := !x.wordsOnly && d.Vector == nil
		if e := old[digest]; e != nil && e.awaited == awaited && !kept[e] {
			entries[i], kept[e] = e, true
			continue
		}
		e := &entry{group: group, id: d.ID, digest: digest, awaited: awaited}
		entries[i], added[i] = e, tally(d.Text)
		for _, c := range added[i] {
			e.length += c.n
		}
		e.vector = Unit(d.Vector, x.size)
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range x.groups[group] {
		if !kept[e] {
			x.remove(e)
		}
	}
	for i, e := range entries {
		if !kept[e] {
			x.add(e, added[i])
		}
	}
	if x.groups[group] = entries; len(entries) == 0 {
		delete(x.groups, group)
	}
	if len(x.buried) > x.words.docs/4 {
		x.words.sweep(x.slots)
		x.free, x.buried = append(x.free, x.buried...), nil
	}
}

func (x *Index) add(e *entry, counts []termCount) {
	if n := len(x.free); n > 0 {
		e.slot, x.free = x.free[n-1], x.free[:n-1]
		x.slots[e.slot] = e
	} else {
		e.slot, x.slots = int32(len(x.slots)), append(x.slots, e)
	}
	x.words.add(e, counts)
}

func (x *Index) remove(e *entry) {
	e.dead, x.slots[e.slot], x.buried = true, nil, append(x.buried, e.slot)
	x.words.remove(e)
	if e.graph != nil {
		e.graph.dead++
	}
}

// Stats counts what an index holds.
type Stats struct {
	Groups, Docs int
	// Awaited docs have no vector yet. Those that have one and are not InGraphs are scanned.
	Awaited, InGraphs int
	Graphs            int
}

// Stats counts what the index holds now.
func (x *Index) Stats() Stats {
	x.mu.RLock()
	defer x.mu.RUnlock()
	s := Stats{Groups: len(x.groups), Docs: x.words.docs, Graphs: len(x.graphs)}
	for _, e := range x.slots {
		switch {
		case e == nil:
		case e.awaited:
			s.Awaited++
		case e.graph != nil:
			s.InGraphs++
		}
	}
	return s
}
