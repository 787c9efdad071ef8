package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Version is raised whenever the built-in rules come to mask more, which has each store cleaned again.
const Version = 2

// Word stands for a secret in a skill. Unlike [Mask], it is plain text to YAML, Markdown and a shell.
const Word = "REDACTED"

// Only returns a Redactor that applies the patterns, and none of the built-in rules.
func Only(patterns ...*regexp.Regexp) *Redactor { return &Redactor{patterns: patterns, noRules: true} }

// Literals returns a Redactor that masks just these texts.
func Literals(texts []string) *Redactor {
	r := Only()
	for _, text := range texts {
		r.patterns = append(r.patterns, regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(text, ""))))
	}
	return r
}

// Patterns returns the person's own patterns, in order.
func (r *Redactor) Patterns() []*regexp.Regexp { return slices.Clone(r.patterns) }

// InSkill is [Redactor.Text] with [Word] in the place of each secret. It is idempotent.
func (r *Redactor) InSkill(s string) string {
	before := strings.ReplaceAll(s, Word, Mask)
	if after := r.Text(before); after != before {
		return strings.ReplaceAll(after, Mask, Word)
	}
	return s
}

// Removed returns the texts of before that have become masks in after.
func Removed(before, after string) (removed []string) {
	kept := strings.Split(after, Mask)
	if before == after || len(kept) == 1 {
		return nil
	}
	rest, aligned := strings.CutPrefix(before, kept[0])
	rest, ends := strings.CutSuffix(rest, kept[len(kept)-1])
	aligned = aligned && ends
	for _, between := range kept[1 : len(kept)-1] {
		text, tail, found := strings.Cut(rest, between)
		removed, rest, aligned = append(removed, text), tail, aligned && found
	}
	if removed = append(removed, rest); !aligned {
		// More has changed than the masks, so only whole words can be compared.
		removed = slices.DeleteFunc(strings.FieldsFunc(before, func(r rune) bool { return strings.ContainsRune(" \t\r\n=\"'`,;()", r) }),
			func(word string) bool { return strings.Contains(after, word) })
	}
	var texts []string
	for _, text := range removed {
		texts = append(texts, strings.Split(text, Mask)...)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

// WithRules returns a Redactor with the same patterns that applies the built-in rules too.
func (r *Redactor) WithRules() *Redactor { return &Redactor{patterns: r.patterns} }
