package domain

import (
	"slices"
	"strings"
	"time"
)

// LessonKind says what sort of claim a lesson makes.
type LessonKind string

// The kinds of lesson.
const (
	// Fix says what to do about a failure.
	Fix LessonKind = "fix"
	// Recipe says which command does a task.
	Recipe LessonKind = "recipe"
	// Pitfall says how to avoid a failure.
	Pitfall LessonKind = "pitfall"
	// Rule is something that the person asks for.
	Rule LessonKind = "rule"
)

// Lesson is one checkable claim with its evidence.
type Lesson struct {
	// ID names the claim within its project, and stays the same as its evidence grows.
	ID   string     `json:"id"`
	Kind LessonKind `json:"kind"`
	// Text is the lesson's line in the skill, as Markdown, without counts or dates.
	Text string `json:"text"`
	// Commands are those that Text tells the agent to run. A <name> in one is
	// a parameter. Each was seen to succeed in the evidence.
	Commands []string `json:"commands,omitempty"`
	// Cause is the error text that the lesson answers, as Text quotes it.
	Cause string `json:"cause,omitempty"`
	// Subject is the command that a fix speaks of, and empty if it speaks of any.
	Subject string `json:"subject,omitempty"`
	// Failed is a command that failed with Cause, as a fix's evidence shows it.
	Failed string `json:"failed,omitempty"`
	// Paths, if there are any, are the only files or folders that a fix is right for.
	Paths []string `json:"paths,omitempty"`
	// Remedy is the variable, flag, folder or command that makes a fix work, or that sets a recipe's variant apart.
	Remedy string `json:"remedy,omitempty"`
	// Quote is the person's own words, as Text quotes them.
	Quote string `json:"quote,omitempty"`
	// Blocks are the commands that a dictated rule stops agents from running.
	Blocks []string `json:"blocks,omitempty"`
	// Task says what kind of work the lesson is for, and Program which command it is about.
	Task    string `json:"task,omitempty"`
	Program string `json:"program,omitempty"`
	// Personal marks a lesson about one person's shell, sandbox or installed programs.
	Personal bool `json:"personal,omitempty"`
	// Doubt is set on a written lesson that its evidence supports only in part. It waits for a person.
	Doubt Guard `json:"doubt,omitempty"`
	// Why follows Text, as Markdown: a model's explanation, or the commands that a rule blocks.
	Why string `json:"why,omitempty"`
	// Topic is set on a lesson that a model wrote, and is the key of the topic that it was written for.
	Topic string `json:"topic,omitempty"`
	// File is a script or a reference that a model wrote to go with the lesson.
	File File `json:"file,omitzero"`
	// Sessions is the number of distinct root trajectories behind the lesson.
	Sessions int `json:"sessions"`
	// Last is the time of the latest evidence.
	Last     time.Time  `json:"last,omitzero"`
	Evidence []Evidence `json:"evidence"`
	// Followed changes with use and not with revisions, so it is kept in the store.
	Followed Followed `json:"-"`
}

// Followed counts the sessions that were given a fix, before or after its failure, and tried it.
type Followed struct {
	Worked int `json:"worked"`
	Failed int `json:"failed"`
}

// File is a file of a skill, beside its SKILL.md.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Modelled reports whether a model wrote the lesson.
func (l Lesson) Modelled() bool { return l.Topic != "" }

// Line returns all that the lesson says in its skill.
func (l Lesson) Line() string {
	if l.Why == "" {
		return l.Text
	}
	if !strings.HasSuffix(l.Text, ".") {
		return l.Text + ". " + l.Why
	}
	return l.Text + " " + l.Why
}

// Says reports whether two lessons put the same line and the same file into a skill, and block the same commands.
func (l Lesson) Says(other Lesson) bool {
	return l.Line() == other.Line() && l.File == other.File && slices.Equal(l.Blocks, other.Blocks)
}

// Role says what an event shows.
type Role string

// The roles of evidence.
const (
	// Failure is a command that failed with the lesson's cause.
	Failure Role = "failure"
	// Pass is a command that succeeded in the way the lesson says.
	Pass Role = "pass"
	// Statement is a prompt in which the person said it.
	Statement Role = "statement"
	// Noted is a [Memory], and no event. Its ID stands in the place of the trajectory's.
	Noted Role = "note"
)

// Evidence points at an event.
type Evidence struct {
	Role       Role   `json:"role"`
	Agent      string `json:"agent"`
	Trajectory string `json:"trajectory"`
	Event      string `json:"event"`
}

// Replay counts what a project's fixes would have achieved, if each trajectory had been given those that were known before it
// began.
type Replay struct {
	Sessions int `json:"sessions"`
	Failures int `json:"failures"`
	Matched  int `json:"matched"`
	Right    int `json:"right"`
	Wrong    int `json:"wrong"`
	Commands int `json:"commands"`
	Seconds  int `json:"seconds"`
}

// HintReplay counts the hints of a replay.
type HintReplay struct {
	Given, Right, Wrong, Succeeded, FalseAlarms int
}

// Plus returns the sum of two replays.
func (r Replay) Plus(other Replay) Replay {
	return Replay{
		Sessions: r.Sessions + other.Sessions, Failures: r.Failures + other.Failures,
		Matched: r.Matched + other.Matched, Right: r.Right + other.Right, Wrong: r.Wrong + other.Wrong,
		Commands: r.Commands + other.Commands, Seconds: r.Seconds + other.Seconds,
	}
}

// Plus returns the sum of two replays.
func (r HintReplay) Plus(other HintReplay) HintReplay {
	return HintReplay{r.Given + other.Given, r.Right + other.Right, r.Wrong + other.Wrong, r.Succeeded + other.Succeeded, r.FalseAlarms + other.FalseAlarms}
}
