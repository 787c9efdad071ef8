package index

import "math"

// NearDuplicate is the [Similarity] above which two short texts say the same.
// It goes by words, so one that differs, even a "never", is lost in a long sentence.
const NearDuplicate = 0.8

const hashedSize = 512

// Similarity is the cosine of two texts' hashed vectors, from 0 to 1.
func Similarity(a, b string) float64 {
	u, v := hashed(tally(a)), hashed(tally(b))
	if u == nil || v == nil {
		return 0
	}
	return clamp(dot(u, v))
}

func clamp(cosine float32) float64 { return min(1, max(0, float64(cosine))) }

// hashed returns a vector to which each term, and each three bytes of it, adds a little.
// So texts with similar spellings get similar vectors, and synonyms do not. It returns nil for no terms.
func hashed(counts []termCount) []float32 {
	v := make([]float32, hashedSize)
	for _, c := range counts {
		weight := 1 + math.Log(float64(c.n))
		padded := "<" + c.term + ">"
		// With one place each, two terms that met by chance would make short texts alike.
		const places = 4
		for place := range uint64(places) {
			scatter(v, padded, place+1, weight/math.Sqrt(places))
		}
		weight /= math.Sqrt(float64(len(c.term)))
		for i := range len(c.term) {
			scatter(v, padded[i:i+3], 0, weight)
		}
	}
	if !normalize(v) {
		return nil
	}
	return v
}

func scatter(v []float32, feature string, seed uint64, weight float64) {
	h := 14695981039346656037 + seed<<32 // FNV-1a, then mixed, since its high bits are poor on short input
	for i := range len(feature) {
		h = (h ^ uint64(feature[i])) * 1099511628211
	}
	h = (h ^ h>>32) * 0x9E3779B97F4A7C15
	if h>>63 == 1 {
		weight = -weight
	}
	v[(h>>32)%hashedSize] += float32(weight)
}
