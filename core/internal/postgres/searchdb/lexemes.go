package searchdb

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/knack/knack/core/internal/fulltext"
)

// lexeme is 48 bits of a hash of a term and its tenant. A GIN index keeps each of its keys until it is rebuilt,
// so the term itself would outlast the text that it came from. With the tenant in it, a lookup reads no other tenant's list.
// If two terms share a lexeme, the check against the events tells them apart.
type lexeme uint64

// lexicon gives one tenant's lexemes.
type lexicon int32

// of returns a term's lexeme. Each variant gives it another.
func (l lexicon) of(term string, variant int) lexeme {
	const odd = 0x9e3779b97f4a7c15 // it spreads small numbers over all bits
	return lexeme(xxhash.Sum64String(term)+(uint64(l)<<8+uint64(variant))*odd) >> 16
}

// spelling has its characters in order, so that lexemes sort as their hashes do, and PostgreSQL need not sort them again.
var spelling = base64.NewEncoding("-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz")

func (l lexeme) String() string {
	var hash [8]byte
	binary.BigEndian.PutUint64(hash[:], uint64(l))
	return spelling.EncodeToString(hash[2:])
}

func (l lexeme) quoted() string { return "'" + l.String() + "'" }

// A tsvector's limits: its highest position, and the most positions of one lexeme. Within these it is far below its largest size.
const lastPosition, mostPositions = 16383, 255

// overlap is how many terms two pieces of a part share, so that a line across the cut is whole in one of them.
const overlap = 128

// pieces returns the tsvectors of a part's terms. Most parts need only one.
func (l lexicon) pieces(terms string) []pgtype.TSVector {
	all := make([]lexeme, 0, strings.Count(terms, " "))
	for term := range strings.FieldsSeq(terms) {
		all = append(all, l.of(term, 0))
	}
	return cut(all)
}

func cut(all []lexeme) []pgtype.TSVector {
	if v, fits := positioned(all); fits {
		return []pgtype.TSVector{v}
	}
	middle := len(all) / 2
	return append(cut(all[:middle+overlap/2]), cut(all[middle-overlap/2:])...)
}

func positioned(all []lexeme) (v pgtype.TSVector, fits bool) {
	if len(all) > lastPosition {
		return v, false
	}
	places := map[lexeme]int{}
	var positions [][]pgtype.TSVectorPosition
	for i, l := range all {
		at, known := places[l]
		if !known {
			at, places[l], positions = len(positions), len(positions), append(positions, nil)
		} else if len(positions[at]) == mostPositions {
			return v, false
		}
		positions[at] = append(positions[at], pgtype.TSVectorPosition{Position: uint16(i + 1)})
	}
	v = pgtype.TSVector{Lexemes: make([]pgtype.TSVectorLexeme, len(places)), Valid: true}
	for i, l := range slices.Sorted(maps.Keys(places)) {
		v.Lexemes[i] = pgtype.TSVectorLexeme{Word: l.String(), Positions: positions[places[l]]}
	}
	return v, true
}

// countBits is the number of binary digits that say how often a summary has a term.
var countBits = bits.Len(fulltext.MostUses)

// summary returns a tsvector that has a variant of each term for each digit 1 in its count. The GIN index alone then gives
// the counts, and no tsvector need be read.
func (l lexicon) summary(terms string) pgtype.TSVector {
	counts := map[string]int{}
	for term := range strings.FieldsSeq(terms) {
		counts[term]++
	}
	var all []lexeme
	for term, count := range counts {
		for bit := range countBits {
			if min(count, fulltext.MostUses)>>bit&1 == 1 {
				all = append(all, l.of(term, bit))
			}
		}
	}
	slices.Sort(all)
	v := pgtype.TSVector{Lexemes: make([]pgtype.TSVectorLexeme, len(all)), Valid: true}
	for i, l := range all {
		v.Lexemes[i].Word = l.String()
	}
	return v
}

// phrases returns a tsquery for each of a pattern's runs, anywhere in a piece.
func (l lexicon) phrases(p fulltext.Pattern) string {
	runs := make([]string, len(p))
	for i, run := range p {
		quoted := make([]string, len(run))
		for j, term := range run {
			quoted[j] = l.of(term, 0).quoted()
		}
		runs[i] = strings.Join(quoted, " <-> ")
	}
	return strings.Join(runs, " & ")
}

// gaps returns a tsquery for the first term of each run, soon after the last term of the run before. PostgreSQL has no
// operator for "at most so far", so it lists each distance.
func (l lexicon) gaps(p fulltext.Pattern) string {
	var gaps []string
	for i, run := range p[1:] {
		last, first := l.of(p[i][len(p[i])-1], 0).quoted(), l.of(run[0], 0).quoted()
		distances := make([]string, fulltext.GapTerms+1)
		for n := range distances {
			distances[n] = fmt.Sprintf("%s <%d> %s", last, n+1, first)
		}
		gaps = append(gaps, "("+strings.Join(distances, " | ")+")")
	}
	return strings.Join(gaps, " & ")
}
