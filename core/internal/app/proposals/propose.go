package proposals

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Proposals returns the proposals that the stored sessions support, starting with those to retire a skill. It changes nothing.
func (svc *Service) Proposals(ctx context.Context, req client.MineRequest) ([]client.Proposal, error) {
	p, err := svc.passes.Begin(true) // it only reads, so it need not wait for a pass, or hold one up
	if err != nil {
		return nil, err
	}
	found, err := p.survey(ctx, req.Window, time.Time{})
	if err != nil {
		return nil, err
	}
	if !req.DiffSince.IsZero() && len(found) > 0 {
		earlier, err := p.survey(ctx, req.Window, req.DiffSince)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(f Finding) bool {
			return slices.ContainsFunc(earlier, func(e Finding) bool { return e.Skill == f.Skill && e.Signal == f.Signal })
		})
	}
	proposals, now := make([]client.Proposal, len(found)), time.Now()
	for i, f := range found {
		if proposals[i], err = describeFinding(p.Store, f, req.Window, now); err != nil {
			return nil, err
		}
	}
	return proposals, nil
}

// ApplyProposal acts on a proposal of the last 30 days that still holds. It retires
// the skill, which [decisions.Service.RestoreSkill] undoes, or makes a new one that waits for approval.
func (svc *Service) ApplyProposal(ctx context.Context, id string, req client.ApplyRequest) (applied client.Applied, err error) {
	applied.Outcome, err = svc.passes.Decide(ctx, false, func(p *Pass) error {
		found, err := p.survey(ctx, req.Window, time.Time{})
		if err != nil {
			return err
		}
		f, day, ok := findingWith(id, found, time.Now())
		if !ok {
			return fault.NotFound("no proposal that still holds has the ID %q\nhint: `knack mine` lists them; give both commands the same --window", id)
		}
		if applied.Proposal, err = describeFinding(p.Store, f, req.Window, day); err != nil {
			return err
		}
		if f.Signal.Kind() == propose.Retire {
			return p.lifecycle.Apply(f.Skill, lifecycle.Retire{Reason: domain.Retirement{Code: domain.RetiredByProposal, Detail: f.Reason}})
		}
		return p.lifecycle.CreateOwn(f.Skill, f.Project, map[string][]byte{domain.SkillFile: []byte(applied.Proposal.Suggested.Scaffold)}, f.Reason)
	})
	return applied, err
}

// findingWith returns the finding that had this ID on one of the last 30 days, and that day. IDs change daily.
func findingWith(id string, found []Finding, now time.Time) (Finding, time.Time, bool) {
	const days = 30
	for ago := range days + 1 {
		day := now.UTC().AddDate(0, 0, -ago)
		if i := slices.IndexFunc(found, func(f Finding) bool { return f.ID(day) == id }); i >= 0 {
			return found[i], day, true
		}
	}
	return Finding{}, time.Time{}, false
}

func describeFinding(s *store.Store, f Finding, window int, day time.Time) (client.Proposal, error) {
	described := client.Proposal{
		ID: f.ID(day), CreatedAt: day.UTC().Truncate(24 * time.Hour), Kind: client.ProposalKind(f.Signal.Kind()),
		Skill: f.Skill, Confidence: f.Confidence, Reason: f.Reason,
		Signal:    client.Signal{Type: client.SignalType(f.Signal), Metric: f.Metric, SampleSize: f.SampleSize},
		Evidence:  []client.Sighting{},
		Suggested: client.Suggestion{Command: "knack mine apply " + f.ID(day), Project: f.Project},
	}
	if window > 0 {
		described.Suggested.Command += fmt.Sprintf(" --window %d", window)
	}
	events := sessions.NewEvidenceIndex(s, nil)
	for _, e := range f.Evidence {
		event, _ := events.Event(e) // a pass may just have forgotten it
		described.Evidence = append(described.Evidence, client.Sighting{
			Agent: e.Agent, Trajectory: e.Trajectory, Event: e.Event, Time: event.Time, Command: event.Command,
		})
	}
	if err := events.Err(); err != nil || f.Signal.Kind() == propose.Retire {
		return described, err
	}
	file, err := f.ScaffoldFile()
	described.Suggested.Scaffold = string(file)
	return described, err
}

// ScaffoldFile returns the SKILL.md of the skill that a finding proposes.
func (f Finding) ScaffoldFile() ([]byte, error) {
	f.Scaffold.Name = f.Skill
	return skillmd.Render(f.Scaffold)
}
