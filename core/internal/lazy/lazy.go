// Package lazy has regular expressions that put off work. They are compiled on first use, since a hook
// starts knack after each command of an agent and needs few of them. And they are run only on a text
// that has the phrases for a match, since package regexp tries each alternative at each position.
package lazy

import (
	"regexp"
	"regexp/syntax"
	"sync"
	"testing"
)

// Regexp has those methods of [regexp.Regexp] that knack uses.
type Regexp func() *expression

type expression struct {
	full  func() *regexp.Regexp
	sieve func() *sieve
}

// MustCompile is as [regexp.MustCompile]. In a test it compiles at once, so that a bad expression shows.
func MustCompile(expr string) Regexp {
	e := &expression{
		full: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) }),
		sieve: sync.OnceValue(func() *sieve {
			tree, err := syntax.Parse(expr, syntax.Perl)
			if err != nil {
				panic(err)
			}
			if isAnchored(tree) {
				return nil
			}
			return sieveOf(tree)
		}),
	}
	if testing.Testing() {
		e.full()
	}
	return func() *expression { return e }
}

// isAnchored reports whether the first bytes of a text will mostly rule out a match, which is quicker than a sieve.
func isAnchored(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText && tree.Sub[1].Op != syntax.OpStar
}

var nothing = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^\s\S]`) })

// on returns the expression to run on s. If s cannot match, that is one which fails at once.
func (r Regexp) on(s string) *regexp.Regexp {
	if r().sieve().admits(s) {
		return r().full()
	}
	return nothing()
}

// MatchString is as [regexp.Regexp.MatchString].
func (r Regexp) MatchString(s string) bool { return r().sieve().admits(s) && r().full().MatchString(s) }

// FindString is as [regexp.Regexp.FindString].
func (r Regexp) FindString(s string) string { return r.on(s).FindString(s) }

// FindStringSubmatch is as [regexp.Regexp.FindStringSubmatch].
func (r Regexp) FindStringSubmatch(s string) []string { return r.on(s).FindStringSubmatch(s) }

// FindStringSubmatchIndex is as [regexp.Regexp.FindStringSubmatchIndex].
func (r Regexp) FindStringSubmatchIndex(s string) []int { return r.on(s).FindStringSubmatchIndex(s) }

// FindAllString is as [regexp.Regexp.FindAllString].
func (r Regexp) FindAllString(s string, n int) []string { return r.on(s).FindAllString(s, n) }

// FindAllStringIndex is as [regexp.Regexp.FindAllStringIndex].
func (r Regexp) FindAllStringIndex(s string, n int) [][]int { return r.on(s).FindAllStringIndex(s, n) }

// FindAllStringSubmatch is as [regexp.Regexp.FindAllStringSubmatch].
func (r Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r.on(s).FindAllStringSubmatch(s, n)
}

// FindAllStringSubmatchIndex is as [regexp.Regexp.FindAllStringSubmatchIndex].
func (r Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return r.on(s).FindAllStringSubmatchIndex(s, n)
}

// ReplaceAllString is as [regexp.Regexp.ReplaceAllString].
func (r Regexp) ReplaceAllString(s, with string) string { return r.on(s).ReplaceAllString(s, with) }

// ReplaceAllStringFunc is as [regexp.Regexp.ReplaceAllStringFunc].
func (r Regexp) ReplaceAllStringFunc(s string, with func(string) string) string {
	return r.on(s).ReplaceAllStringFunc(s, with)
}

// Split is as [regexp.Regexp.Split].
func (r Regexp) Split(s string, n int) []string { return r.on(s).Split(s, n) }

// SubexpIndex is as [regexp.Regexp.SubexpIndex].
func (r Regexp) SubexpIndex(name string) int { return r().full().SubexpIndex(name) }
