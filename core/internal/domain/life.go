package domain

import (
	"slices"
	"time"
)

// Life is what has been decided about a skill, by the person and by trials. Its versions are in git.
type Life struct {
	// Frozen keeps its live version as it is, and Retired keeps it from coming back.
	Frozen  bool `json:"frozen,omitempty"`
	Retired bool `json:"retired,omitempty"`
	// Retirement says why it was retired, and WasLive whether it was live until then.
	Retirement Retirement `json:"retirement,omitzero"`
	WasLive    bool       `json:"was_live,omitempty"`
	// MergedInto names the skill that takes its lessons.
	MergedInto string `json:"merged_into,omitempty"`
	// Trial is the open one, if any. Past holds the latest changes to the live version, and the trials that made none.
	Trial *Trial  `json:"trial,omitempty"`
	Past  []Trial `json:"past,omitempty"`
	// Ending holds the open trial's outcome while it is being applied. It is set before git changes, and cleared once the trial is
	// in Past.
	Ending Outcome `json:"ending,omitempty"`
	// Replacing holds the old live commit while an untested version replaces it. It is cleared once the change is in Past.
	Replacing string `json:"replacing,omitempty"`
	// Untried is true after an inconclusive trial, so that the same change is not tried again.
	Untried bool `json:"untried,omitempty"`
	// Unwanted says that a writer's last reply left the project with no line. The person decides whether the skill goes.
	Unwanted bool `json:"unwanted,omitempty"`
	// Approved holds the risky lessons that the person has let through.
	Approved []Lesson `json:"approved,omitempty"`
	// Holds says why the version in review needs approval, apart from its risky lessons.
	Holds    Holds     `json:"holds,omitempty"`
	Discards []Discard `json:"discards,omitempty"`
	// Declined is the hub's commit of the last version from the team's hub that the person rejected.
	Declined string `json:"declined,omitempty"`
	// Answered holds a hash of each line from a checkout that the person has approved or rejected.
	Answered []string `json:"answered,omitempty"`
	// Folder is where the person kept a skill before they imported it. A relative path starts at their home folder.
	Folder string `json:"folder,omitempty"`
	// Original is the folder of an adopted skill.
	Original FolderState `json:"original,omitzero"`
}

// Trial compares a skill's staging version with its live one.
type Trial struct {
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Outcome Outcome   `json:"outcome,omitempty"`
	// Main and Staging are the commits of each side. A hand edit adds one to both.
	Main    []string `json:"main"`
	Staging []string `json:"staging"`
	// Before lists the roots that had used the skill when it began, which do not count.
	Before []string `json:"before,omitempty"`
	// Share is the part of the time that staging gets, and OnStaging says which side is installed.
	Share     float64 `json:"share,omitempty"`
	OnStaging bool    `json:"on_staging,omitempty"`
	Scores    Scores  `json:"scores,omitzero"`
}

// Scores summarises a trial's scores. Difference is staging's mean minus main's, and lies between Low and High.
type Scores struct {
	Main        int     `json:"main"`
	Staging     int     `json:"staging"`
	MainMean    float64 `json:"main_mean"`
	StagingMean float64 `json:"staging_mean"`
	Difference  float64 `json:"difference"`
	Low         float64 `json:"low"`
	High        float64 `json:"high"`
}

// Outcome is what came of a change to a live skill.
type Outcome string

// The outcomes.
const (
	// Won, Lost and Inconclusive are a trial's verdicts.
	Won          Outcome = "won"
	Lost         Outcome = "lost"
	Inconclusive Outcome = "inconclusive"
	// Promoted and Discarded are the person's decisions.
	Promoted  Outcome = "promoted"
	Discarded Outcome = "discarded"
	// Withdrawn ends a trial whose version was superseded.
	Withdrawn Outcome = "withdrawn"
	// Untested is a change that went live with no trial.
	Untested Outcome = "untested"
)

// Discard is a version that was turned down.
type Discard struct {
	Commit string `json:"commit"`
	// Lines holds the number of sessions behind each of its lines, and Changed those that the live version lacked.
	Lines   map[string]int `json:"lines"`
	Changed []string       `json:"changed,omitempty"`
	// Claims gives the line for each lesson's [Lesson.ClaimKey], so that the lesson is recognised in another wording.
	// It is nil in a discard from store format 1, until a pass reads the lessons from Commit.
	Claims map[string]string `json:"claims,omitzero"`
	// Uncounted says that Lines still has the numbers from when the version was written.
	Uncounted bool `json:"uncounted,omitempty"`
}

// LineOf returns the line that a lesson had in the discarded version. If it was not in it, that is the lesson's own line.
func (d Discard) LineOf(l Lesson) string {
	if line, ok := d.Claims[l.ClaimKey()]; ok {
		return line
	}
	return l.Line()
}

// WithCommits returns a copy of the life in which each commit ID is replaced by what change returns for it.
func (l Life) WithCommits(change func(string) string) Life {
	changeAll := func(commits []string) (changed []string) {
		for _, commit := range commits {
			changed = append(changed, change(commit))
		}
		return changed
	}
	changeTrial := func(t Trial) Trial {
		t.Main, t.Staging = changeAll(t.Main), changeAll(t.Staging)
		return t
	}
	if l.Trial != nil {
		l.Trial = new(changeTrial(*l.Trial))
	}
	l.Replacing, l.Past, l.Discards = change(l.Replacing), slices.Clone(l.Past), slices.Clone(l.Discards)
	for i, t := range l.Past {
		l.Past[i] = changeTrial(t)
	}
	for i, d := range l.Discards {
		l.Discards[i].Commit = change(d.Commit)
	}
	return l
}
