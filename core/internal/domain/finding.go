package domain

import (
	"slices"
	"strings"
)

// Guard is the code of a test that a finding or a writer's line must pass. Package guard explains each.
type Guard string

// Claim is what a finding says, with no wording. The fields that do not apply to its kind are empty.
type Claim struct {
	Kind LessonKind
	// Subject is the command, the lint rule or the custom that it is about.
	Subject string
	// Cause is the error that it answers, and Remedy the variable, flag, folder or command that it turns on.
	Cause, Remedy string
	// Quote is what the person said.
	Quote string
}

// String returns the claim's parts on one line.
func (c Claim) String() string {
	return strings.Join(slices.DeleteFunc([]string{c.Subject, c.Cause, c.Remedy, c.Quote}, func(part string) bool { return part == "" }), " · ")
}

// Finding is something that counting established about a project.
type Finding struct {
	Claim
	// Sessions is the number of distinct root trajectories behind it.
	Sessions int
	Evidence []Evidence
	// Corrections holds each prompt in which the person told the agent this about how to work, oldest first.
	Corrections []Evidence
	// Guard is the first one that the finding failed. If it is empty, Lesson is the built-in writer's line.
	Guard  Guard
	Lesson Lesson
}

// FindingOf returns the finding that a mined lesson stands on.
func FindingOf(l Lesson) Finding {
	claim := Claim{Kind: l.Kind, Subject: l.Program, Cause: l.Cause, Remedy: l.Remedy, Quote: l.Quote}
	return Finding{Claim: claim, Sessions: l.Sessions, Evidence: l.Evidence, Lesson: l}
}

// LessonsOf returns the lessons of the findings that no guard dropped.
func LessonsOf(findings []Finding) []Lesson {
	var lessons []Lesson
	for _, f := range findings {
		if f.Guard == "" {
			lessons = append(lessons, f.Lesson)
		}
	}
	return lessons
}
