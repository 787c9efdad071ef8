package core

import (
	"context"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Check compares the store, the skills' repositories and what is installed.
func (h *Hub) Check(ctx context.Context) (client.Check, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	if faults, err := h.damagedRecords(); err != nil || len(faults) > 0 {
		return client.Check{Faults: faults, Notes: []client.Problem{}}, err // the other checks would stumble over them
	}
	p, err := h.begin(true)
	if err != nil {
		return client.Check{}, err
	}
	check := client.Check{Faults: p.shelf.problems(), Notes: []client.Problem{}}
	for _, part := range []func(context.Context, *client.Check) error{p.checkStore, p.checkSkills, p.checkStrays, p.checkHints, p.checkInstalled} {
		if err := part(ctx, &check); err != nil {
			return check, err
		}
	}
	return check, nil
}

func (h *Hub) damagedRecords() (faults []client.Problem, _ error) {
	renewable, lost, err := h.store.Damaged()
	for _, key := range renewable {
		faults = append(faults, client.Problem{Path: h.dir, Reason: "the store's record " + key + " is damaged; run `knack check --repair`"})
	}
	for _, key := range lost {
		faults = append(faults, client.Problem{Path: h.dir, Reason: "the store's record " + key + " is damaged, and only `knack restore` can bring it back"})
	}
	return faults, err
}

func (p *pass) checkStore(ctx context.Context, check *client.Check) error {
	if n, err := p.pending(); err != nil {
		return err
	} else if n > 0 {
		check.Faults = append(check.Faults, client.Problem{Path: p.dir, Reason: "the last pass did not finish; run `knack learn`"})
	}
	faults, err := p.damagedEvents(ctx)
	check.Faults = append(check.Faults, faults...)
	return err
}

func (h *Hub) damagedEvents(ctx context.Context) (faults []client.Problem, _ error) {
	trajectories, err := h.store.Trajectories()
	if err != nil {
		return nil, err
	}
	damage := make([]error, len(trajectories))
	err = inParallel(ctx, trajectories, func(i int, t domain.Trajectory) error {
		_, damage[i] = h.store.Events(t.Ref)
		return nil
	})
	for _, cause := range damage {
		if cause != nil {
			faults = append(faults, client.Problem{Path: h.dir, Reason: cause.Error()})
		}
	}
	return faults, err
}

func (p *pass) checkSkills(_ context.Context, check *client.Check) error {
	for _, name := range p.shelf.names() {
		live, isLive := p.shelf.skills[name][domain.Main]
		if !isLive {
			continue
		}
		if findings := verify.Skill(name, live.Revision); findings.Refused() {
			check.Faults = append(check.Faults, client.Problem{Path: name, Reason: "the live version does not pass verify: " + findings.String()})
		}
		if lost, err := citesLost(p.store, live.Lessons...); err != nil {
			check.Faults = append(check.Faults, client.Problem{Path: name, Reason: err.Error()})
		} else if lost {
			check.Faults = append(check.Faults, client.Problem{Path: name, Reason: "it cites a trajectory that is not in the store; run `knack learn`"})
		}
	}
	return nil
}

func (p *pass) checkStrays(_ context.Context, check *client.Check) error {
	names, err := p.library.Strays()
	for _, name := range names {
		check.Notes = append(check.Notes, client.Problem{
			Path:   p.library.Path(name),
			Reason: "it has no repository of knack's, so it is not used; restore a backup, or move it away and `knack import` it",
		})
	}
	return err
}

// checkHints does not compare the file's text, which follows the checkouts as they come and go.
func (p *pass) checkHints(_ context.Context, check *client.Check) error {
	if file, err := hints.Read(p.dir); len(p.shelf.skills) > 0 && (err != nil || !file.IsWhole()) {
		check.Faults = append(check.Faults, client.Problem{Path: hints.Path(p.dir), Reason: "missing or damaged, so no hint is given; run `knack learn`"})
	}
	return nil
}

func (p *pass) checkInstalled(ctx context.Context, check *client.Check) error {
	plan, err := p.planInstall(ctx, "")
	if err != nil {
		return err
	}
	if len(p.installer.Placements()) == 0 && len(plan.Changes) > 0 {
		check.Notes = append(check.Notes, client.Problem{Path: p.dir, Reason: "no skill is installed; `knack skill install` installs the live ones"})
		return nil
	}
	for _, c := range plan.Changes {
		check.Faults = append(check.Faults, client.Problem{Path: c.Path, Reason: "missing or out of date; run `knack skill install`"})
	}
	for _, problem := range plan.Problems {
		list := &check.Notes
		if problem.Fault {
			list = &check.Faults
		}
		*list = append(*list, client.Problem{Path: problem.Path, Reason: problem.Reason})
	}
	return nil
}
