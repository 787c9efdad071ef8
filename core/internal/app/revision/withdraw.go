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

// replaceRedacted returns the newly mined lesson that replaces a line of which a part was redacted.
// That needs no trial, since the old line would have agents run a command with [redact.Word] in it.
func (p *Pass) replaceRedacted(d skillset.Draft, v skillset.Version, l domain.Lesson, approved []domain.Lesson) (domain.Lesson, bool) {
	if !strings.Contains(l.Line(), redact.Word) || p.Lives[d.Skill].Frozen || v.Rewords(l) || slices.ContainsFunc(d.Lessons, l.Says) {
		return l, false
	}
	i := slices.IndexFunc(d.Lessons, l.SameClaim)
	if i < 0 || len(skillset.Risks(d.Lessons[i], approved)) > 0 || slices.ContainsFunc(v.Lessons, d.Lessons[i].Says) {
		return l, false
	}
	return d.Lessons[i], true
}

// whyWithdraw returns why a lesson must leave a version at once: it no longer holds, or it now needs approval.
// It returns the zero value if the lesson may stay, as it always may if the person froze or edited it.
func (p *Pass) whyWithdraw(d skillset.Draft, v skillset.Version, l domain.Lesson, approved []domain.Lesson) client.RefusedLine {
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

// DescribeWithdrawal returns a warning about a withdrawn line, for commands whose result has no list of them.
func DescribeWithdrawal(line client.WithdrawnLine) string {
	return fmt.Sprintf("%s: withdrew “%s”, since %s", line.Skill, line.Text, line.Reason)
}
