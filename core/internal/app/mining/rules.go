package mining

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
)

// asInstructions writes dictated rules as more of a project's instructions, so that no writer repeats them.
func asInstructions(rules []skillset.Line) string {
	var text strings.Builder
	for _, rule := range rules {
		text.WriteString("\n- " + rule.Wording)
		for _, command := range rule.Blocks {
			text.WriteString("\n- Do not run `" + command + "`.")
		}
	}
	return text.String()
}

// givesBlocked reports whether a lesson tells agents to run a command that one of the rules blocks.
func givesBlocked(l domain.Lesson, rules []skillset.Line) bool {
	return slices.ContainsFunc(l.Commands, func(command string) bool { return skillset.Blocks(rules, command) })
}

// confirmRules makes live each rule that an agent proposed for a project, if the person typed it there and it passes the screen.
func (p *Pass) confirmRules(m *MinedProject) error {
	name := p.Shelf.RulesSkill(m.Project.Project)
	if p.Lives[name].Frozen {
		return nil
	}
	for _, line := range p.Shelf.Skills[name].WaitingLines(name) {
		rule := line.Lesson
		if rule.Doubt != guard.AgentsRule {
			continue
		}
		typed, ok := m.Observed.BearsOut(rule.Text)
		if rule.Doubt = ""; !ok || len(skillset.Screen(rule)) > 0 {
			continue
		}
		rule.Evidence, rule.Sessions = []domain.Evidence{typed}, 1
		if _, err := p.lifecycle.Remember(m.Project.Project, rule); err != nil {
			return err
		}
	}
	return nil
}

// brokenRules returns the commands that agents keep running against a mined or a dictated rule, and that nothing blocks.
func (p *Pass) brokenRules(m *MinedProject, standing []domain.Lesson) []domain.BrokenRule {
	dictated := p.Shelf.RememberedIn(m.Project.Project)
	rules := slices.Clone(standing)
	for _, line := range dictated {
		line.Text = line.Wording
		rules = append(rules, line.Lesson)
	}
	return slices.DeleteFunc(m.Observed.Broken(rules), func(b domain.BrokenRule) bool { return skillset.Blocks(dictated, b.Command) })
}
