package trial

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// counterpart returns the lesson that makes the same claim as l, if in other words.
func counterpart(lessons []domain.Lesson, l domain.Lesson) (domain.Lesson, bool) {
	i := slices.IndexFunc(lessons, func(other domain.Lesson) bool { return other.ID == l.ID })
	if i < 0 {
		i = slices.IndexFunc(lessons, func(other domain.Lesson) bool { return other.Remedy == l.Remedy && other.SameClaim(l) })
	}
	if i < 0 {
		return domain.Lesson{}, false
	}
	return lessons[i], true
}

// Untested returns the part of a revision that may go live with no trial: the lessons that it adds, and the removal of those
// that are no longer supported. The holds say why the rest must wait. Unplaced are the supported lessons that have no room in a
// skill.
func Untested(live, next, unplaced []domain.Lesson) (now []domain.Lesson, holds domain.Holds) {
	var added []domain.Lesson
	for _, l := range next {
		switch old, known := counterpart(live, l); {
		case !known:
			added = append(added, l)
		case old.Text == l.Text && old.File == l.File && (old.Why == "" || old.Why == l.Why):
			now = append(now, l)
		default:
			now, holds = append(now, old), append(holds, domain.Hold{Code: domain.HoldRewords, Detail: old.Line()})
		}
	}
	for _, l := range live {
		if _, stands := counterpart(unplaced, l); stands {
			now, holds, added = append(now, l), append(holds, domain.Hold{Code: domain.HoldNoRoom, Detail: l.Line()}), nil
		}
	}
	return append(now, added...), holds
}

// NewDiscard describes a version that is turned down, beside the one that stays live.
func NewDiscard(commit string, lessons, live []domain.Lesson) domain.Discard {
	d := domain.Discard{Commit: commit, Lines: map[string]int{}, Uncounted: true}
	for _, l := range lessons {
		if d.Lines[l.Line()] = l.Sessions; !slices.ContainsFunc(live, l.Says) {
			d.Changed = append(d.Changed, l.Line())
		}
	}
	return WithClaims(d, lessons)
}

// WithClaims returns a discard that knows its lines by their claims. Lessons are those of the discarded version.
func WithClaims(d domain.Discard, lessons []domain.Lesson) domain.Discard {
	d.Claims = map[string]string{}
	for _, l := range lessons {
		if _, had := d.Lines[l.Line()]; had {
			d.Claims[l.ClaimKey()] = l.Line()
		}
	}
	return d
}

// Recount updates the session counts of new discards to the current evidence, and reports whether there were any. Evidence that
// arrived while a version was on trial or live must not count as new after it is turned down.
func Recount(discards []domain.Discard, now []domain.Lesson) (counted []domain.Discard, changed bool) {
	for _, d := range discards {
		if d.Uncounted {
			d.Lines, d.Uncounted, changed = maps.Clone(d.Lines), false, true
			for _, l := range now {
				if sessions, had := d.Lines[d.LineOf(l)]; had {
					d.Lines[d.LineOf(l)] = max(sessions, l.Sessions)
				}
			}
		}
		counted = append(counted, d)
	}
	return counted, changed
}

// WithoutDiscarded returns a revision less the changes that were turned down and have no more evidence now.
func WithoutDiscarded(live, next []domain.Lesson, discards []domain.Discard) []domain.Lesson {
	for _, d := range discards {
		lineOf := func(l domain.Lesson) string {
			// When a model rewords a live lesson, the wording is the change, so another wording is another change.
			if _, rewords := counterpart(live, l); rewords && (l.Modelled() || l.Why != "") {
				return l.Line()
			}
			return d.LineOf(l)
		}
		stale := func(l domain.Lesson) bool {
			sessions, had := d.Lines[lineOf(l)]
			return had && l.Sessions <= sessions
		}
		// A version that only dropped lessons has no changed line, so it is recognised by its whole set of lines.
		if len(d.Changed) == 0 && len(next) == len(d.Lines) && !slices.ContainsFunc(next, func(l domain.Lesson) bool { return !stale(l) }) {
			return live
		}
		var kept []domain.Lesson
		for _, l := range next {
			if !stale(l) || !slices.Contains(d.Changed, lineOf(l)) || slices.ContainsFunc(live, l.Says) {
				kept = append(kept, l)
			} else if old, ok := counterpart(live, l); ok {
				kept = append(kept, old)
			}
		}
		next = kept
	}
	return next
}
