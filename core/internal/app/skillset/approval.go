package skillset

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/repo/repotext"
)

// IsBusy reports whether a skill is used enough for a trial to end in time. ByRoot is as [UsesOf] returns it.
func IsBusy(byRoot map[string][]domain.Use, canary config.Canary) bool {
	recent := 0
	for _, uses := range byRoot {
		// A checkout with an exported skill has that version whichever side is on trial.
		if time.Since(uses[0].Time) < canary.MaxHold && !repotext.IsExportedVersion(uses[0].SHA) {
			recent++
		}
	}
	return canary.Enabled && recent >= 2*canary.MinSamples
}

// TriedOnApproval reports whether approval puts the version in review on trial, and does not make it live.
// That is so for a change to a busy skill that waited only for a team's admin.
func (s Skill) TriedOnApproval(life domain.Life, busy bool) bool {
	_, isLive := s[domain.Main]
	return isLive && busy && !life.Untried && slices.Equal(life.Holds, domain.Holds{{Code: domain.HoldTeam}})
}
