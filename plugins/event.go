package plugins

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/knack/knack/sdk/adapter"
)

var statuses = []adapter.Status{adapter.OK, adapter.Failed, adapter.Denied, adapter.Interrupted, adapter.Unknown}

// senders are those of a prompt. Adapters were once free to name the agent or the user, which says nothing.
var senders = []adapter.Actor{"", adapter.ByScript, adapter.BySDK, adapter.ByAgent, adapter.ByUser}

// CheckEvent returns why an event that comes from elsewhere would not be taken from an adapter.
func CheckEvent(e adapter.Event) error {
	switch {
	case hasDamagedID(e):
		return errors.New(causeDamagedID)
	case e.Type == adapter.TrajectoryEvent && !validName.MatchString(e.Agent):
		return fmt.Errorf("%.40q is not an agent's name", e.Agent)
	}
	return checkEvent(e)
}

// checkEvent returns what only a faulty adapter gets wrong.
func checkEvent(e adapter.Event) error {
	switch e.Type {
	case adapter.CommandEvent, adapter.ToolEvent:
		if !slices.Contains(statuses, e.Status) {
			return fmt.Errorf("unknown status %.40q", e.Status)
		}
		if e.Type == adapter.CommandEvent && e.By != adapter.ByAgent && e.By != adapter.ByUser {
			return fmt.Errorf("a command is by %.40q, not by agent or user", e.By)
		}
	case adapter.PromptEvent:
		if !slices.Contains(senders, e.By) {
			return fmt.Errorf("a prompt is by %.40q, not by script or sdk", e.By)
		}
	case adapter.TrajectoryEvent, adapter.ReplyEvent, adapter.EditEvent, adapter.SkillEvent,
		adapter.OfferedEvent, adapter.InterruptEvent, adapter.UsageEvent:
	default:
		return fmt.Errorf("unknown type %.40q", e.Type)
	}
	switch {
	case e.ID == "":
		return errors.New("it has no id")
	case e.Trajectory == "" && e.Type != adapter.TrajectoryEvent:
		return errors.New("it has no trajectory")
	}
	return nil
}

const causeDamagedID = "event with an id that is over 256 bytes or not printable"

// hasDamagedID is no fault of the adapter's, which copies IDs from the log.
func hasDamagedID(e adapter.Event) bool {
	return slices.ContainsFunc([]string{e.ID, e.Trajectory, e.Parent, e.Follows}, func(id string) bool {
		return len(id) > 256 || strings.ContainsFunc(id, unicode.IsControl)
	})
}
