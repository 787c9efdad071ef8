package fix

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// past knows the fixes that could have been mined at earlier times.
type past struct {
	*Miner
	ends  map[string][]time.Time // of each cause's episodes, in order
	mined map[asOf][]fix
	// best holds the results of [past.fixes], by the causes that had fixes and the times at which those were mined.
	best map[string][]fix
}

// often is the number of episodes up to which the past of a cause is exact.
const often = 64

type asOf struct {
	cause  string
	before time.Time
}

func (m *Miner) newPast() past {
	p := past{m, map[string][]time.Time{}, map[asOf][]fix{}, map[string][]fix{}}
	for cause, episodes := range m.episodes {
		// Most causes were never cured, and have no fix at any time.
		if !slices.ContainsFunc(episodes, (*episode).hasCure) && !mayRefuse(cause) {
			continue
		}
		for _, e := range episodes {
			p.ends[cause] = append(p.ends[cause], e.ended())
		}
		slices.SortFunc(p.ends[cause], time.Time.Compare)
	}
	return p
}

// fixes returns the best fixes of the causes, going by what happened before a time.
func (p past) fixes(causes []string, before time.Time) []fix {
	var all [][]fix
	var key []byte
	for _, cause := range causes {
		if fixes, at := p.holding(cause, before); len(fixes) > 0 {
			all, key = append(all, fixes), fmt.Appendf(key, "%s\n%d\n", cause, at.UnixNano())
		}
	}
	kept, known := p.best[string(key)]
	if !known {
		kept, _ = choose(slices.Concat(all...))
		p.best[string(key)] = kept
	}
	return kept
}

// allowed returns the fixes of an earlier time, or none if the fix that a failed call has today is not allowed.
// With less evidence a fix may have had other words or another form, and a person who rejects it means those too.
func (p past) allowed(c *observe.Call, earlier []fix, allow func(domain.Lesson) bool) []fix {
	if today, _ := p.chosen(); len(earlier) > 0 && slices.ContainsFunc(today, func(f fix) bool { return p.answers(f, c) && !allow(f.lesson()) }) {
		return nil
	}
	return earlier
}

// holding returns the fixes of a cause that no guard dropped at a time, and the time that they were mined for.
func (p past) holding(cause string, before time.Time) ([]fix, time.Time) {
	n, _ := slices.BinarySearchFunc(p.ends[cause], before, time.Time.Compare)
	if n < threshold.Sessions {
		return nil, before
	}
	key := asOf{cause, before}
	// A cause that was met often is mined again only when its episodes have grown
	// by a quarter or so. To do so for each session would take quadratic time.
	if n > often {
		coarse := bits.Len(uint(n)) - 3
		key.before = p.ends[cause][n>>coarse<<coarse-1].Add(1)
	}
	fixes, known := p.mined[key]
	if !known {
		fixes = slices.DeleteFunc(p.Miner.fixes(cause, key.before), func(f fix) bool { return f.guard != "" })
		p.mined[key] = fixes
	}
	return fixes, key.before
}
