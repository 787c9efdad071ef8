package mining

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Dossier returns the request for a writer of the project that has the given name, ID or folder.
func (svc *Service) Dossier(ctx context.Context, project string) (client.Dossier, error) {
	p, err := svc.passes.Begin(true) // it only reads, so it need not wait for a pass
	if err != nil {
		return client.Dossier{}, err
	}
	m, err := p.mineNamed(ctx, project)
	if err != nil {
		return client.Dossier{}, err
	}
	request := p.deskOf(m).Request()
	result := client.Dossier{Project: m.ID, Request: request.Text, Items: []client.DossierItem{}}
	for _, item := range request.Items {
		result.Items = append(result.Items, client.DossierItem{ID: item.ID, Text: item.Text})
	}
	return result, m.Err()
}

// Propose checks a writer's reply to a project's dossier, and replaces the project's lessons with the lines that pass. If no
// line could go live, the existing lessons stay.
func (svc *Service) Propose(ctx context.Context, req client.ProposeRequest) (result client.Proposed, _ error) {
	reply, err := writing.ParseReply(req.Reply)
	if err != nil {
		return result, fault.Invalid("the reply cannot be read, so nothing was changed: %v\nhint: it must be one JSON object, in the form that `knack dossier` asks for", err)
	}
	var checked writing.Checked
	var done *Pass
	var project domain.Project
	result.Outcome, err = svc.passes.Decide(ctx, false, func(p *Pass) error {
		m, err := p.mineNamed(ctx, req.Project)
		if err != nil {
			return err
		}
		if done, project = p, m.Project.Project; p.Supplied(project) {
			return fault.Invalid("the skills of %s come from your team's hub, so nothing was changed\nhint: an admin can write them there, with `knack dossier --hub` and `knack propose --hub`", project.Name)
		}
		desk := p.deskOf(m)
		checked = desk.Check(reply, writing.Checked{})
		if err := m.Err(); err != nil || (len(checked.Lessons) == 0 && !reply.IsEmpty()) {
			return err
		}
		for _, l := range desk.Take(checked) {
			result.Dropped = append(result.Dropped, l.Text)
		}
		if err := m.Err(); err != nil {
			return err
		}
		if p.InstallsIn = &req.Dir; reply.IsEmpty() {
			p.InstallsIn = nil
		}
		if err := p.Store.Unmined.Put(m.ID, struct{}{}); err != nil {
			return err
		}
		if result.Review, err = p.markUnwanted(project, reply.IsEmpty()); err != nil {
			return err
		}
		return p.Store.Notes.Put(m.ID, m.Notes)
	})
	if err != nil {
		return client.Proposed{}, err
	}
	result.Refused, result.Empty = []client.RefusedLine{}, reply.IsEmpty()
	for _, r := range checked.Refused {
		result.Refused = append(result.Refused, client.RefusedLine{Text: r.Text, Reason: r.Error(), Guard: string(r.Guard)})
	}
	for _, l := range checked.Lessons {
		switch waits, g := done.outcomeOf(project, l); {
		case g != "":
			result.Refused = append(result.Refused, client.RefusedLine{Text: l.Text, Reason: guard.Reason(g), Guard: string(g)})
		case waits:
			result.Review++
			result.Waiting = append(result.Waiting, client.RefusedLine{Text: l.Text, Reason: cmp.Or(skillset.Screen(l).String(), "it rewords a live line")})
		default:
			result.Accepted++
		}
	}
	return result, nil
}

// outcomeOf says whether a line of a reply waits for a person, or which of the person's decisions keeps it out.
func (p *Pass) outcomeOf(project domain.Project, l domain.Lesson) (waits bool, _ domain.Guard) {
	var out domain.Guard
	for name, s := range p.Shelf.Skills {
		v, life := s.Latest(), p.Lives[name]
		if !project.WasKnownAs(v.Project) && (v.Project != "" || !l.Personal) {
			continue
		}
		has := func(branch domain.Branch) bool { return slices.ContainsFunc(s[branch].Lessons, l.Says) }
		switch live := s[domain.Main]; {
		case has(domain.Main), has(domain.Staging):
			return false, ""
		case has(domain.Review):
			return true, ""
		case slices.ContainsFunc(live.Lessons, func(held domain.Lesson) bool { return held.ID == l.ID && live.Rewords(held) }):
			out = guard.Edited
		case v.Topic == l.Topic && life.Retired && life.MergedInto == "":
			out = guard.Retired
		case v.Topic == l.Topic && life.Frozen:
			out = guard.Frozen
		}
	}
	return false, out // if nothing keeps it out, it follows once the open trial has ended
}

// markUnwanted records whether the last reply found nothing worth keeping in the project's skills. Only the person can then
// retire them. It returns the number of lessons in the skills that it marked as unwanted.
func (p *Pass) markUnwanted(project domain.Project, unwanted bool) (lines int, _ error) {
	for name, s := range p.Shelf.Skills {
		live, ok := s[domain.Main]
		if !ok || !project.WasKnownAs(live.Project) || !live.IsMined() {
			continue
		}
		if unwanted {
			lines += len(live.Lessons)
		}
		if err := p.lifecycle.Apply(name, lifecycle.Unwanted{Unwanted: unwanted}); err != nil {
			return 0, err
		}
	}
	return lines, nil
}

// deskOf makes a project's dossier, with what the person has done to its skills.
func (p *Pass) deskOf(m *MinedProject) *writing.Desk {
	library := writing.Library{Scrub: func(text string) string { return verify.Scrub(p.Home.Redactor.Text(text)) }}
	library.Waits = p.LacksApproval(m.Project.Project)
	for _, name := range slices.Sorted(maps.Keys(p.Shelf.Skills)) {
		v, life := p.Shelf.Skills[name].Current(), p.Lives[name]
		switch {
		case !m.WasKnownAs(v.Project):
		case life.Retired && life.MergedInto == "" && !life.Unwanted:
			library.Retired = append(library.Retired, v.Lessons...)
		case v.Branch == domain.Main:
			for line := range strings.Lines(string(v.Files[domain.SkillFile])) {
				if line = strings.TrimSpace(line); !strings.Contains(v.Written, line) && (v.Written != "" || strings.HasPrefix(line, "- ")) {
					library.Elsewhere = append(library.Elsewhere, line)
				}
			}
		}
	}
	for _, r := range slices.Backward(m.rejected) {
		if m.WasKnownAs(r.Project) {
			library.Rejected = append(library.Rejected, r.Lesson.Text)
		}
	}
	for _, l := range library.Retired {
		library.Rejected = append(library.Rejected, l.Text)
	}
	return m.Desk(library)
}
