package client

import "time"

// PortableLesson is a lesson as it travels to another library: with the count of its evidence, and none of the evidence.
type PortableLesson struct {
	// ID names the claim within its project.
	ID   string     `json:"id"`
	Kind LessonKind `json:"kind"`
	// Text is its line in the skill, as Markdown, and Why a model's explanation that follows it.
	Text string `json:"text"`
	Why  string `json:"why,omitempty"`
	// Commands are those that Text tells the agent to run.
	Commands []string `json:"commands,omitempty"`
	// Cause is the error text that it answers, and Subject the command that a fix speaks of.
	Cause   string `json:"cause,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Failed is a command that failed with Cause.
	Failed string `json:"failed,omitempty"`
	// Paths, if there are any, are the only files or folders that a fix is right for.
	Paths []string `json:"paths,omitempty"`
	// Blocks are the commands that a rule stops agents from running.
	Blocks []string `json:"blocks,omitempty"`
	// Sessions is the number of distinct root trajectories behind it, and Last the time of the latest.
	Sessions int       `json:"sessions"`
	Last     time.Time `json:"last,omitzero"`
}
