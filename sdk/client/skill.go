package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// State says where a skill or a lesson is in its life.
type State string

// The states.
const (
	// Baby is a skill with too little evidence to be installed.
	Baby State = "baby"
	// Review is a new skill that waits for approval.
	Review  State = "review"
	Live    State = "live"
	Retired State = "retired"
	// Staging is a lesson that only the version on trial has.
	Staging State = "staging"
	// Rejected is a lesson that the person refused.
	Rejected State = "rejected"
)

// Skill describes a skill.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Project is empty for the person's own skill.
	Project string `json:"project"`
	State   State  `json:"state"`
	// Main, Staging and Review are the commits of the live version, the one on
	// trial and the one that waits for approval. Each may be empty.
	Main    string `json:"main"`
	Staging string `json:"staging"`
	Review  string `json:"review"`
	// Restorable is the commit that [Client.RestoreSkill] would bring back, or empty.
	Restorable string `json:"restorable,omitempty"`
	// Weight is the sum of its candidates. It is rewritten at 10.
	Weight int `json:"weight"`
	// Frozen says that it is not rewritten, and Edited that the person has had a hand in it.
	Frozen bool `json:"frozen"`
	Edited bool `json:"edited"`
	// FromHub says that it came from the team's hub, which has its evidence.
	FromHub bool `json:"from_hub,omitempty"`
	// AdoptedFrom is the folder in which the person keeps it, if the library only follows that.
	AdoptedFrom string `json:"adopted_from,omitempty"`
	// Reason says why it stays retired, if it was told to.
	Reason string `json:"reason,omitempty"`
	// Uses is the number of root trajectories that loaded it.
	Uses int `json:"uses"`
	// Mean is that of the scores that its main side had in the last 30 days, and Scores their number.
	Mean   float64 `json:"mean"`
	Scores int     `json:"scores"`
	// Agents are those whose trajectories its lessons rest on, sorted.
	Agents []string `json:"agents,omitempty"`
	// Trial is the open one, if any.
	Trial *Trial `json:"trial,omitempty"`
}

// SkillVersion is one version of a skill, with what it rests on.
type SkillVersion struct {
	Skill
	// Side is the branch that was read, and Commit its head.
	Side   string `json:"side"`
	Commit string `json:"commit"`
	// Text is the SKILL.md as committed.
	Text    string   `json:"text"`
	Lessons []Lesson `json:"lessons"`
	// Risks say why a version waits for approval.
	Risks []string `json:"risks,omitempty"`
	// Installed lists the paths at which agents find the skill.
	Installed []string `json:"installed"`
}

// Commit is one entry of a skill's history.
type Commit struct {
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
}

func skillPath(name string) string { return "/skills/" + url.PathEscape(name) }

// Skills lists all skills by name.
func (c *Client) Skills(ctx context.Context) ([]Skill, error) {
	return call[[]Skill](ctx, c, http.MethodGet, "/skills", nil)
}

// Skill returns one side of a skill: "main", "staging" or "review". With no
// side it returns the live version, or else the only one there is.
func (c *Client) Skill(ctx context.Context, name, side string) (SkillVersion, error) {
	return call[SkillVersion](ctx, c, http.MethodGet, skillPath(name)+"?side="+url.QueryEscape(side), nil)
}

// SkillLog returns a skill's history, newest first.
func (c *Client) SkillLog(ctx context.Context, name string) ([]Commit, error) {
	return call[[]Commit](ctx, c, http.MethodGet, skillPath(name)+"/log", nil)
}

// EditRequest holds a new text for a live skill's SKILL.md.
type EditRequest struct {
	Text string `json:"text"`
	// Base is the commit that was edited. What has changed since is merged in, and a conflict refuses the edit.
	Base string `json:"base"`
}

// EditSkill takes a text as a hand edit of the live version.
func (c *Client) EditSkill(ctx context.Context, name string, req EditRequest) (Outcome, error) {
	return call[Outcome](ctx, c, http.MethodPut, skillPath(name), req)
}

// Outcome is what followed from a person's decision.
type Outcome struct {
	// Withdrawn are the lines that were live until the check or the screen took them out.
	Withdrawn []WithdrawnLine `json:"withdrawn,omitempty"`
	Skills    []SkillChange   `json:"skills"`
	// Lessons are those that the decision rejected or restored.
	Lessons []LessonChange `json:"lessons,omitempty"`
	// Skipped holds the skills and projects that could not be brought up to date.
	Skipped []Problem    `json:"skipped"`
	Install Installation `json:"install"`
}

// LessonChange says what a decision did to a lesson.
type LessonChange struct {
	ID     string       `json:"id"`
	Change LessonAction `json:"change"`
	Text   string       `json:"text"`
}

// LessonAction is what a decision can do to a lesson.
type LessonAction string

// The actions.
const (
	LessonRejected LessonAction = "rejected"
	LessonRestored LessonAction = "restored"
)
