package domain

import "strings"

// SkillFile is the name of a skill's main file.
const SkillFile = "SKILL.md"

// Branch is a branch of a skill's repository.
type Branch string

// The branches.
const (
	// Baby holds a skill that is not yet live.
	Baby Branch = "baby"
	// Main holds the live version.
	Main Branch = "main"
	// Staging holds the version on trial.
	Staging Branch = "staging"
	// Review holds a version that waits for a person's approval.
	Review Branch = "review"
	// Retired holds the last version of a skill that is no longer installed.
	Retired Branch = "retired"
)

// Revision is one version of a skill.
type Revision struct {
	// Files maps slash-separated paths in the skill's folder to their content.
	Files map[string][]byte
	Provenance
}

// Provenance says what a revision is about and what it rests on.
type Provenance struct {
	// Project is the ID of the skill's project, and empty for the person's own skill.
	Project string `json:"project"`
	// Topic is the task that the skill covers. A project has one skill per topic.
	Topic   string   `json:"topic"`
	Lessons []Lesson `json:"lessons"`
	// Written is the SKILL.md as knack wrote it. Where the file differs, the person has edited it.
	Written string `json:"written,omitempty"`
	// Deleted holds the IDs of the lessons whose lines the person deleted by hand since knack last wrote the file.
	Deleted []string `json:"deleted,omitempty"`
	// Executable names the files that are installed and exported with the executable bit.
	Executable Executables `json:"executable,omitempty"`
	// Imported is set if the revision, or one before it, came from another library.
	Imported *Imported `json:"imported,omitempty"`
	// Upstream is set on a revision that came from a team's hub. Its lessons' evidence stays on the hub.
	Upstream *Upstream `json:"upstream,omitempty"`
}

// Upstream is a version of a skill as a team's hub gave it.
type Upstream struct {
	Side   Branch `json:"side"`
	Commit string `json:"commit"`
	// Files differ from the revision's where the person has edited it.
	Files map[string][]byte `json:"files"`
}

// OwnTopic is the topic of a skill that the person writes, and that mining leaves alone.
const OwnTopic = "."

// Topic is the lessons that make one skill.
type Topic struct {
	// Key says which task it covers, and stays the same as its lessons change.
	Key string
	// Name is what to call its skill if there is none yet.
	Name string
	// When says when to use a topic that a model made.
	When string
	// Description is set if it is not to be made from the lessons, as for a topic that a writer made.
	Description string
	// Also says when to use the topics that were merged into it.
	Also    []string
	Lessons []Lesson
}

// writtenPrefix keeps the keys of a writer's topics apart from the built-in ones.
const writtenPrefix = "written-"

// WrittenTopic returns the key of the topic that a writer made for the skill of a name.
func WrittenTopic(name string) string { return writtenPrefix + name }

// WrittenName is the inverse of [WrittenTopic]. It reports whether the key is that of a writer's topic.
func WrittenName(key string) (name string, ok bool) { return strings.CutPrefix(key, writtenPrefix) }

// IsWritten reports whether a writer made the topic.
func (t Topic) IsWritten() bool { return strings.HasPrefix(t.Key, writtenPrefix) }
