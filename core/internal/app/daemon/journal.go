package daemon

import (
	"log/slog"
	"slices"
	"time"

	"github.com/knack/knack/sdk/client"
)

// passJournal logs what a watcher does. A problem that lasts is logged once.
type passJournal struct {
	*slog.Logger
	problems map[client.Problem]bool
	faulty   bool
	// modelStopped is when the cap or an error last stopped a model's work.
	modelStopped time.Time
}

// warnOnce logs the first error of a run of failures. A nil err ends the run.
func (j *passJournal) warnOnce(message string, err error) {
	switch {
	case err == nil:
		j.faulty = false
	case !j.faulty:
		j.faulty = true
		j.Warn(message, "error", err)
	}
}

func (j *passJournal) passed(result client.LearnResult, took time.Duration) {
	problems := slices.Concat(result.Skipped, result.Install.Problems)
	if work := result.Model; work != nil && work.NeedsApproval {
		problems = append(problems, client.Problem{Reason: "the model has a large backlog, which waits for `knack learn --yes`"})
	} else if work != nil && work.Stopped != "" {
		j.modelStopped = time.Now()
		problems = append(problems, client.Problem{Reason: "the model's work stopped: " + work.Stopped})
	}
	j.changed(problems, result.Skills)
	for _, line := range result.Withdrawn {
		j.Warn("withdrew a line", "skill", line.Skill, "line", line.Text, "reason", line.Reason)
	}
	j.Info("pass", "trajectories", result.Trajectories, "new", result.New, "writes", len(result.Install.Writes),
		"paused", result.Install.Paused, "took", took.Round(time.Millisecond))
}

func (j *passJournal) synced(result client.SyncResult) {
	if j.changed(result.Skipped, result.Skills); len(result.Sent)+len(result.Proposed)+len(result.Retracted) > 0 {
		j.Info("sent to the team's hub", "trajectories", len(result.Sent), "edits", len(result.Proposed), "retracted", len(result.Retracted))
	}
}

func (j *passJournal) changed(problems []client.Problem, skills []client.SkillChange) {
	before := j.problems
	j.problems = map[client.Problem]bool{}
	for _, p := range problems {
		if j.problems[p] = true; !before[p] {
			j.Warn("left undone", "path", p.Path, "reason", p.Reason)
		}
	}
	for _, s := range skills {
		j.Info("skill", "name", s.Name, "change", s.Change)
	}
}
