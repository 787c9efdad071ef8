package revision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/client"
)

// relearnt returns the lesson that the cleaned sessions give in the place of a line that was cleaned.
// It needs no trial, since the cleaned line would have agents run a command with [redact.Word] in it.
func (p *Pass) relearnt(d skillset.Draft, v skillset.Version, l domain.Lesson, approved []domain.Lesson) (domain.Lesson, bool) {
	if !strings.Contains(l.Line(), redact.Word) || p.Lives[d.Skill].Frozen || v.Rewords(l) || slices.ContainsFunc(d.Lessons, l.Says) {
		return l, false
	}
	i := slices.IndexFunc(d.Lessons, l.SameClaim)
	if i < 0 || len(skillset.Risks(d.Lessons[i], approved)) > 0 || slices.ContainsFunc(v.Lessons, d.Lessons[i].Says) {
		return l, false
	}
	return d.Lessons[i], true
}

// withdraws returns why a lesson must leave a version at once, with no trial, or nothing: it no longer
// stands, or it would have to wait for approval. What the person froze or edited is theirs to change.
func (p *Pass) withdraws(d skillset.Draft, v skillset.Version, l domain.Lesson, approved []domain.Lesson) client.RefusedLine {
	if p.Lives[d.Skill].Frozen || v.Rewords(l) || d.Replaces(v) || v.Imported != nil && len(l.Evidence) == 0 {
		return client.RefusedLine{}
	}
	if g := d.Withdrawn[l.ID]; g != "" {
		return client.RefusedLine{Text: l.Line(), Guard: string(g), Reason: guard.Reason(g)}
	}
	if i := slices.IndexFunc(d.Lessons, l.Says); i >= 0 {
		l = d.Lessons[i] // it may have a new doubt
	}
	if findings := skillset.Risks(l, approved); len(findings) > 0 && v.Branch != domain.Review {
		return client.RefusedLine{Text: l.Line(), Guard: findings[0].Rule, Reason: "it needs your approval: " + findings.String()}
	}
	return client.RefusedLine{}
}

// DescribeWithdrawal words the warning for a pass that has no result to list the line in.
func DescribeWithdrawal(line client.WithdrawnLine) string {
	return fmt.Sprintf("%s: withdrew “%s”, since %s", line.Skill, line.Text, line.Reason)
}
