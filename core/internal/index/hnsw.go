//go:build !windows

package index

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/coder/hnsw"
)

const hasGraphs = true

// links is a finished hnsw graph. Searches may run side by side.
//
// A node's key, and its one-number value, are its position in vectors, so hnsw holds no copy of those.
type links struct {
	graph   *hnsw.Graph[int]
	vectors [][]float32
}

// link builds a graph of vectors that [Unit] returned for one size. hnsw's own
// Add gives up its search for neighbours after a step or two, and is slower than
// comparing all pairs. So the neighbours are found here, and imported.
func link(ctx context.Context, vectors [][]float32) (links, error) {
	linked, err := neighbours(ctx, vectors)
	if err != nil {
		return links{}, err
	}
	g := &hnsw.Graph[int]{}
	if err := g.Import(bytes.NewReader(export(linked))); err != nil {
		return links{}, fmt.Errorf("import a graph: %w", err)
	}
	return links{g, vectors}, nil
}

// export writes a graph of one layer in version 1 of hnsw's format.
func export(linked [][]int32) []byte {
	var data []byte
	ints := func(values ...int) {
		for _, v := range values {
			data = binary.AppendVarint(data, int64(v))
		}
	}
	// Only Add uses M and Ml, and each search sets EfSearch and the distance.
	const version, m, ml, efSearch, distance, layers = 1, 0, 0, 0, "cosine", 1
	ints(version, m)
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(ml))
	ints(efSearch, len(distance))
	data = append(data, distance...)
	ints(layers, len(linked))
	for position, others := range linked {
		ints(position, 1)
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(position)))
		ints(len(others))
		for _, other := range others {
			ints(int(other))
		}
	}
	return data
}

// search returns the positions of the n or more vectors that a walk towards vector meets.
func (l links) search(vector []float32, n int) []int32 {
	n = min(n, len(l.vectors)) // or it would go on through every link, with nothing left to meet
	met := make([]int32, 0, n)
	walk := *l.graph // the copy shares the nodes
	walk.EfSearch = n
	walk.Distance = func(node, _ []float32) float32 {
		met = append(met, int32(node[0]))
		return 1 - dot(l.vectors[int(node[0])], vector)
	}
	walk.Search([]float32{0}, n) // its own result can lose near nodes, since its heap drops the last and not the farthest
	return met
}
