package member

import (
	"context"
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// sendRules proposes to the hub, once, each live rule that the person dictated for a shared project.
func (s *sender) sendRules(ctx context.Context) error {
	for _, id := range SharedProjects(*s.membership) {
		project, err := s.ProjectKnownAs(id)
		if err != nil {
			return err
		}
		own := s.Shelf.RulesSkill(project)
		for _, line := range s.Shelf.RememberedIn(project) {
			if line.Skill != own {
				continue
			}
			if err := s.sendRule(ctx, id, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sender) sendRule(ctx context.Context, project string, line skillset.Line) error {
	rule := client.SharedRule{Project: project, Text: line.Wording, Blocks: line.Blocks}
	if line.Wording == line.Line() {
		rule.Text = line.Text
	}
	key, digest := "rule/"+line.PublicID(), line.Digest()
	if s.membership.Proposed[key] == digest {
		return nil
	}
	text := fmt.Sprint(rule.Text, rule.Blocks)
	reason := ""
	if findings := verify.Private(text); findings.Refused() {
		reason = "it does not pass verify: " + findings.String()
	} else if s.Home.Masks().HeldIn(map[string][]byte{domain.SkillFile: []byte(text)}) {
		reason = home.ErrHeldMask.Error()
	}
	if reason != "" {
		s.result.Skipped = append(s.result.Skipped, client.Problem{Path: line.Skill, Reason: "rule " + line.PublicID() + " was not sent, since " + reason})
		return nil
	}
	refused, err := s.upload(ctx, client.Upload{Rules: []client.SharedRule{rule}})
	if err != nil {
		return err
	}
	if s.membership.Proposed[key] = digest; !refused && !slices.Contains(s.result.Proposed, line.Skill) {
		s.result.Proposed = append(s.result.Proposed, line.Skill)
	}
	return nil
}
