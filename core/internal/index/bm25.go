package index

import (
	"math"
	"slices"
	"strings"
)

// BM25's usual settings.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

type posting struct{ slot, count int32 }

// postings lists the docs that hold each term. A removed doc stays listed until the next sweep.
type postings struct {
	lists        map[string]*[]posting
	docs, length int
}

func (p *postings) add(e *entry, counts []termCount) {
	p.docs++
	p.length += e.length
	for _, c := range counts {
		list := p.lists[c.term]
		if list == nil {
			list = new([]posting)
			p.lists[strings.Clone(c.term)] = list // a term would keep its whole text alive
		}
		*list = append(*list, posting{e.slot, int32(c.n)})
	}
}

func (p *postings) remove(e *entry) {
	p.docs--
	p.length -= e.length
}

func (p *postings) sweep(slots []*entry) {
	for term, list := range p.lists {
		if *list = slices.DeleteFunc(*list, func(at posting) bool { return slots[at.slot] == nil }); len(*list) == 0 {
			delete(p.lists, term)
		}
	}
}

func (p *postings) of(term string) []posting {
	if list := p.lists[term]; list != nil {
		return *list
	}
	return nil
}

// Rarity is the inverse document frequency of a term that some of all docs hold.
func Rarity(holders, docs int) float64 {
	// A term that no doc has counts as one that one has: among few docs it would outweigh all others.
	n := float64(max(1, holders))
	return math.Log(1 + (max(n, float64(docs))-n+0.5)/(n+0.5)) // a shared index may have grown since docs were counted
}

// Saturated is BM25's worth, from 0 to 1, of a term that a doc holds some times. Length is the doc's, divided by the mean.
func Saturated(times int, length float64) float64 {
	return float64(times) / (float64(times) + saturation*(1-lengthWeight+lengthWeight*length))
}

func (p *postings) rarity(term string, slots []*entry) float64 {
	holders := 0
	for _, at := range p.of(term) {
		if slots[at.slot] != nil {
			holders++
		}
	}
	return Rarity(holders, p.docs)
}

// score returns each slot's BM25 as a share of the most that the query allows.
func (p *postings) score(query []termCount, slots []*entry) []float32 {
	scores := make([]float32, len(slots))
	rarities, sum := make([]float64, len(query)), 0.0
	for i, c := range query {
		rarities[i] = p.rarity(c.term, slots)
		sum += rarities[i]
	}
	meanLength := float64(p.length) / float64(p.docs)
	for i, c := range query {
		for _, at := range p.of(c.term) {
			if e := slots[at.slot]; e != nil {
				scores[at.slot] += float32(rarities[i] / sum * Saturated(int(at.count), float64(e.length)/meanLength))
			}
		}
	}
	return scores
}
