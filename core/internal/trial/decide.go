package trial

import "math"

// Sample is the score of one root trajectory that loaded one side.
type Sample struct {
	Staging bool
	Score   int
	// Stratum is the agent and model. Scores are compared only within one.
	Stratum string
}

// Rule bounds the length of a trial.
type Rule struct {
	// MinSamples is the least number of scores that each side needs for any verdict.
	MinSamples int
	// MaxSamples is the number of scores, of both sides together, at which a trial gives up. With 0 it never does.
	MaxSamples int
}

// Verdict is how a trial stands.
type Verdict string

// The verdicts.
const (
	Waiting      Verdict = "waiting"
	Promote      Verdict = "promote"
	Discard      Verdict = "discard"
	Inconclusive Verdict = "inconclusive"
)

// Side is the count and plain mean of one side's scores.
type Side struct {
	N    int
	Mean float64
}

// Result is a verdict and the figures at the time it was reached.
type Result struct {
	Verdict       Verdict
	Main, Staging Side
	// Difference is staging less main within strata, so it need not be the
	// difference of the means. Low and High lie two standard errors from it,
	// within what scores allow. With nothing to compare they are 0, -9 and 9.
	Difference, Low, High float64
}

const (
	// effect is the difference in points that a trial is sized to find.
	effect = 1.0
	// odds is the likelihood ratio that ends a trial: "a point better" against "a point worse", or the reverse.
	odds = 30
	// The variance starts from that of priorWeight imagined scores, so that a few equal scores prove little.
	priorVariance, priorWeight = 4.0, 4.0
	widest                     = 9.0
)

// Decide runs a sequential probability ratio test over samples in time order.
// The first prefix that decides is the answer, and later samples are not counted.
func Decide(samples []Sample, r Rule) Result {
	var strata []stratum // a slice, so that sums are made in one order
	index := map[string]int{}
	result := weigh(nil, r)
	for _, s := range samples {
		i, known := index[s.Stratum]
		if !known {
			i, index[s.Stratum], strata = len(strata), len(strata), append(strata, stratum{})
		}
		if s.Staging {
			strata[i].staging.add(s.Score)
		} else {
			strata[i].main.add(s.Score)
		}
		if result = weigh(strata, r); result.Verdict != Waiting {
			break
		}
	}
	return result
}

type stratum struct{ main, staging tally }

type tally struct{ n, sum, squares int }

func (t *tally) add(score int) { t.join(tally{1, score, score * score}) }

func (t *tally) join(u tally) { *t = tally{t.n + u.n, t.sum + u.sum, t.squares + u.squares} }

func (t tally) mean() float64 { return float64(t.sum) / float64(max(t.n, 1)) }

// scatter is the sum of the squared distances from the mean.
func (t tally) scatter() float64 { return float64(t.squares) - float64(t.sum)*t.mean() }

func weigh(strata []stratum, r Rule) Result {
	var all, compared stratum
	var weight, difference float64
	scatter, freedom := priorVariance*priorWeight, priorWeight
	for _, s := range strata {
		all.main.join(s.main)
		all.staging.join(s.staging)
		if s.main.n == 0 || s.staging.n == 0 {
			continue
		}
		compared.main.join(s.main)
		compared.staging.join(s.staging)
		w := float64(s.main.n*s.staging.n) / float64(s.main.n+s.staging.n)
		weight += w
		difference += w * (s.staging.mean() - s.main.mean())
		scatter += s.main.scatter() + s.staging.scatter()
		freedom += float64(s.main.n + s.staging.n - 2)
	}
	result := Result{
		Verdict: Waiting, Low: -widest, High: widest,
		Main: Side{all.main.n, all.main.mean()}, Staging: Side{all.staging.n, all.staging.mean()},
	}
	var evidence float64 // the logarithm of the odds on "better"
	if weight > 0 {
		variance := scatter / freedom / weight
		result.Difference = difference / weight
		result.Low = max(result.Difference-2*math.Sqrt(variance), -widest)
		result.High = min(result.Difference+2*math.Sqrt(variance), widest)
		evidence = 2 * effect * result.Difference / variance
	}
	switch {
	case compared.has(r.MinSamples) && evidence >= math.Log(odds):
		result.Verdict = Promote
	case compared.has(r.MinSamples) && evidence <= -math.Log(odds):
		result.Verdict = Discard
	case all.has(r.MinSamples) && r.MaxSamples > 0 && all.main.n+all.staging.n >= r.MaxSamples:
		result.Verdict = Inconclusive
	}
	return result
}

// has reports whether each side has n scores.
func (s stratum) has(n int) bool { return min(s.main.n, s.staging.n) >= n }

// Compared reports whether a trial's interval rests on any scores. With none that can be compared, it is empty or spans the whole scale.
func Compared(low, high float64) bool { return low < high && (low > -widest || high < widest) }
