package verify

import (
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// Written checks a line that was not mined from these sessions, as [Lesson] does. It leaves the
// match of its commands to package check, which allows for the ways in which a writer puts one.
func Written(l domain.Lesson, event func(domain.Evidence) (domain.Event, bool)) Findings {
	var fs Findings
	for _, command := range l.Commands {
		fs.Add(Command(command)...)
	}
	if l.Commands = nil; !strings.Contains(l.Text, l.Cause) && !Instructs(l.Cause) {
		l.Cause = "" // it is only matched against, and no agent reads it
	}
	fs.Add(Lesson(l, event)...)
	return fs
}
