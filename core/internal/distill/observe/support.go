package observe

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

func (p *Project) indexTime() {
	begun := make(map[string]int, len(p.Sessions))
	for _, s := range p.Sessions {
		var known bool
		if s.family, known = begun[s.Root]; !known {
			s.family, begun[s.Root] = len(p.starts), len(p.starts)
			p.starts, p.families = append(p.starts, s.Started), append(p.families, nil)
		}
		p.families[s.family], p.days = append(p.families[s.family], s), append(p.days, day(s.Started))
	}
	p.days = slices.Compact(p.days)
	floor := EndOfTime
	for _, s := range slices.Backward(p.Sessions) {
		for _, c := range s.Calls {
			if c.Time.Before(floor) {
				floor = c.Time
			}
		}
		s.floor = floor
	}
}

// Until cuts off the end of a list, which is in the order of its sessions, where no call was made before a time.
// What is left may still have later calls.
func Until[T interface{ Session() *Session }](t time.Time, list []T) []T {
	return list[:sort.Search(len(list), func(i int) bool { return !list[i].Session().floor.Before(t) })]
}

// Session returns the session that the step is in.
func (s *Step) Session() *Session { return s.Call.Session }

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
	var first, last time.Time
	var seen rootSet
	for i := range moments {
		m := &moments[i]
		if m.Guided {
			continue
		}
		if seen.n == 0 || m.Time.Before(first) {
			first = m.Time
		}
		if seen.n == 0 || m.Time.After(last) {
			last = m.Time
		}
		seen.add(m.Session)
	}
	if seen.n == 0 {
		return Support{}
	}
	return Support{Roots: seen.n, Last: last, Stands: seen.n >= threshold.Sessions && p.spansDays(first, last), Among: upTo(p.starts, last)}
}

// Recurs reports whether, at some time, enough roots had seen a thing for a project of that size: two,
// and one more for each so many that had begun, up to a most. What once recurred always has.
func (p *Project) Recurs(moments []Moment, per, most int) bool {
	var seen rootSet
	return slices.ContainsFunc(independent(moments), func(m Moment) bool {
		seen.add(m.Session)
		return seen.n >= min(threshold.Sessions+upTo(p.starts, m.Time)/per, most)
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
	var seen rootSet
	for i := range moments {
		seen.add(moments[i].Session)
	}
	return seen.n
}

// rootSet counts the distinct roots among sessions of one project.
type rootSet struct {
	n    int
	bits []uint64
}

func (r *rootSet) add(s *Session) {
	word, bit := s.family/64, uint64(1)<<(s.family%64)
	if word >= len(r.bits) {
		r.bits = append(r.bits, make([]uint64, word+1-len(r.bits))...)
	}
	if r.bits[word]&bit == 0 {
		r.n, r.bits[word] = r.n+1, r.bits[word]|bit
	}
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
func Cite(role domain.Role, moments []Moment) (evidence []domain.Evidence) {
	latest := make([]Moment, 0, threshold.Cited+1) // the latest first; of two at one time, the later in moments
	for _, m := range slices.Backward(moments) {
		if m.Guided || (len(latest) == threshold.Cited && !m.Time.After(latest[len(latest)-1].Time)) {
			continue
		}
		if i := slices.IndexFunc(latest, func(other Moment) bool { return other.Session.family == m.Session.family }); i >= 0 {
			if !m.Time.After(latest[i].Time) {
				continue
			}
			latest = slices.Delete(latest, i, i+1)
		}
		place := sort.Search(len(latest), func(i int) bool { return m.Time.After(latest[i].Time) })
		latest = slices.Insert(latest, place, m)[:min(len(latest)+1, threshold.Cited)]
	}
	for _, m := range latest {
		evidence = append(evidence, m.Evidence(role))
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
