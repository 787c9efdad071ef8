// Package erasure finds what rested only on erased sessions, and takes it out of skills. It does no I/O.
//
// An erased line is remembered by its digest alone. That is enough to finish after a kill, and to tell a hub's members.
package erasure

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// NoDescription takes the place of a description that was erased, until the skill is written again.
const NoDescription = "What earlier sessions showed about this project."

// Digest stands for a line, a description or a file. A line's list marker and count of sessions make no difference to it.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(bullet.Text(text)))
	return hex.EncodeToString(sum[:12])
}

// Digests returns the digests of a version's description, files and lines.
func Digests(rev domain.Revision) []string {
	digests := []string{Digest(description(rev))}
	for _, content := range rev.Files {
		digests = append(digests, Digest(string(content)))
	}
	for line := range strings.SplitSeq(string(rev.Files[domain.SkillFile]), "\n") {
		digests = append(digests, Digest(line))
	}
	return digests
}

// Project is what is known of one project when its skills are scrubbed.
type Project struct {
	// Revisions are all the versions that its skills have had.
	Revisions []domain.Revision
	// Gone reports whether an event was erased, and Event returns one that was not.
	Gone  func(domain.Evidence) bool
	Event func(domain.Evidence) (domain.Event, bool)
	// GoneRules are the IDs of the dictated rules that are erased.
	GoneRules []string
	// Unblock returns a rule without its erased blocks, and any other lesson as it is.
	Unblock func(domain.Lesson) domain.Lesson
	// Lines returns a lesson's line as knack wrote it, and as the person has reworded it.
	Lines func(domain.Revision, domain.Lesson) (was, is string)
	// Descriptions are those of a writer that rest on no erased session.
	Descriptions []string
	// Erased holds the digests from earlier scrubs, and ErasedByHub those from the team's hub.
	Erased, ErasedByHub []string
	// Shared says that the team's hub decides about the lines that came from it.
	Shared bool
	// Offered holds the digests of the lines in the hub's present versions.
	Offered []string
}

// Scrubber takes what was erased out of one project's texts.
type Scrubber struct {
	project Project
	// standing holds the digests of what other sessions support, each line with its lesson.
	standing map[string]domain.Lesson
	erased   map[string]bool
	// shortened gives, by digest, what is left of each line that named an erased block.
	shortened map[string]string
	// texts are the erased mined lessons' words, by which a line is known that has more in it.
	texts []string
}

// New sorts all that a project's skills have said into what stands and what is erased.
func New(p Project) *Scrubber {
	s := &Scrubber{project: p, standing: map[string]domain.Lesson{}, erased: map[string]bool{}, shortened: map[string]string{}}
	for _, text := range p.Descriptions {
		s.standing[Digest(text)] = domain.Lesson{}
	}
	for _, digest := range p.Erased {
		s.erased[digest] = true
	}
	for _, rev := range p.Revisions {
		if rev.Upstream == nil {
			s.sort(rev)
		}
	}
	for _, rev := range p.Revisions {
		if rev.Upstream != nil && p.Shared {
			for _, digest := range Digests(rev) {
				delete(s.erased, digest)
			}
		}
	}
	for _, digest := range p.ErasedByHub {
		s.erased[digest] = true
	}
	s.eraseRewordedRules()
	for digest := range s.standing {
		delete(s.erased, digest)
	}
	delete(s.erased, Digest(""))
	s.texts = s.erasedTexts()
	return s
}

// eraseRewordedRules erases the person's own wording of each rule that the hub has erased.
// It leaves that of a rule that has only lost a block.
func (s *Scrubber) eraseRewordedRules() {
	staying := map[string]bool{}
	for _, rev := range s.project.Revisions {
		for _, l := range rev.Lessons {
			staying[l.ID] = staying[l.ID] || !s.erased[Digest(l.Line())]
		}
	}
	for _, rev := range s.project.Revisions {
		for _, l := range rev.Lessons {
			if rev.Upstream == nil || !l.IsRemembered() || staying[l.ID] {
				continue
			}
			if was, is := s.project.Lines(rev, l); s.erased[Digest(was)] && !slices.Contains(s.project.Offered, Digest(is)) {
				s.erased[Digest(is)] = true
			}
		}
	}
}

// erasedTexts returns the words of the erased mined lessons. A dictated rule may be two common words, which other lines have too.
func (s *Scrubber) erasedTexts() (texts []string) {
	for _, rev := range s.project.Revisions {
		for _, l := range rev.Lessons {
			if !l.IsRemembered() && s.erased[Digest(l.Line())] && !slices.Contains(texts, l.Text) {
				texts = append(texts, l.Text)
			}
		}
	}
	return texts
}

func (s *Scrubber) sort(rev domain.Revision) {
	whole := true
	for _, l := range rev.Lessons {
		_, reworded := s.project.Lines(rev, l)
		if left := s.project.Unblock(l); left.Why != l.Why {
			shorter := left.Line()
			if s.shorten(l.Line(), shorter); Digest(reworded) != Digest(l.Line()) {
				shorter = strings.TrimSpace(strings.Replace(bullet.Text(reworded), l.Why, left.Why, 1))
				s.shorten(reworded, shorter)
			}
			l, reworded = left, shorter
		}
		kept, stands := s.supported(l)
		whole = whole && stands
		for _, text := range []string{l.Line(), reworded, l.File.Content} {
			if stands {
				s.standing[Digest(text)] = kept
			} else {
				s.erased[Digest(text)] = true
			}
		}
	}
	whole = whole || rev.Topic == domain.RulesTopic // its description quotes no rule
	// Code makes a description from the version's own lessons. A writer's may come from those of an earlier version.
	if _, written := domain.WrittenName(rev.Topic); !whole && rev.Written != "" {
		s.erased[Digest(description(rev))] = true
	} else if whole && !written {
		s.standing[Digest(description(rev))] = domain.Lesson{}
	}
}

// shorten notes that a line is erased, and that a shorter one takes its place.
func (s *Scrubber) shorten(line, left string) {
	s.erased[Digest(line)], s.shortened[Digest(line)] = true, left
}

// description returns the one that knack wrote, or else the one that the file has.
func description(rev domain.Revision) string {
	file := rev.Files[domain.SkillFile]
	if rev.Written != "" {
		file = []byte(rev.Written)
	}
	doc, _ := skillmd.Parse(file) // a file that does not parse has none
	return doc.Description
}

// supported returns a lesson without its erased evidence, and whether the rest shows all that it quotes.
// Nothing says which session a model took its words from, so its line needs all of its evidence.
func (s *Scrubber) supported(l domain.Lesson) (domain.Lesson, bool) {
	if !slices.ContainsFunc(l.Evidence, s.project.Gone) {
		return l, !slices.Contains(s.project.GoneRules, l.ID)
	}
	l.Evidence = slices.DeleteFunc(slices.Clone(l.Evidence), s.project.Gone)
	var events []string
	for _, cited := range l.Evidence {
		if e, found := s.project.Event(cited); found {
			events = append(events, e.Text, e.Command, e.Output, e.Cwd)
		}
	}
	shown := strings.ToLower(strings.Join(events, "\n"))
	unshown := func(text string) bool {
		return slices.ContainsFunc(words(text), func(word string) bool { return !strings.Contains(shown, word) })
	}
	if unshown(l.Failed) {
		l.Failed = ""
	}
	quoted := slices.Concat([]string{l.Quote, l.Cause, l.Remedy}, l.Commands, l.Paths)
	return l, len(events) > 0 && !l.Modelled() && l.Why == "" && !slices.ContainsFunc(quoted, unshown)
}

// Erased returns the sorted digests of all that is erased.
func (s *Scrubber) Erased() []string { return slices.Sorted(maps.Keys(s.erased)) }

// Replaced returns the digests of the lines, and of the description, that a version had before an edit and lacks after it.
func Replaced(before, after domain.Revision) []string {
	kept := lineDigests(after)
	return slices.DeleteFunc(lineDigests(before), func(digest string) bool { return slices.Contains(kept, digest) })
}

// lineDigests leaves out the lines of the frontmatter, without which the file would not parse.
func lineDigests(rev domain.Revision) []string {
	digests := []string{Digest(description(rev))}
	for _, l := range rev.Lessons {
		digests = append(digests, Digest(l.Line()))
	}
	for path, content := range rev.Files {
		text := string(content)
		if doc, err := skillmd.Parse(content); err == nil && path == domain.SkillFile {
			text = doc.Body
		}
		for line := range strings.SplitSeq(text, "\n") {
			digests = append(digests, Digest(line))
		}
	}
	return digests
}
