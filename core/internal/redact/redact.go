// Package redact removes secrets from text, and shortens text without leaving
// half of one behind.
//
// All that is stored passes through it, so the built-in rules are small
// scanners, each woken by a literal during a single pass over the text.
package redact

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Mask is what stands in the place of a secret.
const Mask = "[REDACTED]"

// Redactor applies the built-in rules and a person's own patterns. The zero
// value has only the former. It is safe for concurrent use.
type Redactor struct {
	patterns []*regexp.Regexp
	noRules  bool
}

// New returns a Redactor that also masks each whole match of the RE2 patterns.
func New(maskPatterns []string) (*Redactor, error) {
	r := &Redactor{}
	for _, pattern := range maskPatterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("mask pattern %q: %w", pattern, err)
		}
		r.patterns = append(r.patterns, re)
	}
	return r, nil
}

// Text returns s with each secret replaced by Mask. It is idempotent.
func (r *Redactor) Text(s string) string {
	// A mask changes its neighbours' context, and so may reveal another match.
	// Each round leaves fewer unmasked bytes or fewer masks, so this ends.
	for {
		secrets := r.find(s)
		if len(secrets) == 0 {
			return s
		}
		var b strings.Builder
		b.Grow(len(s) + len(Mask))
		writeMasked(&b, s, span{0, len(s)}, secrets)
		s = b.String()
	}
}

// span is a half-open range of bytes.
type span struct{ start, end int }

func (p span) len() int { return p.end - p.start }

// A rule returns the secret that its literal at s[at:] points to, or an empty span.
type rule func(s string, at int) span

// trigger is what a literal wakes: a rule, or else the search for the values of a label, which may be many.
type trigger struct {
	rule  rule
	label secrecy
}

func triggersOf(lists ...[]literal[rule]) []literal[trigger] {
	var triggers []literal[trigger]
	for _, l := range slices.Concat(lists...) {
		triggers = append(triggers, literal[trigger]{l.text, l.anyCase, trigger{rule: l.value}})
	}
	return triggers
}

var rules = newIndex(append(triggersOf(vendorRules(), keyRules(), nameRules(), programRules(), operandRules(), []literal[rule]{
	{text: "://", value: urlPassword},
	{text: "@tcp(", value: dsnPassword},
	{text: "@unix(", value: dsnPassword},
	{text: ":5432:", value: pgpassLine},
	{text: ":5433:", value: pgpassLine},
	{text: ":6432:", value: pgpassLine},
	{text: ":*:", value: pgpassLine},
	{text: ":AA", value: botToken},
	{text: ".eyJ", value: webToken},
	{text: "bearer ", anyCase: true, value: bearerToken},
}), labelTriggers()...))

// glance is as far as a rule reads to decide on a value. Without such a bound,
// a text full of near misses would take quadratic time.
const glance = 256

// find returns the secrets in s that are not yet masked, in order and apart.
func (r *Redactor) find(s string) []span {
	var found []span
	switch {
	case r.noRules:
	case nextColour(s, 0).len() > 0:
		// A code also parts two words, which run together without it, so both readings count.
		found = append(findUncoloured(s), findByRules(s)...)
	default:
		found = findByRules(s)
	}
	for _, re := range r.patterns {
		for _, m := range re.FindAllStringIndex(s, -1) {
			found = appendUnmasked(found, s, span{m[0], m[1]})
		}
	}
	return merge(found)
}

func appendUnmasked(found []span, s string, p span) []span {
	if p.len() <= 0 {
		return found
	}
	if p = coverMasks(s, p); s[p.start:p.end] == Mask {
		return found
	}
	return append(found, p)
}

func findByRules(s string) []span {
	var found []span
	add := func(p span) { found = appendUnmasked(found, s, p) }
	hasManifest := false
	for at, candidates := rules.next(s, 0); candidates != nil; at, candidates = rules.next(s, at+1) {
		for _, c := range candidates {
			if !c.isAt(s, at) {
				continue
			}
			if c.value.rule == nil {
				labelledValues(s, span{at, at + len(c.text)}, c.value.label, add)
				continue
			}
			hasManifest = hasManifest || isSecretKind(s, at)
			p := c.value.rule(s, at)
			add(p)
			if p.start < at+glance && p.end > at+2*glance {
				at = p.end - glance
				break
			}
		}
	}
	if hasManifest {
		manifestValues(s, add)
	}
	return found
}

// coverMasks widens p so that neither of its ends lies inside a Mask.
func coverMasks(s string, p span) span {
	around := func(at int) span {
		from := max(0, at-len(Mask)+1)
		if i := strings.Index(s[from:min(len(s), at+len(Mask)-1)], Mask); i >= 0 {
			return span{from + i, from + i + len(Mask)}
		}
		return span{at, at}
	}
	return span{around(p.start).start, around(p.end).end}
}

// merge sorts spans and joins those that touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, p := range spans {
		if last := len(merged) - 1; last >= 0 && p.start <= merged[last].end {
			merged[last].end = max(merged[last].end, p.end)
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

// writeMasked writes a part of s, with a Mask for each secret that reaches into it.
func writeMasked(b *strings.Builder, s string, part span, secrets []span) {
	at := part.start
	for _, secret := range secrets {
		if secret.end > at && secret.start < part.end {
			b.WriteString(s[at:max(at, secret.start)])
			b.WriteString(Mask)
			at = min(secret.end, part.end)
		}
	}
	b.WriteString(s[at:part.end])
}
