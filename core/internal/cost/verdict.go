package cost

import (
	"math"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// Change says how a failure's rate has moved since its lesson went live.
type Change int

// The changes.
const (
	TooFew Change = iota
	Unclear
	Fewer
	More
)

// Compare tells whether two rates differ by more than chance. With few sessions on either side, it does not try.
func Compare(before, after domain.Rate) Change {
	const fewest, chance = 5, 0.025 // for each direction
	passes := func(r domain.Rate) domain.Rate { return domain.Rate{Ran: r.Ran, Failed: r.Ran - r.Failed} }
	switch {
	case before.Ran < fewest || after.Ran < fewest:
		return TooFew
	case soFew(before, after) < chance:
		return Fewer
	case soFew(passes(before), passes(after)) < chance:
		return More
	}
	// If no failure at all would not have told either, more sessions are needed.
	if after.Failed == 0 && before.Failed > 0 {
		return TooFew
	}
	return Unclear
}

// soFew is Fisher's exact test: the chance of no more failures after than were seen, if the rate had not changed.
func soFew(before, after domain.Rate) (p float64) {
	failed := before.Failed + after.Failed
	for n := max(0, failed-before.Ran); n <= after.Failed; n++ {
		p += math.Exp(logChoose(after.Ran, n) + logChoose(before.Ran, failed-n) - logChoose(before.Ran+after.Ran, failed))
	}
	return p
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// NeverNeeded reports whether a line has long been shown to agents that never ran its command. That its failure has vanished
// is no such sign, since that is what a good line does. What the person said is never needless.
func NeverNeeded(l domain.Lesson, e domain.Effect) bool {
	const sessions, atLeast = 20, 14 * 24 * time.Hour
	return l.Kind != domain.Rule && l.Quote == "" && e.HasCommand && !e.Needed && e.Shown >= sessions && e.LastShown.Sub(e.FirstShown) >= atLeast
}
