package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/client"
)

// sayChanges says what became of skills. Edited holds the files that keep a change from agents.
func (s *streams) sayChanges(changes []client.SkillChange, edited map[string][]string) {
	for _, c := range changes {
		switch {
		case c.Change == client.SkillOnTrial:
			s.say("\na version of %s is on trial\n  See `knack skill diff %[1]s` and `knack skill trials %[1]s`.", c.Name)
		case c.Change == client.SkillDiscarded:
			s.say("\ndiscarded the version of %s that was on trial", c.Name)
		case c.Change == client.SkillTrialEnded:
			s.say("\nended the trial of %s with no verdict\n  `knack skill trials %[1]s` names the version that was on trial.", c.Name)
		case slices.Contains([]client.Change{client.SkillRejected, client.SkillApproved, client.SkillFrozen, client.SkillUnfrozen}, c.Change):
			// Only a decision makes these changes, and its command has said so.
		case c.Change != client.SkillInReview && len(edited[c.Name]) > 0:
			s.say("\n%s is %s in knack's library, but agents still get the old lines, from a copy that was edited by hand:", c.Name, c.Change)
			for _, path := range edited[c.Name] {
				s.say("  %s", s.short(path))
			}
			s.say("Once that copy has stopped changing, `knack learn` merges the two.")
		case c.Change == client.SkillRetired:
			s.say("\nretired %s", c.Name)
		case c.Change == client.SkillInReview:
			s.say("\na version of %s waits for your approval\n  `knack review` goes through its lines, and `knack skill diff %[1]s` shows it whole.", c.Name)
		default:
			s.say("\n%s %s (%s)\n  %s", c.Change, c.Name, count(c.Lessons, "lesson"), c.Description)
		}
	}
}

// sayWithdrawn lists the lines that agents no longer get, each with its reason.
func (s *streams) sayWithdrawn(lines []client.WithdrawnLine) {
	if len(lines) > 0 {
		s.say("\nWithdrew %s from agents:", count(len(lines), "line"))
	}
	for _, line := range lines {
		s.say("  %s: %s\n    since %s", line.Skill, brief(line.Text, 160), oneLine(line.Reason))
	}
}

// sayWrites lists each write.
func (s *streams) sayWrites(i client.Installation) {
	s.say("\nPlanned changes:")
	s.listWrites(i.Writes)
}

func (s *streams) listWrites(writes []client.Write) {
	for _, w := range writes {
		s.say("  %-6s %s%s", w.Action, s.short(w.Path), forAgents(w.Agents))
		for _, line := range w.Lines {
			s.say("         %s", line)
		}
	}
}

// sayInstallation says where skills went, a line for each folder, or else what is planned.
func (s *streams) sayInstallation(i client.Installation) {
	if i.Paused {
		s.say("\n%s", pausedNote)
		return
	}
	if !i.Applied && len(i.Writes) > 0 {
		s.sayWrites(i)
		return
	}
	installed, removed := map[string][]string{}, 0
	for _, w := range i.Writes {
		switch {
		case w.Action == client.ActionRemove:
			removed++
		case w.Skill != "":
			installed[filepath.Dir(w.Path)] = w.Agents
		case len(w.Agents) > 0:
			installed[w.Path] = w.Agents
		}
	}
	if len(installed) > 0 {
		s.say("\nInstalled in:")
	}
	for _, path := range slices.Sorted(maps.Keys(installed)) {
		s.say("  %s%s", s.short(path), forAgents(installed[path]))
	}
	if removed > 0 {
		s.say("\nRemoved %s that knack had made.", count(removed, "path"))
	}
}

func forAgents(agents []string) string {
	if len(agents) == 0 {
		return ""
	}
	return " (" + strings.Join(agents, ", ") + ")"
}

// reportOutcome prints the result of a decision, which done describes, and what followed from it.
func (s *streams) reportOutcome(result any, outcome client.Outcome, done string) error {
	s.warnOf(outcome.Skipped)
	s.warnOf(outcome.Install.Problems)
	return s.report(result, func() {
		s.say("%s", done)
		for _, l := range outcome.Lessons {
			s.say("  %s lesson %s: %s", l.Change, l.ID, brief(l.Text, 160))
		}
		s.sayChanges(outcome.Skills, outcome.Install.Edited)
		s.sayWithdrawn(outcome.Withdrawn)
		s.sayUnexported(outcome.Skills, outcome.Install)
		if outcome.Install.Applied || outcome.Install.Paused {
			s.sayInstallation(outcome.Install)
		} else if len(outcome.Install.Writes) > 0 {
			s.say("\nNo skill is installed yet. `knack skill install` installs the live ones.")
		}
	})
}
