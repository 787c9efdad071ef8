package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Backtest is the outcome of replaying trajectories in time order, each seeing
// only the fixes that were known before it began.
type Backtest struct {
	BacktestTotals
	Hints    HintTotals        `json:"hints"`
	Advice   AdviceTotals      `json:"advice"`
	Projects []ProjectBacktest `json:"projects"`
}

// BacktestTotals counts the failures of a replay.
type BacktestTotals struct {
	// Sessions counts root trajectories, and Failures their failed commands.
	Sessions int `json:"sessions"`
	Failures int `json:"failures"`
	// Matched counts the failures that already had a fix. Of those, the fix was
	// Right where the session went on to apply it and the error went away, and
	// Wrong where it was tried and failed, or the same command got past the error
	// unaided. In the rest the session did neither.
	Matched int `json:"matched"`
	Right   int `json:"right"`
	Wrong   int `json:"wrong"`
	// Commands and Seconds were spent from each matched failure up to its cure.
	Commands int `json:"commands"`
	Seconds  int `json:"seconds"`
}

// HintTotals counts the hints that a hook would have given in a replay: one for each cause in a trajectory.
type HintTotals struct {
	Given int `json:"given"`
	Right int `json:"right"`
	Wrong int `json:"wrong"`
	// Succeeded counts the commands whose exit status shows that they did. FalseAlarms
	// counts those of them that get a hint when only their output is shown.
	Succeeded   int `json:"succeeded"`
	FalseAlarms int `json:"false_alarms"`
}

// AdviceTotals counts the commands that passed in a replay, and those that a hook would have warned of before they ran.
type AdviceTotals struct {
	Passed       int `json:"passed"`
	BeforePassed int `json:"before_passed"`
	BeforeFailed int `json:"before_failed"`
}

// ProjectBacktest is the replay of one project.
type ProjectBacktest struct {
	Project string `json:"project"`
	BacktestTotals
	Matches []Match `json:"matches"`
	// Hinted lists its hints and false alarms.
	Hinted []Match `json:"hinted"`
}

// Match is a failure that already had a fix.
type Match struct {
	Trajectory string    `json:"trajectory"`
	Event      string    `json:"event"`
	Time       time.Time `json:"time,omitzero"`
	Command    string    `json:"command"`
	// Fix is the lesson as it then stood.
	Fix string `json:"fix"`
	// Verdict is "right", "wrong" or "unknown", or of a hint "false-alarm".
	Verdict string `json:"verdict"`
}

// Backtest replays the project that has the given ID, name or folder, or all projects if it is empty.
func (c *Client) Backtest(ctx context.Context, project string) (Backtest, error) {
	return call[Backtest](ctx, c, http.MethodGet, "/backtest?project="+url.QueryEscape(project), nil)
}
