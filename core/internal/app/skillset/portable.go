package skillset

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// PortableLessons returns lessons as they leave this library. Those that were mined here quote
// logs beyond what their line shows, so what may be a secret is masked in them.
func PortableLessons(lessons []domain.Lesson) []client.PortableLesson {
	all := make([]client.PortableLesson, len(lessons))
	for i, l := range lessons {
		if len(l.Evidence) > 0 {
			l = scrubbed(l)
		}
		all[i] = client.PortableLesson{
			ID: l.ID, Kind: client.LessonKind(l.Kind), Text: l.Text, Why: l.Why, Commands: l.Commands,
			Cause: l.Cause, Subject: l.Subject, Failed: l.Failed, Paths: l.Paths, Blocks: l.Blocks, Sessions: l.Sessions, Last: l.Last,
		}
	}
	return all
}

func scrubbed(l domain.Lesson) domain.Lesson {
	for _, text := range []*string{&l.Text, &l.Why, &l.Cause, &l.Subject, &l.Failed} {
		*text = verify.Scrub(*text)
	}
	l.Commands, l.Paths = slices.Clone(l.Commands), slices.Clone(l.Paths)
	for _, texts := range [][]string{l.Commands, l.Paths} {
		for i, text := range texts {
			texts[i] = verify.Scrub(text)
		}
	}
	return l
}

// ForeignLessons returns lessons whose evidence is in another library.
func ForeignLessons(lessons []client.PortableLesson) []domain.Lesson {
	all := make([]domain.Lesson, len(lessons))
	for i, l := range lessons {
		all[i] = domain.Lesson{
			ID: l.ID, Kind: domain.LessonKind(l.Kind), Text: l.Text, Why: l.Why, Commands: l.Commands,
			Cause: l.Cause, Subject: l.Subject, Failed: l.Failed, Paths: l.Paths, Blocks: l.Blocks, Sessions: l.Sessions, Last: l.Last,
		}
	}
	return all
}
