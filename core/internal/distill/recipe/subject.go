package recipe

import (
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// Convention is the way in which most of a project's commit subjects start.
type Convention struct {
	Lesson domain.Lesson
	// Kept counts the commits that start so, of All that have a subject.
	Kept, All int
}

// CommitConvention returns a project's convention, if it has one.
func CommitConvention(p *observe.Project) (Convention, bool) {
	lessons := domain.LessonsOf(commitSubject(p))
	if len(lessons) == 0 {
		return Convention{}, false
	}
	c := Convention{Lesson: lessons[0]}
	for _, s := range p.Steps("git commit") {
		if ways := prefixOf(subjectOf(s)); len(ways) > 0 && s.Passed() && !s.Outside {
			if c.All++; strings.TrimSpace(ways[0]) == c.Lesson.Remedy {
				c.Kept++
			}
		}
	}
	return c, true
}

func subjectOf(s *observe.Step) string { return valueOf(s, "-m", "-am", "--message") }
