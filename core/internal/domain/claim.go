package domain

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
)

// Placeholder matches a <name> that stands for what varies in a command.
var Placeholder = lazy.MustCompile(`<[A-Za-z][\w./|:@ -]{0,40}(?:…)?>`)

// SameCommand reports whether two commands differ only in spacing, quoting and the names of their placeholders.
func SameCommand(a, b string) bool { return plainCommand(a) == plainCommand(b) }

func plainCommand(command string) string {
	command = strings.NewReplacer(`"`, "", "'", "").Replace(Placeholder.ReplaceAllString(command, "<>"))
	return strings.Join(strings.Fields(command), " ")
}

// RunsOnly reports whether each of the lesson's commands is one of another's.
func (l Lesson) RunsOnly(other Lesson) bool {
	return !slices.ContainsFunc(l.Commands, func(command string) bool { return !other.Runs(command) })
}

// SameCommands reports whether two lessons give the same commands, or both give none.
func (l Lesson) SameCommands(other Lesson) bool { return l.RunsOnly(other) && other.RunsOnly(l) }

// Runs reports whether the command is one of the lesson's.
func (l Lesson) Runs(command string) bool {
	return slices.ContainsFunc(l.Commands, func(own string) bool { return SameCommand(own, command) })
}

// SharesEvidence reports whether two lessons cite one event in the given role.
func (l Lesson) SharesEvidence(other Lesson, role Role) bool {
	return slices.ContainsFunc(l.Evidence, func(e Evidence) bool { return e.Role == role && slices.Contains(other.Evidence, e) })
}

// SameClaim reports whether two lessons of one project claim the same thing, however they are worded.
// Their IDs may still differ, since more evidence can change the words by which an error is known.
func (l Lesson) SameClaim(other Lesson) bool {
	sameCommands := l.SameCommands(other)
	switch {
	case l.ID == other.ID, l.Text == other.Text:
		return true
	case l.Kind != other.Kind:
		return false
	case l.Kind == Rule:
		return l.Quote != "" && l.Quote == other.Quote
	case l.Kind == Recipe:
		return len(l.Commands) > 0 && sameCommands && l.File == other.File
	case (l.Cause == "" || l.Cause != other.Cause) && !l.SharesEvidence(other, Failure):
		return false
	case l.Remedy != "" && other.Remedy != "":
		return l.Remedy == other.Remedy
	}
	// An imported lesson has no remedy, and neither has a written one that gives its advice in prose.
	return sameCommands && l.Subject == other.Subject
}

// ClaimKey is a hash of what a lesson tells an agent to do, and when. Its wording and its evidence are no part of it.
func (l Lesson) ClaimKey() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q", l.ID, l.Commands, l.Subject, l.Paths, l.File.Path, l.File.Content))
	return fmt.Sprintf("%x", sum[:8])
}
