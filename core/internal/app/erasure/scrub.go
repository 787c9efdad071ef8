package erasure

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// Lesson returns a lesson without its erased evidence and blocks, and whether it stays.
func (s *Scrubber) Lesson(l domain.Lesson) (domain.Lesson, bool) {
	if len(l.Evidence) == 0 {
		l = s.project.Unblock(l)
		return l, !s.erased[Digest(l.Line())] && !slices.Contains(s.project.GoneRules, l.ID)
	}
	l, stands := s.supported(l)
	if other := s.standing[Digest(l.Line())]; !stands && other.Says(l) {
		l.Evidence, l.Failed, l.Paths, l.Quote = other.Evidence, other.Failed, other.Paths, other.Quote
		return l, true
	}
	return l, stands
}

// Revision returns a version without the erased lessons, their lines and their files.
func (s *Scrubber) Revision(rev domain.Revision) domain.Revision {
	rev = rev.MapLessons(s.Lesson).MapFiles(s.File)
	emptied := func(path string, content []byte) bool {
		return path != domain.SkillFile && string(content) == erasedFile
	}
	maps.DeleteFunc(rev.Files, emptied)
	if rev.Upstream != nil {
		maps.DeleteFunc(rev.Upstream.Files, emptied)
	}
	return rev
}

// erasedFile is what is left of an erased lesson's own file, where it cannot be deleted.
const erasedFile = "(forgotten)\n"

// File returns a file of a skill without the erased lines and description.
func (s *Scrubber) File(text string) string {
	if s.erased[Digest(text)] {
		return erasedFile
	}
	text = s.Text(text)
	if doc, err := skillmd.Parse([]byte(text)); err == nil && s.erased[Digest(doc.Description)] {
		doc.Description = NoDescription
		if file, err := skillmd.Render(doc); err == nil {
			return string(file)
		}
	}
	return text
}

// Text returns a text without its erased lines and blocks.
func (s *Scrubber) Text(text string) string {
	lines := strings.SplitAfter(text, "\n")
	for i, line := range lines {
		if left := s.shortened[Digest(line)]; left != "" {
			lines[i] = strings.Replace(line, bullet.Text(line), left, 1)
		}
	}
	return strings.Join(slices.DeleteFunc(lines, s.erases), "")
}

// lineNumber matches what an agent's tool puts before each line of a file that it reads.
var lineNumber = lazy.MustCompile(`^\s*L?\d+[\t→:|]`)

// erases reports whether a line is an erased one, or contains an erased mined lesson and is not in the hub's present version.
// A line that other sessions support is never erased.
func (s *Scrubber) erases(line string) bool {
	digest := Digest(line)
	if _, stands := s.standing[digest]; stands {
		return false
	}
	if s.erased[digest] || slices.Contains(s.project.Offered, digest) {
		return s.erased[digest]
	}
	for part := range strings.SplitSeq(line, `\n`) { // a tool may give a whole file as one JSON string
		if s.erased[Digest(lineNumber.ReplaceAllString(part, ""))] {
			return true
		}
	}
	return slices.ContainsFunc(s.texts, func(text string) bool { return text != "" && strings.Contains(line, text) })
}

// Life returns a skill's life without the erased lines. An approval passes to the lesson in live that has the same claim.
func (s *Scrubber) Life(life domain.Life, live []domain.Lesson) domain.Life {
	life.Approved = domain.MapLessons(life.Approved, func(l domain.Lesson) (domain.Lesson, bool) {
		if kept, stays := s.Lesson(l); stays {
			return kept, true
		}
		i := slices.IndexFunc(live, func(other domain.Lesson) bool { return other.SameClaim(l) && other.RunsOnly(l) })
		if i < 0 {
			return l, false
		}
		return live[i], true
	})
	life.Holds = slices.DeleteFunc(slices.Clone(life.Holds), func(h domain.Hold) bool { return s.erases(h.Detail) })
	discards := life.Discards[:0:0]
	for _, d := range life.Discards {
		changed := len(d.Changed)
		d.Lines, d.Changed = maps.Clone(d.Lines), slices.DeleteFunc(slices.Clone(d.Changed), s.erases)
		maps.DeleteFunc(d.Lines, func(line string, _ int) bool { return s.erases(line) })
		d.Claims = maps.Clone(d.Claims)
		maps.DeleteFunc(d.Claims, func(_, line string) bool { return s.erases(line) })
		if changed == 0 || len(d.Changed) > 0 { // with no changed line it would stand for a version that only dropped some
			discards = append(discards, d)
		}
	}
	life.Discards = discards
	return life
}

// Loads returns the events that showed an agent a skill with an erased line, each without that line.
func (s *Scrubber) Loads(events []domain.Event) (changed []domain.Event) {
	for _, e := range events {
		if _, marked := adapter.FindMarker(adapter.Text(e.Output)); !marked && e.Type != adapter.SkillEvent {
			continue
		}
		if text, output := s.File(e.Text), s.File(e.Output); text != e.Text || output != e.Output {
			e.Text, e.Output = text, output
			changed = append(changed, e)
		}
	}
	return changed
}

// words returns the words of a text in lower case, less its placeholders.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(domain.Placeholder.ReplaceAllString(text, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
