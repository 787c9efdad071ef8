package index

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
)

// dot is the cosine of two vectors that [Unit] returned for one size.
func dot(a, b []float32) float32 { return vek32.Dot(a, b) }

// Unit returns v at length 1, or nil if it has another size or no direction.
// hnsw panics on the first, and loses its way on the second.
func Unit(v []float32, size int) []float32 {
	if v = slices.Clone(v); len(v) != size || !normalize(v) {
		return nil
	}
	return v
}

// normalize scales v to length 1, and reports whether it could.
func normalize(v []float32) bool {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	if sum == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return false
	}
	scale := 1 / math.Sqrt(sum)
	for i, x := range v {
		v[i] = float32(float64(x) * scale)
	}
	return true
}
