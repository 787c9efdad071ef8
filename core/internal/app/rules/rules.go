// Package rules takes the rules that a person dictates, and those that an agent proposes in their name.
package rules

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/sdk/client"
)

// Service is this package's part of one open home.
type Service struct {
	sessions *sessions.Service
	passes   pass.Runner[*Pass]
}

// New returns the service of one home.
func New(sessions *sessions.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{sessions: sessions, passes: passes}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	sessions  *sessions.Pass
	lifecycle *lifecycle.Pass
}

// NewPass returns this package's part of a pass.
func NewPass(state *pass.State, sessions *sessions.Pass, lifecycle *lifecycle.Pass) *Pass {
	return &Pass{State: state, sessions: sessions, lifecycle: lifecycle}
}

// Remember makes a person's rule live at once. An agent's waits, unless the latest logs show that the person typed it.
func (svc *Service) Remember(ctx context.Context, req client.RememberRequest) (result client.Remembered, err error) {
	id, err := svc.projectOf(ctx, req)
	if err != nil {
		return result, err
	}
	var held skillset.HeldLesson
	var shelf *skillset.Shelf
	result.Outcome, err = svc.passes.Decide(ctx, false, func(p *Pass) (err error) {
		shelf = p.Shelf
		held, err = p.remember(ctx, id, req)
		return err
	})
	if err != nil {
		return result, err
	}
	if live := shelf.Skills[held.Skill][domain.Main]; len(skillset.Missing([]domain.Lesson{held.Lesson}, live.Lessons)) == 0 {
		held.Branch = domain.Main
	}
	result.Lesson = skillset.DescribeLesson(held.Lesson, skillset.StateOf(held.Branch), held.Skill, held.Project)
	result.Text = shelf.Line(held).Wording
	return result, nil
}

// projectOf returns the ID of the project that a rule is for, which is empty for everywhere.
func (svc *Service) projectOf(ctx context.Context, req client.RememberRequest) (string, error) {
	switch {
	case req.Everywhere && req.Project != "":
		return "", fault.Invalid("a rule is for one project or for everywhere, not both")
	case req.Everywhere:
		return "", nil
	}
	found, err := svc.sessions.FindProject(ctx, req.Project)
	if err == nil && found.ID == "" {
		err = fault.Invalid("%s is in no project, so nothing was remembered\nhint: go to the project's folder, name it with --project, or give --everywhere", req.Project)
	}
	return found.ID, err
}

func (p *Pass) remember(ctx context.Context, projectID string, req client.RememberRequest) (held skillset.HeldLesson, _ error) {
	rule, err := skillset.NewRule(p.withoutHome(req.Text), req.Blocks, time.Now())
	if err != nil {
		return held, err
	}
	if line := rule.Line(); p.Home.Masks().Own().Text(line) != line {
		return held, fault.Invalid("the rule holds text that ingest.mask_patterns masks, so nothing was remembered\nhint: reword it without that")
	}
	project, err := p.ProjectKnownAs(projectID)
	if err != nil {
		return held, err
	}
	if project.Name == "" && project.ID != "" { // it has no session yet
		project.Name = path.Base(filepath.ToSlash(project.ID))
	}
	if !req.Proposed {
		p.InstallsIn = &req.Dir
		// On a hub, this keeps the rule when a member who sent the same one is forgotten.
		if err := p.lifecycle.NoteSender(project, domain.SentRule{Rule: rule}); err != nil {
			return held, err
		}
		return p.lifecycle.Remember(project, rule)
	}
	rule.Doubt = guard.AgentsRule
	if held, err = p.lifecycle.Remember(project, rule); err != nil || held.Branch == domain.Main || req.Everywhere || len(rule.Blocks) > 0 {
		return held, err
	}
	// The person's words are in the log of a session that is still going on.
	p.sessions.Settled = func(log ingest.Log) bool { return isRecent(log.Path) || isRecent(log.Path+"-wal") }
	return held, p.sessions.Ingest(ctx, client.LearnRequest{Dir: req.Dir})
}

// withoutHome writes the person's home folder as "~", since a skill holds no personal path.
func (p *Pass) withoutHome(text string) string {
	if home := p.Home.Env.Home; len(home) > 1 {
		return strings.ReplaceAll(text, home+string(filepath.Separator), "~/")
	}
	return text
}

func isRecent(file string) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()) < 24*time.Hour
}
