package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// LearnRequest asks for one pass of the pipeline.
type LearnRequest struct {
	// Paths are the files and folders to read. With none, every agent's logs and the registry are.
	Paths []string `json:"paths,omitempty"`
	// Dir is where the person is. Its checkout counts as a known one.
	Dir string `json:"dir,omitempty"`
	// DryRun reports what would change, and changes nothing.
	DryRun bool `json:"dry_run,omitempty"`
	// PreviewFirst holds back the writes to agents' folders if none has been made before.
	PreviewFirst bool `json:"preview_first,omitempty"`
	// NoInstall leaves agents' folders as they are, for this pass.
	NoInstall bool `json:"no_install,omitempty"`
	// Resume ends a pause in installing, unless NoInstall is set.
	Resume bool `json:"resume,omitempty"`
	// Spend lets the model work through a large backlog, within its daily cap.
	Spend bool `json:"spend,omitempty"`
	// ApplyMasks is the person's yes to each [HeldMask]. What they match is erased for good.
	ApplyMasks bool `json:"apply_masks,omitempty"`
	// NoModel has the built-in stages do all the work, what is pending for the model too.
	NoModel bool `json:"no_model,omitempty"`
	// EstimateWith names an agent's program, such as "claude". A dry run then
	// estimates the model's work as if that were allowed to write skills.
	EstimateWith string `json:"estimate_with,omitempty"`
}

// LearnResult is the outcome of a pass.
type LearnResult struct {
	// Trajectories is the number in the store, and New those that this pass added.
	Trajectories int       `json:"trajectories"`
	New          int       `json:"new"`
	Skipped      []Problem `json:"skipped"`
	// Drift names each agent whose sessions are being missed, or that does not run knack's hook. A pass over named paths leaves it empty.
	Drift []Finding `json:"drift,omitempty"`
	// Skills are those that changed.
	Skills []SkillChange `json:"skills"`
	// Withdrawn are the lines that were live until the check or the screen took them out.
	Withdrawn []WithdrawnLine `json:"withdrawn,omitempty"`
	// Looked lists where logs were looked for.
	Looked  []Place      `json:"looked"`
	Install Installation `json:"install"`
	// Backtest sums the replays of all projects.
	Backtest BacktestTotals `json:"backtest"`
	// Unwritten counts the findings that wait for a model or an agent to write them up.
	Unwritten int `json:"unwritten"`
	// Model is nil if no model had a part in the pass.
	Model *ModelWork `json:"model,omitempty"`
}

// ModelWork is a model's part in a pass.
type ModelWork struct {
	// Estimate is what its work was expected to take, and Spent what it took.
	Estimate    Spend `json:"estimate"`
	Spent       Spend `json:"spent"`
	DailyTokens int   `json:"daily_tokens"`
	// NeedsApproval says that the backlog is large, and waits for a request with Spend.
	NeedsApproval bool `json:"needs_approval"`
	// Pending counts the projects that still have work for it. Stopped is the cap or the fault that left them so.
	Pending int    `json:"pending"`
	Stopped string `json:"stopped,omitempty"`
}

// Problem is something that was left undone, and why.
type Problem struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Change is what a pass can do to a skill.
type Change string

// The changes.
const (
	SkillCreated Change = "created"
	SkillUpdated Change = "updated"
	SkillRetired Change = "retired"
	// SkillRestored says that a retired skill is live again.
	SkillRestored Change = "restored"
	// SkillOnTrial says that a version has gone to staging, and the next two how its trial ended.
	SkillOnTrial   Change = "staging"
	SkillPromoted  Change = "promoted"
	SkillDiscarded Change = "discarded"
	// SkillInReview says that a version now waits for approval.
	SkillInReview Change = "review"
	// SkillTrialEnded says that a version was taken off trial with no verdict, and SkillRejected that one in review was turned down.
	SkillTrialEnded Change = "trial-ended"
	SkillRejected   Change = "rejected"
	// SkillApproved says that the live version's run file may now be run.
	SkillApproved Change = "approved"
	SkillFrozen   Change = "frozen"
	SkillUnfrozen Change = "unfrozen"
)

// SkillChange says what a pass did to a skill.
type SkillChange struct {
	Name        string `json:"name"`
	Change      Change `json:"change"`
	Description string `json:"description"`
	Lessons     int    `json:"lessons"`
}

// Place is somewhere that logs were looked for.
type Place struct {
	// Agent is empty for a path that was named or registered.
	Agent string `json:"agent"`
	Path  string `json:"path"`
	Files int    `json:"files"`
}

// Stage is a part of a pass that reports progress.
type Stage string

// The stages. Reading counts files, and distilling counts projects.
const (
	StageRead   Stage = "read"
	StageDistil Stage = "distil"
)

// Progress says how far a stage has come.
type Progress struct {
	Stage Stage `json:"stage"`
	Done  int   `json:"done"`
	Total int   `json:"total"`
}

// LearnUpdate is one line of the answer to a request that accepts
// application/x-ndjson. One field is set, and Result or Error comes last.
type LearnUpdate struct {
	Progress *Progress    `json:"progress,omitempty"`
	Result   *LearnResult `json:"result,omitempty"`
	Error    *Error       `json:"error,omitempty"`
}

// Learn runs one pass of the pipeline. Progress may be nil.
func (c *Client) Learn(ctx context.Context, req LearnRequest, progress func(Progress)) (LearnResult, error) {
	response, err := c.send(ctx, http.MethodPost, "/learn", req, "application/x-ndjson")
	if err != nil {
		return LearnResult{}, err
	}
	defer response.Close()
	for decoder := json.NewDecoder(response); ; {
		var update LearnUpdate
		switch err := decoder.Decode(&update); {
		case err != nil:
			return LearnResult{}, fmt.Errorf("read the hub's answer: %w", err)
		case update.Error != nil:
			return LearnResult{}, update.Error
		case update.Result != nil:
			return *update.Result, nil
		case update.Progress != nil && progress != nil:
			progress(*update.Progress)
		}
	}
}
