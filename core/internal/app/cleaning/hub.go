package cleaning

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
)

// NoteMasked records the texts of a stored session that a member's upload is about to replace
// with masks. The hub needs no pattern for that: it compares its copy with the new one.
func NoteMasked(s *store.Store, upload store.Parcel) error {
	t, known, err := s.Trajectory(upload.Header.Ref)
	if err != nil || !known {
		return err
	}
	h := upload.Header
	removed := slices.Concat(redact.Removed(t.Cwd, h.Cwd), redact.Removed(t.Branch, h.Branch),
		redact.Removed(t.Model, h.Model), redact.Removed(t.MemberCheckout, h.MemberCheckout))
	if masked := slices.DeleteFunc(slices.Clone(upload.Events), func(e domain.Event) bool { return !HasMask(e) }); len(masked) > 0 {
		stored, err := s.Events(t.Ref)
		if err != nil && !errors.Is(err, store.ErrDamagedEvents) { // the upload may be what mends them
			return err
		}
		removed = append(removed, removedFrom(stored, masked, upload.Replaces)...)
	}
	if len(removed) == 0 {
		return nil
	}
	earlier, _, err := s.Masked().Get(t.Key())
	if err != nil {
		return err
	}
	return s.Masked().Put(t.Key(), slices.Compact(slices.Sorted(slices.Values(append(removed, earlier...)))))
}

// HasMask reports whether any of an event's text is masked.
func HasMask(e domain.Event) bool {
	return slices.ContainsFunc(textsOf(&e), func(text *string) bool { return strings.Contains(*text, redact.Mask) })
}

// removedFrom pairs events by ID. In a session that is sent afresh the IDs may have changed, and there it also pairs them by time.
func removedFrom(stored, masked []domain.Event, afresh bool) (removed []string) {
	type moment struct {
		time.Time
		adapter.EventType
	}
	byID, byTime := map[string]int{}, map[moment]int{}
	for i, e := range stored {
		byID[e.ID], byTime[moment{e.Time, e.Type}] = i, i
	}
	for _, e := range masked {
		i, paired := byID[e.ID]
		if !paired && afresh && !e.Time.IsZero() {
			i, paired = byTime[moment{e.Time, e.Type}]
		}
		if !paired {
			continue
		}
		before, after := textsOf(&stored[i]), textsOf(&e)
		for field := range min(len(before), len(after)) {
			removed = append(removed, redact.Removed(*before[field], *after[field])...)
		}
	}
	return removed
}

// Withdrawn is what members have masked in sessions that the hub already had, by [domain.Ref.Key].
type Withdrawn map[string][]string

// Redactors returns the redactors that [SkillEdit] takes for a skill with these revisions, and whether there is anything to mask.
// A member's mask reaches only the texts that a lesson took from that member's session.
// Short texts may be ordinary words, so they stay in what people wrote.
func (w Withdrawn) Redactors(revisions []domain.Revision) (everywhere, distilled *redact.Redactor, bears bool) {
	taken := map[string]bool{}
	for _, rev := range revisions {
		for _, l := range rev.Lessons {
			for _, text := range w.takenBy(l, rev.Written) {
				taken[text] = true
			}
		}
	}
	var all, long []string
	for text := range taken {
		if all = append(all, text); len(text) >= shortestValue {
			long = append(long, text)
		}
	}
	return redact.Literals(long), redact.Literals(all), len(all) > 0
}

// shortestValue is the length from which a masked text is taken for a value, and not for an ordinary word.
const shortestValue = 8

// takenBy returns the masked texts of a lesson's sessions that are in the lesson, or in the file that knack wrote it into.
func (w Withdrawn) takenBy(l domain.Lesson, written string) (taken []string) {
	l.MapText(func(text string) string { written += "\n" + text; return text })
	for _, e := range l.Evidence {
		for _, text := range w[domain.Ref{Agent: e.Agent, ID: e.Trajectory}.Key()] {
			if strings.Contains(written, text) {
				taken = append(taken, text)
			}
		}
	}
	return taken
}

// Values returns what masks the texts that are too long to be ordinary words.
func (w Withdrawn) Values() *redact.Redactor {
	var all []string
	for _, texts := range w {
		all = append(all, texts...)
	}
	slices.Sort(all)
	return redact.Literals(slices.DeleteFunc(slices.Compact(all), func(text string) bool { return len(text) < shortestValue }))
}
