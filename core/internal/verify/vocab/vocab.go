// Package vocab holds the word lists and patterns that package verify and its screen share.
package vocab

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

// AnyOf returns an expression that matches what any of the patterns does.
func AnyOf(patterns ...string) lazy.Regexp { return lazy.MustCompile(strings.Join(patterns, "|")) }

// SetOf returns the set of the words in a text.
func SetOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// WordBreak matches what stands between the words of a lower-case name.
var WordBreak = lazy.MustCompile(`[^a-z0-9]+`)

// CamelHump matches where a word starts inside a camelCase name.
var CamelHump = lazy.MustCompile(`([a-z])([A-Z])`)

// sourcePath is code that a command works on, whose name says nothing of what the command does.
var sourcePath = lazy.MustCompile(`/\.\.\.$|\.(?:go|rs|java|kt|[jt]sx|css|md)$|(?:^|[/_.])(?:tests?|spec)[/_.].*\w$`)

// NameParts returns the words that names are made of, in lower case.
func NameParts(names []string) []string {
	var parts []string
	for _, name := range names {
		if !strings.Contains(name, " ") && !sourcePath.MatchString(name) {
			parts = append(parts, WordBreak.Split(strings.ToLower(CamelHump.ReplaceAllString(name, "$1 $2")), -1)...)
		}
	}
	return parts
}

// AnyIn reports whether any of the words is in the set.
func AnyIn(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}
