package observe

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

func (p *Project) indexTime() {
	begun := Roots{}
	for _, s := range p.Sessions {
		if !begun[s.Root] {
			begun[s.Root], p.starts = true, append(p.starts, s.Started)
		}
		p.days = append(p.days, day(s.Started))
	}
	p.days = slices.Compact(p.days)
}

func day(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

// Support is how much evidence there is for a claim.
type Support struct {
	// Roots is the number of independent root trajectories.
	Roots int
	Last  time.Time
	// Stands says that there are two such roots or more, on two days if the logs allow that.
	Stands bool
	// Among is the number of roots that had begun by Last. Later ones say
	// nothing against the claim, and so never raise the bar for it.
	Among int
}

// Support weighs the moments at which a claim was seen to hold.
func (p *Project) Support(moments []Moment) Support {
	moments = independent(moments)
	if len(moments) == 0 {
		return Support{}
	}
	last := moments[len(moments)-1].Time
	roots := CountRoots(moments)
	return Support{Roots: roots, Last: last, Stands: roots >= threshold.Sessions && p.spansDays(moments[0].Time, last), Among: upTo(p.starts, last)}
}

// Recurs reports whether, at some time, enough roots had seen a thing for a project of that size: two,
// and one more for each so many that had begun, up to a most. What once recurred always has.
func (p *Project) Recurs(moments []Moment, per, most int) bool {
	roots := Roots{}
	return slices.ContainsFunc(independent(moments), func(m Moment) bool {
		roots[m.Session.Root] = true
		return len(roots) >= min(threshold.Sessions+upTo(p.starts, m.Time)/per, most)
	})
}

// independent returns moments in time order, less those at which an agent may only have been doing as it was told.
func independent(moments []Moment) []Moment {
	moments = slices.SortedStableFunc(slices.Values(moments), func(a, b Moment) int { return a.Time.Compare(b.Time) })
	return slices.DeleteFunc(moments, func(m Moment) bool { return m.Guided })
}

func (p *Project) spansDays(first, last time.Time) bool {
	const night = 6 * time.Hour // one evening's work may run past midnight
	return (!day(first).Equal(day(last)) && last.Sub(first) >= night) || upTo(p.days, last) <= threshold.FewDays
}

// upTo counts the sorted times that are not after t.
func upTo(times []time.Time, t time.Time) int {
	n, _ := slices.BinarySearchFunc(times, t.Add(1), time.Time.Compare)
	return n
}

// CountRoots returns the number of distinct roots among moments.
func CountRoots(moments []Moment) int {
	roots := Roots{}
	for _, m := range moments {
		roots[m.Session.Root] = true
	}
	return len(roots)
}

// Moments returns the moment of each step.
func Moments(steps []*Step) []Moment {
	moments := make([]Moment, len(steps))
	for i, s := range steps {
		moments[i] = s.Call.Moment
	}
	return moments
}

// Cite returns evidence from the latest of moments, one for each root.
func Cite(role domain.Role, moments []Moment) []domain.Evidence {
	var evidence []domain.Evidence
	cited := Roots{}
	for _, m := range slices.Backward(independent(moments)) {
		if !cited[m.Session.Root] && len(evidence) < threshold.Cited {
			cited[m.Session.Root], evidence = true, append(evidence, m.Evidence(role))
		}
	}
	return evidence
}

// Evidence points at the moment's event.
func (m Moment) Evidence(role domain.Role) domain.Evidence {
	return domain.Evidence{Role: role, Agent: m.Session.Agent, Trajectory: m.Session.ID, Event: m.Event}
}

// Lesson starts a lesson. Claim is what identifies it, however it comes to be worded.
func (s Support) Lesson(kind domain.LessonKind, claim ...string) domain.Lesson {
	sum := sha256.Sum256([]byte(string(kind) + "\x00" + strings.Join(claim, "\x00")))
	return domain.Lesson{ID: hex.EncodeToString(sum[:8]), Kind: kind, Sessions: s.Roots, Last: s.Last}
}

// Led returns evidence with first at its front, once.
func Led(first domain.Evidence, evidence []domain.Evidence) []domain.Evidence {
	if slices.Contains(evidence, first) {
		return evidence
	}
	return append([]domain.Evidence{first}, evidence...)
}
