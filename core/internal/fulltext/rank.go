package fulltext

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/knack/knack/core/internal/index"
)

// How well a line of the query is matched. The words add less than one step to each, so a better match of the line always wins.
const (
	// sameShape has the line's terms in order, with any others in the place of its paths and numbers.
	sameShape = 0.5
	// wholeShape is a line that a command printed, and that differs only in paths and numbers.
	wholeShape = 0.6
	// sameTerms has the line's terms in a row, and exact has its very text.
	sameTerms, exact = 0.7, 0.8
	// wholeLine is the very line, as a command printed it.
	wholeLine = 0.9
	step      = 0.1
)

const (
	// summaryShare is how much of the words' score comes from the atom's summary, and not from the part.
	summaryShare = 0.8
	// cureShare is how much of the words' score goes to a pasted error's having been cured.
	cureShare = 0.2
)

// candidate is a place that the index proposes.
type candidate struct {
	// id is that of a part, or of an atom if any of its parts may be meant.
	id        Row
	wholeAtom bool
	// byMeaning says that its vector is near enough the query's, so that it need have none of the words.
	byMeaning bool
	// phrases is the most that its phrases may be worth, and words what its words are. Both are from 0 to 1.
	phrases, words float64
	// bound is the score that it has if the phrases are as good as they seem.
	bound float64
}

func (s *search) score(phrases, words float64, k kind) float64 {
	if s.isError {
		words = (1-cureShare)*words + cureShare*min(1, phrases/sameShape)*float64(k)/float64(cured)
	}
	// The words may add up to sameShape where no line is matched, and one step where all are.
	return phrases + words*max(step, sameShape-phrases*(sameShape-step)/sameShape)
}

// candidates returns all that the filter allows and the query touches, best first.
func (s *search) candidates(ctx context.Context) ([]candidate, error) {
	if err := s.applyFilter(ctx); err != nil {
		return nil, err
	}
	known, err := s.isKnownPaste(ctx)
	if err != nil {
		return nil, err
	}
	var summaries atomScores
	var beside errgroup.Group
	if !known {
		beside.Go(func() (err error) {
			summaries, err = s.summaryScores(ctx)
			return err
		})
	}
	phrases, errPhrases := s.phraseScores(ctx, known)
	coverage, err := s.coverage(ctx)
	if err = cmp.Or(beside.Wait(), errPhrases, err); err != nil {
		return nil, err
	}
	for id := range phrases {
		coverage[id] += 0
	}
	all, proposed := make([]candidate, 0, len(coverage)+len(summaries)), map[Row]bool{}
	for id, share := range coverage {
		if s.allows(id) {
			all = append(all, candidate{id: id, phrases: phrases[id], words: summaryShare*summaries.of(id.Atom()) + (1-summaryShare)*share})
			proposed[id.Atom()] = true
		}
	}
	for _, summary := range summaries {
		if id := summary.atom; !proposed[id] && (s.allowed == nil || s.allowedAtoms[id]) {
			all = append(all, candidate{id: id, wholeAtom: true, words: summaryShare * summary.score})
		}
	}
	if s.sort(all); s.meaning != nil {
		if all, err = s.addMeaning(ctx, all); err != nil {
			return nil, err
		}
		s.sort(all)
	}
	if s.allowed != nil { // all the allowed parts that have a word are listed, so to check the others would find nothing
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.wholeAtom && !c.byMeaning })
	}
	return all, nil
}

// sort gives the candidates their bounds, and puts the best first.
func (s *search) sort(all []candidate) {
	for i, c := range all {
		all[i].bound = s.score(c.phrases, c.words, c.id.kind())
	}
	slices.SortFunc(all, func(a, b candidate) int {
		if a.bound != b.bound {
			return cmp.Compare(b.bound, a.bound)
		}
		return cmp.Compare(b.id, a.id)
	})
}

// isKnownPaste reports whether the query has several lines, and a command printed one of its errors, perhaps with other paths and numbers.
// The lines then decide the order, so the two slowest lookups are left out: the summaries, and the loosest form of a line that was found.
func (s *search) isKnownPaste(ctx context.Context) (bool, error) {
	if len(s.lines) < 2 {
		return false, nil
	}
	for _, l := range s.lines {
		for _, p := range l.markProbes() {
			parts, err := s.lists.Matching(ctx, p.pattern, 0)
			if err != nil || slices.ContainsFunc(parts, s.allows) {
				return true, err
			}
		}
	}
	return false, nil
}

func (s *search) allows(part Row) bool { return s.allowed == nil || s.allowed[part] }

// applyFilter lists the parts that the filter allows, unless it allows all.
func (s *search) applyFilter(ctx context.Context) error {
	if s.Filter == (Filter{}) {
		return nil
	}
	parts, err := s.lists.Within(ctx, s.Filter)
	s.allowed, s.allowedAtoms = map[Row]bool{}, map[Row]bool{}
	for _, id := range parts {
		if !s.Failures || id.kind() != ordinary {
			s.allowed[id], s.allowedAtoms[id.Atom()] = true, true
		}
	}
	return err
}

// probe is a pattern, and the best that a part which matches it can hold a line.
type probe struct {
	pattern Pattern
	level   float64
}

// probes ends with the loosest.
func (l line) probes() []probe {
	probes := append(l.markProbes(), probe{phrase(l.terms...), exact})
	if l.shape != nil {
		probes = append(probes, probe{near(l.shape), sameShape})
	}
	return probes
}

// markProbes find where a command printed the line as an error. Each looks up one term, and so is quick.
func (l line) markProbes() (probes []probe) {
	if l.marks.shape != "" {
		probes = append(probes, probe{phrase(l.marks.shape), wholeShape})
	}
	if l.marks.line != "" {
		probes = append(probes, probe{phrase(l.marks.line), wholeLine})
	}
	return probes
}

// phraseScores gives each line its weight, and returns the share of all lines that each part may hold.
// A long and rare line weighs more than one such as "exit status 1".
func (s *search) phraseScores(ctx context.Context, knownPaste bool) (map[Row]float64, error) {
	const longLine = 8 // terms
	scores, sum := map[Row]float64{}, 0.0
	for i, l := range s.lines {
		levels, found := map[Row]float64{}, false
		for _, p := range l.probes() {
			if knownPaste && found && p.level == sameShape {
				break
			}
			parts, err := s.lists.Matching(ctx, p.pattern, 0)
			if err != nil {
				return nil, err
			}
			for _, id := range parts {
				levels[id], found = max(levels[id], p.level), found || s.allows(id)
			}
		}
		weight := index.Rarity(len(levels), s.totals.Parts) * float64(min(len(l.terms), longLine))
		for id, level := range levels {
			scores[id] += weight * level
		}
		s.lines[i].weight, sum = weight, sum+weight
	}
	for i := range s.lines {
		s.lines[i].weight /= sum
	}
	return divided(scores, sum), nil
}

// atomScores are in the order of their atoms, as the index lists them. Merging such lists is faster than filling a map.
type atomScores []atomScore

type atomScore struct {
	atom  Row
	score float64
}

func (all atomScores) of(atom Row) float64 {
	if i, found := slices.BinarySearchFunc(all, atom, func(a atomScore, atom Row) int { return cmp.Compare(a.atom, atom) }); found {
		return all[i].score
	}
	return 0
}

// plus adds other scores, each multiplied by weight.
func (all atomScores) plus(others atomScores, weight float64) atomScores {
	sum := make(atomScores, 0, len(all)+len(others))
	for _, other := range others {
		for len(all) > 0 && all[0].atom < other.atom {
			sum, all = append(sum, all[0]), all[1:]
		}
		if other.score *= weight; len(all) > 0 && all[0].atom == other.atom {
			other.score, all = other.score+all[0].score, all[1:]
		}
		sum = append(sum, other)
	}
	return append(sum, all...)
}

// summaryScores returns each atom's BM25, as a share of the most that the query allows. FTS5's own bm25 reads a row for each
// match, and gives a term no weight once half the rows have it, as is usual in a small home.
func (s *search) summaryScores(ctx context.Context) (atomScores, error) {
	var scores, ofTerm atomScores
	sum := 0.0
	meanLength := float64(s.totals.Terms) / float64(s.totals.Atoms)
	for _, term := range s.terms {
		uses, err := s.lists.Uses(ctx, term)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		ofTerm = ofTerm[:0]
		for len(uses) > 0 {
			n := 1
			for n < len(uses) && uses[n] == uses[0] {
				n++
			}
			ofTerm = append(ofTerm, atomScore{uses[0].Atom(), index.Saturated(min(n, MostUses), float64(uses[0].length())/meanLength)})
			uses = uses[n:]
		}
		rarity := index.Rarity(len(ofTerm), s.totals.Atoms)
		scores, sum = scores.plus(ofTerm, rarity), sum+rarity
	}
	for i := range scores {
		scores[i].score /= sum
	}
	return scores, nil
}

// coverage gives each term its weight, and returns the share of all terms that each part holds. Common terms say little and
// take longest to list, so with no filter they are left to the summaries and the phrases, unless the query has no others.
func (s *search) coverage(ctx context.Context) (map[Row]float64, error) {
	const common = 4000 // parts
	limit := common
	if s.allowed != nil {
		limit = 0
	}
	scores, sum := map[Row]float64{}, 0.0
	var someCommon []Row
	for _, term := range s.terms {
		parts, err := s.lists.Matching(ctx, phrase(term), limit)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		rarity := index.Rarity(len(parts), s.totals.Parts)
		if s.weights[term], sum = rarity, sum+rarity; limit > 0 && len(parts) == limit {
			someCommon = parts
			continue
		}
		for _, id := range parts {
			scores[id] += rarity
		}
	}
	if len(scores) == 0 {
		for _, id := range someCommon {
			scores[id] = sum / common
		}
	}
	return divided(scores, sum), nil
}

func divided(scores map[Row]float64, by float64) map[Row]float64 {
	for id := range scores {
		scores[id] /= by
	}
	return scores
}

// addMeaning adds the atoms that are nearest the query, and makes each candidate's words the mean of those and its cosine.
func (s *search) addMeaning(ctx context.Context, all []candidate) ([]candidate, error) {
	var atoms []Row
	proposed := map[Row]bool{}
	for _, c := range all {
		if atom := c.id.Atom(); !proposed[atom] {
			atoms, proposed[atom] = append(atoms, atom), true
		}
	}
	nearest, err := s.meaning.Nearest(ctx, s.Limit, s.allowedAtoms)
	if err != nil {
		return nil, err
	}
	for _, atom := range nearest {
		if !proposed[atom] {
			all = append(all, candidate{id: atom, wholeAtom: true})
		}
	}
	cosines, err := s.meaning.Cosines(ctx, append(nearest, atoms...))
	for i, c := range all {
		if cosine, known := cosines[c.id.Atom()]; known {
			all[i].words, all[i].byMeaning = (c.words+cosine)/2, cosine >= index.Related
		}
	}
	return all, err
}
