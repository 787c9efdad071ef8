package observe

import "github.com/knack/knack/core/internal/lazy"

// Pattern is a regular expression.
type Pattern struct{ lazy.Regexp }

// MustCompile is as [lazy.MustCompile].
func MustCompile(expr string) Pattern { return Pattern{lazy.MustCompile(expr)} }

// FindAll returns each match in the text, followed by its groups.
func (p Pattern) FindAll(text string) [][]string { return p.FindAllStringSubmatch(text, -1) }
