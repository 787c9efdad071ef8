package fulltext

import "context"

// Lists is what [Find] asks of an index. [Lists.Uses] may be called at the same time as another method.
type Lists interface {
	// Matching returns the parts that have a pattern, each once. With a limit other than 0, it may stop at so many, and
	// then repeat some.
	Matching(ctx context.Context, p Pattern, limit int) ([]Row, error)
	// Uses returns, in order, the row of each summary that has a term. A row is repeated as often as the summary has the term,
	// or at least [MostUses] times.
	Uses(ctx context.Context, term string) ([]Row, error)
	// Within returns the parts that have the filter's project and agent, and that overlap its period.
	Within(ctx context.Context, f Filter) ([]Row, error)
	// Parts visits the parts in each range in order, with the range's index and their session's key.
	Parts(ctx context.Context, ranges []Range, visit func(i int, key string, p Part)) error
}

// MostUses is the number of times that a term can count in one summary.
const MostUses = 15

// Pattern is runs of terms. A part has it if it has each run, in order, with up to [GapTerms] other terms between two runs.
// An index may also propose parts that have the runs further apart, or in another order.
type Pattern [][]string

// Range is the rows from First to Last, which are of one atom.
type Range struct{ First, Last Row }

// Meaning compares atoms' vectors with that of a query.
type Meaning interface {
	// Nearest returns at least the nearest atom of each of so many sessions, as far as they are related to the query.
	// If allowed is not nil, it leaves out all other atoms.
	Nearest(ctx context.Context, sessions int, allowed map[Row]bool) ([]Row, error)
	// Cosines leaves out the atoms that have no vector. The atoms that matter most come first, and those far down a long
	// list may be given 0.
	Cosines(ctx context.Context, atoms []Row) (map[Row]float64, error)
}
