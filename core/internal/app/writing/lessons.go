package writing

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
)

// Dropped is a lesson that was left out, with the guard that says why.
type Dropped struct {
	domain.Lesson
	Guard domain.Guard
}

// Lessons returns the project's current ("standing") lessons, and the dropped ones. The current ones are the lines of the last
// reply, and the mined lessons that it did not replace. Once there is a reply, only fixes and rules that were mined after it
// are added.
func (p *Project) Lessons() (standing []domain.Lesson, dropped []Dropped) {
	sort := func(l domain.Lesson, g domain.Guard) {
		if g == "" {
			standing = append(standing, l)
		} else {
			dropped = append(dropped, Dropped{l, g})
		}
	}
	for _, l := range p.Notes.Lessons {
		sort(p.Recheck(l))
	}
	written := slices.Clone(standing)
	for _, l := range domain.LessonsOf(p.Findings) {
		l.Why = p.Notes.Why[l.ID]
		switch {
		case !l.Personal && p.Rejects(l):
			sort(l, guard.Rejected)
		case slices.ContainsFunc(written, l.SameClaim):
			sort(l, guard.Repeated)
		case p.LeftOut(l):
			sort(l, guard.LeftOut)
		default:
			sort(l, "")
		}
	}
	return standing, dropped
}

// LeftOut reports whether a reply has taken the place of a mined lesson.
func (p *Project) LeftOut(l domain.Lesson) bool {
	joins := (l.Kind == domain.Fix || l.Kind == domain.Rule) && !slices.ContainsFunc(keysOf(l), func(key string) bool { return slices.Contains(p.Notes.Weighed, key) })
	return p.Notes.Replied && !l.Modelled() && !l.Personal && !joins
}

// WhyDropped returns the reason that a lesson in a skill is no longer current. It returns "" for a written line that a later
// reply left out, since that is an ordinary rewrite.
func (p *Project) WhyDropped(l domain.Lesson, dropped []Dropped) domain.Guard {
	if i := slices.IndexFunc(dropped, func(d Dropped) bool { return d.ID == l.ID && d.Modelled() == l.Modelled() }); i >= 0 {
		return dropped[i].Guard
	}
	if l.Modelled() {
		return ""
	}
	claim := domain.FindingOf(l).Claim
	if i := slices.IndexFunc(p.Findings, func(f domain.Finding) bool { return f.Guard != "" && (f.Lesson.ID == l.ID || f.Claim == claim) }); i >= 0 {
		return p.Findings[i].Guard
	}
	_, g := p.Recheck(l)
	return cmp.Or(g, guard.NoLongerFound)
}

// AllFindings returns the miners' findings, and one for each written line. A written line replaces the mined finding with its
// ID.
func (p *Project) AllFindings() []domain.Finding {
	findings := slices.Clone(p.Findings)
	for _, l := range p.Notes.Lessons {
		findings = slices.DeleteFunc(findings, func(f domain.Finding) bool { return f.Lesson.ID == l.ID })
		findings = append(findings, domain.FindingOf(l))
	}
	return findings
}

// keysOf returns the keys under which a mined lesson is remembered. A fix has a second key, since more evidence can change its
// ID.
func keysOf(l domain.Lesson) []string {
	if l.Kind != domain.Fix || l.Remedy == "" {
		return []string{l.ID}
	}
	sum := sha256.Sum256([]byte(l.Subject + "\x00" + l.Remedy))
	return []string{l.ID, hex.EncodeToString(sum[:8])}
}

// Unwritten counts the findings that only a model could judge or word, and that no writer has seen.
func (p *Project) Unwritten() int {
	n := 0
	for _, f := range p.Findings {
		if guard.WaitsForWriter(f.Guard) && !slices.Contains(p.Notes.Weighed, findingKey(f)) {
			n++
		}
	}
	return n
}

func findingKey(f domain.Finding) string {
	sum := sha256.Sum256([]byte(f.String()))
	return hex.EncodeToString(sum[:8])
}

// markWeighed records that a writer has seen the findings. The mined lessons are included only if its reply replaced them.
func (p *Project) markWeighed(replaced bool) {
	keys := slices.Clone(p.Notes.Weighed)
	for _, f := range p.Findings {
		if f.Guard == "" && replaced {
			keys = append(keys, keysOf(f.Lesson)...)
		} else if guard.WaitsForWriter(f.Guard) {
			keys = append(keys, findingKey(f))
		}
	}
	slices.Sort(keys)
	p.Notes.Weighed = slices.Compact(keys)
}
