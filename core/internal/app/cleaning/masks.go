// Package cleaning applies today's redaction to text that was stored before it: after the
// person adds a mask, after an upgrade, and on a hub after a member has done either.
//
// Each step leaves its own result as it is, so all can be run again after a kill.
package cleaning

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
)

// Masks compares the person's patterns with those that the stored text has passed.
type Masks struct {
	store    *store.Store
	patterns []*regexp.Regexp
	record   store.Redaction
}

// Held is a pattern that waits for the person's yes. The first pattern in the settings has the number 1.
type Held struct {
	Number int
	store.Reach
}

func digest(pattern *regexp.Regexp) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte("knack mask\x00"+pattern.String())))
}

// ReadMasks returns the state of a redactor's patterns in a store. A damaged record counts as none.
func ReadMasks(s *store.Store, r *redact.Redactor) *Masks {
	record, _, err := s.Redaction().Get("")
	if err != nil {
		record = store.Redaction{}
	}
	return &Masks{s, r.Patterns(), record}
}

// Removed counts the patterns that the stored text was redacted with, and that are no longer set.
func (m *Masks) Removed() int {
	return len(m.record.Masks) - len(slices.DeleteFunc(slices.Clone(m.record.Masks), m.isRemoved))
}

func (m *Masks) isRemoved(d string) bool {
	return !slices.ContainsFunc(m.patterns, func(p *regexp.Regexp) bool { return digest(p) == d })
}

// DropRemoved forgets the patterns that are no longer set, since text is about to be stored without them.
func (m *Masks) DropRemoved() error {
	before := len(m.record.Masks) + len(m.record.Held)
	m.record.Masks = slices.DeleteFunc(m.record.Masks, m.isRemoved)
	maps.DeleteFunc(m.record.Held, func(d string, _ store.Reach) bool { return m.isRemoved(d) })
	if len(m.record.Masks)+len(m.record.Held) == before {
		return nil
	}
	return m.store.Redaction().Put("", m.record)
}

func (m *Masks) isHeld(p *regexp.Regexp) bool {
	_, held := m.record.Held[digest(p)]
	return held
}

func (m *Masks) isNew(p *regexp.Regexp) bool {
	return !m.isHeld(p) && !slices.Contains(m.record.Masks, digest(p))
}

// Due reports whether the stored text has yet to pass the built-in rules, or a pattern that is not held.
func (m *Masks) Due() bool {
	return m.record.Rules != redact.Version || slices.ContainsFunc(m.patterns, m.isNew)
}

// Held returns the patterns that wait.
func (m *Masks) Held() (held []Held) {
	for i, p := range m.patterns {
		if reach, ok := m.record.Held[digest(p)]; ok {
			held = append(held, Held{i + 1, reach})
		}
	}
	return held
}

// HeldIn reports whether a pattern that waits matches any of the files.
func (m *Masks) HeldIn(files map[string][]byte) bool {
	return slices.ContainsFunc(m.patterns, func(p *regexp.Regexp) bool {
		return m.isHeld(p) && slices.ContainsFunc(slices.Collect(maps.Values(files)), p.Match)
	})
}

// HeldInEvents reports whether a pattern that waits matches any of the events.
func (m *Masks) HeldInEvents(events []domain.Event) bool {
	return slices.ContainsFunc(m.patterns, func(p *regexp.Regexp) bool {
		return m.isHeld(p) && slices.ContainsFunc(prose(events), p.MatchString)
	})
}

// Storing returns what redacts text on its way into the store: the built-in rules, and the patterns that are not held.
func (m *Masks) Storing() *redact.Redactor { return m.Own().WithRules() }

// Own returns the patterns that are not held, without the built-in rules.
func (m *Masks) Own() *redact.Redactor {
	return redact.Only(slices.DeleteFunc(slices.Clone(m.patterns), m.isHeld)...)
}

// Confirm lets the held patterns through, and makes the cleaning due.
func (m *Masks) Confirm() error {
	if len(m.record.Held) == 0 {
		return nil
	}
	m.record.Masks = slices.AppendSeq(m.record.Masks, maps.Keys(m.record.Held))
	m.record.Rules, m.record.Held = 0, nil
	return m.store.Redaction().Put("", m.record)
}

// Done records that all stored text has passed [Masks.Storing].
func (m *Masks) Done() error {
	m.record.Rules = redact.Version
	if err := m.store.Redaction().Put("", m.record); err != nil {
		return err
	}
	return m.store.Sync()
}

// Weigh holds each new pattern that matches a large share of the sessions' words, or of the words
// in the skills' files. It accepts the others, and the cleaning stays due until [Masks.Done].
func (m *Masks) Weigh(ctx context.Context, skills []map[string][]byte) error {
	fresh := slices.DeleteFunc(slices.Clone(m.patterns), func(p *regexp.Regexp) bool { return !m.isNew(p) })
	if len(fresh) == 0 {
		return nil
	}
	inSessions, inSkills := newTally(fresh), newTally(fresh)
	refs, _, err := m.store.Touched(0)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		events, err := m.store.Events(ref)
		if errors.Is(err, store.ErrDamagedEvents) {
			err = nil // the cleaning reports it
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		inSessions.add(prose(events))
	}
	if err := m.store.ChangeInbox(func(p *store.Parcel) bool { inSessions.add(prose(p.Events)); return false }); err != nil {
		return err
	}
	for _, files := range skills {
		var texts []string
		domain.MapFiles(files, func(text string) string { texts = append(texts, text); return text })
		inSkills.add(texts)
	}
	for i, p := range fresh {
		if !inSessions.isLarge(i) && !inSkills.isLarge(i) {
			m.record.Rules, m.record.Masks = 0, append(m.record.Masks, digest(p))
			continue
		}
		m.record.Held = domain.Union(m.record.Held, map[string]store.Reach{digest(p): {
			Matched: inSessions.matched[i] + inSkills.matched[i], Words: inSessions.words + inSkills.words,
			Sessions: inSessions.sources[i], Skills: inSkills.sources[i],
		}})
	}
	return m.store.Redaction().Put("", m.record)
}

func prose(events []domain.Event) (texts []string) {
	for _, e := range events {
		texts = append(texts, e.Text, e.Command, e.Description, e.Output, e.Diff, e.Input)
	}
	return texts
}

// tally counts, for each pattern, the words that it touches and the sessions or skills that those are in.
type tally struct {
	patterns         []*regexp.Regexp
	words            int
	matched, sources []int
}

func newTally(patterns []*regexp.Regexp) *tally {
	return &tally{patterns: patterns, matched: make([]int, len(patterns)), sources: make([]int, len(patterns))}
}

// add counts the texts of one session or skill.
func (t *tally) add(texts []string) {
	for _, text := range texts {
		t.words += countWords(text)
	}
	for i, p := range t.patterns {
		before := t.matched[i]
		for _, text := range texts {
			t.matched[i] += touched(p, text)
		}
		if t.matched[i] > before {
			t.sources[i]++
		}
	}
}

// isLarge reports whether a pattern touches a quarter of the words, or a thousand that are a hundredth of them.
func (t *tally) isLarge(i int) bool {
	matched := t.matched[i]
	return matched > 0 && (4*matched >= t.words || (matched >= 1000 && 100*matched >= t.words))
}

func countWords(text string) (n int) {
	for word := range strings.FieldsSeq(text) {
		if word != redact.Mask {
			n++
		}
	}
	return n
}

// touched counts the words that a pattern's matches reach into. A match of spaces alone counts as the word after it.
func touched(pattern *regexp.Regexp, text string) (n int) {
	counted := 0
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		if match[1] <= max(counted, match[0]) {
			continue
		}
		end := len(text)
		if i := strings.IndexFunc(text[match[1]:], unicode.IsSpace); i >= 0 {
			end = match[1] + i
		}
		n, counted = n+countWords(text[max(counted, match[0]):end]), end
	}
	return n
}
