package core

import (
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

func portableLessons(lessons []domain.Lesson) []client.PortableLesson {
	all := make([]client.PortableLesson, len(lessons))
	for i, l := range lessons {
		all[i] = client.PortableLesson{
			ID: l.ID, Kind: client.LessonKind(l.Kind), Text: l.Text, Why: l.Why, Commands: l.Commands,
			Cause: l.Cause, Subject: l.Subject, Failed: l.Failed, Paths: l.Paths, Sessions: l.Sessions, Last: l.Last,
		}
	}
	return all
}

// foreignLessons returns lessons whose evidence is in another library.
func foreignLessons(lessons []client.PortableLesson) []domain.Lesson {
	all := make([]domain.Lesson, len(lessons))
	for i, l := range lessons {
		all[i] = domain.Lesson{
			ID: l.ID, Kind: domain.LessonKind(l.Kind), Text: l.Text, Why: l.Why, Commands: l.Commands,
			Cause: l.Cause, Subject: l.Subject, Failed: l.Failed, Paths: l.Paths, Sessions: l.Sessions, Last: l.Last,
		}
	}
	return all
}
