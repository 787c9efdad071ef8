// Package repotext merges a library's lines into the files that a repository holds for agents. It does no I/O.
//
// Several libraries and people write to the same files, so each exported line ends with a tag. The tag's first half stands
// for the lesson's claim. Its second half is a seal: a hash of the text under the key of the library that wrote it.
// A library changes and removes only lines with its own unbroken seal. The tag travels with the line, so it stays right
// across branches, merges and clones.
package repotext

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

const tagStart = "<!-- knack "

var (
	tagPattern  = lazy.MustCompile(`[ \t]*<!-- knack ([0-9a-f]{6})([0-9a-f]{6}) -->`)
	listPattern = lazy.MustCompile(`^([ \t]*)[-*+] +\S`)
	codeSpan    = lazy.MustCompile("`+[^`]+`+")
	negation    = lazy.MustCompile(`(?i)\b(?:never|not|no|avoid)\b|n['’]t\b`)
)

// Key is the random value with which one library seals what it exports.
type Key []byte

func (k Key) seal(text string) string {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(text))
	return fmt.Sprintf("%.3x", mac.Sum(nil))
}

// wrote reports whether a line is just as this library exported it.
func (k Key) wrote(l line) bool { return l.seal != "" && l.seal == k.seal(l.text) }

// tagged returns a list item with this library's tag, and with no count of sessions, which would change with each export.
func (k Key) tagged(l line) line {
	l.seal = k.seal(l.text)
	l.raw = l.indent + "- " + bullet.Text(l.raw) + " " + tagStart + l.claim + l.seal + " -->"
	return l
}

func (k Key) taggedAll(d document) document {
	d = slices.Clone(d)
	for i, l := range d {
		if l.isItem() {
			d[i] = k.tagged(l)
		}
	}
	return d
}

// line is one line of a Markdown file.
type line struct {
	raw string
	// literal is set in the frontmatter and in a code block.
	literal bool
	// text is what a list item says, with single spaces. It is empty for any other line.
	text, indent string
	claim, seal  string
	// lesson is set on a line of the library's.
	lesson domain.Lesson
}

func parseLine(raw string) line {
	l := line{raw: raw}
	if m := tagPattern.FindStringSubmatch(raw); m != nil {
		l.claim, l.seal = m[1], m[2]
	}
	m := listPattern.FindStringSubmatch(raw)
	if m != nil {
		l.indent = m[1]
	}
	if m != nil || l.seal != "" {
		l.text = strings.Join(strings.Fields(bullet.Text(WithoutTags(raw))), " ")
	}
	return l
}

// standingFor returns a list item with the claim of its lesson. One that a person added has no lesson, and its text is its claim.
func (l line) standingFor(lesson domain.Lesson) line {
	l.lesson, l.claim = lesson, Digest(l.text)[:6]
	if lesson.ID != "" {
		l.claim = Digest(lesson.ID)[:6]
	}
	return l
}

func lineOf(lesson domain.Lesson) line { return parseLine("- " + lesson.Line()).standingFor(lesson) }

// Digest returns a short hash of a text.
func Digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

func (l line) isItem() bool    { return l.text != "" }
func (l line) isTagged() bool  { return l.seal != "" }
func (l line) isBlank() bool   { return strings.TrimSpace(l.raw) == "" }
func (l line) isHeading() bool { return !l.literal && strings.HasPrefix(l.raw, "#") }
func (l line) isSection() bool { return !l.literal && strings.HasPrefix(l.raw, "## ") }

// sameWords reports whether two list items differ only in case, spacing and punctuation.
func (l line) sameWords(other line) bool {
	return l.isItem() && other.isItem() && words(l.text) == words(other.text)
}

// repeats reports whether another line already makes the claim of this one, which is the library's.
func (l line) repeats(other line) bool {
	lesson := l.lesson
	switch {
	case !other.isItem():
		return false
	case l.claim == other.claim, l.sameWords(other):
		return true
	case lesson.Kind == domain.Rule:
		// A rule with more words around it is the same rule only if they add little, as "When you commit:" does.
		quote, theirs := words(lesson.Quote), words(other.text)
		return lesson.Quote != "" && strings.Contains(theirs, quote) && 3*len(quote) >= 2*len(theirs) &&
			negation.MatchString(lesson.Quote) == negation.MatchString(other.text)
	case len(lesson.Commands) == 0:
		return false
	}
	spans := codeSpan.FindAllString(other.text, -1)
	lacks := func(code string) bool {
		return !slices.ContainsFunc(spans, func(span string) bool { return domain.SameCommand(span, skillmd.Code(code)) })
	}
	if lesson.Cause != "" {
		return !lacks(lesson.Cause) && !slices.ContainsFunc(lesson.Commands, lacks)
	}
	return len(spans) == len(lesson.Commands) && !slices.ContainsFunc(lesson.Commands, lacks) &&
		negation.MatchString(l.text) == negation.MatchString(other.text)
}

// words returns a text's words, each between spaces.
func words(text string) string { return " " + strings.Join(domain.RuleWords(text), " ") + " " }

// WithoutTags returns a text with its exported lines as plain ones.
func WithoutTags(text string) string { return tagPattern.ReplaceAllString(text, "") }

// CutExported separates the lines of a text that were exported from the rest.
func CutExported(text string) (exported, rest string) {
	if !strings.Contains(text, tagStart) {
		return "", text
	}
	var ours, others strings.Builder
	for raw := range strings.Lines(text) {
		if strings.Contains(raw, tagStart) {
			ours.WriteString(raw)
		} else {
			others.WriteString(raw)
		}
	}
	return ours.String(), others.String()
}
