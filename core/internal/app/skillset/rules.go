package skillset

import (
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/block"
	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
)

// longestRule is in bytes. It leaves room in a brief for other lines.
const longestRule = 600

// NewRule returns the lesson for a dictated rule. Blocks are the commands that it stops, and the text may be empty if there are some.
func NewRule(text string, blocks []string, now time.Time) (domain.Lesson, error) {
	if len(text)+len(strings.Join(blocks, "")) > longestRule {
		return domain.Lesson{}, fault.Invalid("a rule may have %d bytes with the commands that it blocks, so nothing was remembered\nhint: shorten it, or make several rules of it", longestRule)
	}
	for _, command := range blocks {
		if _, err := block.Parse(command); err != nil {
			return domain.Lesson{}, fault.Invalid("%q cannot be blocked, since %v\nhint: give a program with the words that matter, such as 'git push --force'", command, err)
		}
	}
	l := domain.Lesson{Kind: domain.Rule, Text: skillmd.Prose(bullet.Text(text)), Last: now.UTC().Truncate(time.Second), Evidence: []domain.Evidence{}}
	if l = WithBlocks(l, blocks); l.Text == "" {
		l.Text, l.Why = l.Why, ""
	}
	if l.Text == "" {
		return domain.Lesson{}, fault.Invalid("the rule is empty, so nothing was remembered\nhint: give it in quotes, as in `knack remember \"Use uv, never pip\"`")
	}
	if findings := verify.Safety(l.Line()); findings.Refused() {
		return domain.Lesson{}, fault.Invalid("agents must not be given this text, so nothing was remembered: %s\nhint: reword the rule without that", findings)
	}
	l.ID = domain.RememberedID(l.Text)
	return l, nil
}

// WithBlocks returns a rule that blocks more commands. Its line names each, so that an agent need not be stopped to learn of it.
func WithBlocks(rule domain.Lesson, blocks []string) domain.Lesson {
	for _, command := range blocks {
		if command = strings.TrimSpace(command); !slices.Contains(rule.Blocks, command) {
			rule.Blocks = append(slices.Clip(rule.Blocks), command)
		}
	}
	var unnamed []string
	for _, command := range rule.Blocks {
		if !strings.Contains(rule.Text, command) {
			unnamed = append(unnamed, skillmd.Code(command))
		}
	}
	if len(unnamed) > 0 {
		rule.Why = "Do not run " + strings.Join(unnamed, ". Do not run ") + "."
	}
	return rule
}

// WithoutBlocks returns a rule that no longer blocks some commands, and whose line no longer names them.
func WithoutBlocks(rule domain.Lesson, blocks []string) domain.Lesson {
	kept := slices.DeleteFunc(slices.Clone(rule.Blocks), func(command string) bool { return slices.Contains(blocks, command) })
	if len(kept) == len(rule.Blocks) {
		return rule
	}
	rule.Blocks, rule.Why = nil, ""
	return WithBlocks(rule, kept)
}

// IndexOfRule returns the index of the lesson that has a rule's ID, or that the person has reworded to that rule. It is -1 if there is none.
func (v Version) IndexOfRule(id string) int {
	return slices.IndexFunc(v.Lessons, func(l domain.Lesson) bool { return l.ID == id || domain.RememberedID(v.EditedText(l)) == id })
}

// RulesSkill returns the name of the skill that holds the rules dictated here for a project, or "".
// The zero project stands for everywhere.
func (s *Shelf) RulesSkill(project domain.Project) string {
	for _, name := range s.Names() {
		if v := s.Skills[name].Current(); v.Topic == domain.RulesTopic && v.Upstream == nil && (v.Project == project.ID || project.WasKnownAs(v.Project)) {
			return name
		}
	}
	return ""
}

// RememberedIn returns the live dictated rules that hold in a project, wherever they came from, in the words that agents get.
func (s *Shelf) RememberedIn(project domain.Project) (lines []Line) {
	for _, name := range s.Names() {
		live := s.Skills[name][domain.Main]
		for _, l := range live.Lessons {
			if l.IsRemembered() && (live.Project == "" || project.WasKnownAs(live.Project)) {
				lines = append(lines, s.Line(HeldLesson{l, name, live.Project, domain.Main}))
			}
		}
	}
	return lines
}

// HandWrittenRules returns the list items that the person has typed into a skill of rules, as lessons.
func (v Version) HandWrittenRules() (rules []domain.Lesson) {
	if v.Topic != domain.RulesTopic {
		return nil
	}
	var known []string
	for _, l := range v.Lessons {
		_, line := LineOf(v.Revision, l)
		known = append(known, line)
	}
	firsts, texts := bullet.Items(string(v.Files[domain.SkillFile]))
	for i, text := range texts {
		if text != "" && !slices.Contains(known, firsts[i]) {
			rules = append(rules, domain.Lesson{ID: domain.RememberedID(text), Kind: domain.Rule, Text: text})
		}
	}
	return rules
}

// Blocks reports whether one of the rules blocks a command.
func Blocks(rules []Line, command string) bool {
	return slices.ContainsFunc(rules, func(rule Line) bool {
		return slices.ContainsFunc(rule.Blocks, func(blocked string) bool {
			pattern, err := block.Parse(blocked)
			return err == nil && pattern.In(domain.Placeholder.ReplaceAllString(command, "_"))
		})
	})
}
