package domain

import "time"

// Memory is one note that an agent wrote for itself about a project: a paragraph, a list item or a short file.
// When the note changes or is deleted, its record stays with no text, so that `forget` still finds the lines that came from it.
type Memory struct {
	// Ref has the agent, and an ID that comes from the note's file and words. Evidence cites the note by it.
	Ref
	Text string `json:"text,omitempty"`
	// Heading is the one that the note stands under, File the name of its file, and Folder the one that it is about.
	Heading string `json:"heading,omitempty"`
	File    string `json:"file,omitempty"`
	Folder  string `json:"folder,omitempty"`
	// Time is when its file had last changed when the note was first read.
	Time time.Time `json:"time,omitzero"`
	// FileKey is a hash that identifies its file.
	FileKey string `json:"file_key"`
	// Sessions are the IDs of the sessions that its file says it came from.
	Sessions []string `json:"sessions,omitempty"`
	// Echo says that the note repeats a line that knack had given the agent. It then has no text.
	Echo bool `json:"echo,omitempty"`
}

// Blank returns the record of a note that is no longer evidence.
func (m Memory) Blank() Memory {
	return Memory{Ref: m.Ref, FileKey: m.FileKey, Sessions: m.Sessions, Echo: m.Echo}
}

// Evidence returns a citation of the note.
func (m Memory) Evidence() Evidence { return Evidence{Role: Noted, Agent: m.Agent, Trajectory: m.ID} }
