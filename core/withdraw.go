package core

import (
	"fmt"
	"slices"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// withdrawals holds, by lesson ID, the guard for each lesson in a project's skills that no longer stands.
type withdrawals map[string]domain.Guard

// weighHeld compares the lessons in a project's skills with those that stand. It adds to those a mined
// lesson that the person approved, as long as the sessions do not speak against it.
func (p *pass) weighHeld(m *mining, standing []domain.Lesson, dropped []writing.Dropped) ([]domain.Lesson, withdrawals) {
	withdrawn, approved := withdrawals{}, p.approvals(m.Project.Project)
	for _, held := range p.shelf.lessons() {
		l, s := held.Lesson, p.shelf.skills[held.skill]
		if v := s[held.branch]; !m.WasKnownAs(held.project) || v.Topic == domain.OwnTopic || s.fromHub() || slices.ContainsFunc(standing, l.Says) {
			continue
		}
		if slices.ContainsFunc(standing, l.SameClaim) {
			// The claim stands in other words. These may stay while those wait, unless they name what is gone.
			if _, g := m.Recheck(l); g == guard.GoneFromCheckout {
				withdrawn[l.ID] = g
			}
			continue
		}
		if !l.Modelled() && !m.Notes.Replied && held.branch == domain.Main && slices.ContainsFunc(approved, l.SameClaim) {
			if l, g := m.Recheck(l); g == "" && l.Doubt == "" {
				standing = append(standing, l)
				continue
			}
		}
		if g := m.WhyDropped(l, dropped); g != "" {
			withdrawn[l.ID] = g
		}
	}
	return standing, withdrawn
}

// withdraws returns why a lesson must leave a version at once, with no trial, or nothing: it no longer
// stands, or it would have to wait for approval. What the person froze or edited is theirs to change.
func (p *pass) withdraws(d draft, v version, l domain.Lesson, approved []domain.Lesson) client.RefusedLine {
	if p.lives[d.name].Frozen || v.rewords(l) || d.replaces(v) || v.Imported != nil && len(l.Evidence) == 0 {
		return client.RefusedLine{}
	}
	if g := d.withdrawn[l.ID]; g != "" {
		return client.RefusedLine{Text: l.Line(), Guard: string(g), Reason: guard.Reason(g)}
	}
	if i := slices.IndexFunc(d.Lessons, l.Says); i >= 0 {
		l = d.Lessons[i] // it may have a new doubt
	}
	if findings := risks(l, approved); len(findings) > 0 && v.branch != domain.Review {
		return client.RefusedLine{Text: l.Line(), Guard: findings[0].Rule, Reason: "it needs your approval: " + findings.String()}
	}
	return client.RefusedLine{}
}

// replaces reports whether the draft is a writer's first of a skill that was mined until now.
func (d draft) replaces(v version) bool {
	_, written := domain.WrittenName(v.Topic)
	return d.IsWritten() && v.commit != "" && !written
}

// describeWithdrawal words the warning for a pass that has no result to list the line in.
func describeWithdrawal(line client.WithdrawnLine) string {
	return fmt.Sprintf("%s: withdrew “%s”, since %s", line.Skill, line.Text, line.Reason)
}
