package maintain

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Check compares the store, the skills' repositories and what is installed.
func (svc *Service) Check(ctx context.Context) (client.Check, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Check{}, err
	}
	defer unlock()
	if faults, err := svc.damagedRecords(); err != nil || len(faults) > 0 {
		return client.Check{Faults: faults, Notes: []client.Problem{}}, err // the other checks would fail on the damaged records
	}
	svc.library.Reread()
	p, err := svc.passes.Begin(true)
	if err != nil {
		return client.Check{}, err
	}
	check := client.Check{Faults: p.Shelf.Problems(), Notes: []client.Problem{}}
	for _, part := range []func(context.Context, *client.Check) error{p.checkStore, p.checkSkills, p.checkStrays, p.checkHints, p.checkInstalled} {
		if err := part(ctx, &check); err != nil {
			return check, err
		}
	}
	return check, nil
}

func (svc *Service) damagedRecords() (faults []client.Problem, _ error) {
	renewable, lost, err := svc.store.Damaged()
	for _, key := range renewable {
		faults = append(faults, client.Problem{Path: svc.home.Place(), Reason: "the store's record " + key + " is damaged; run `knack check --repair`"})
	}
	for _, key := range lost {
		faults = append(faults, client.Problem{Path: svc.home.Place(), Reason: "the store's record " + key + " is damaged, and only `knack restore` can bring it back"})
	}
	return faults, err
}

func (p *Pass) checkStore(ctx context.Context, check *client.Check) error {
	if n, err := p.svc.query.Pending(); err != nil {
		return err
	} else if n > 0 {
		check.Faults = append(check.Faults, client.Problem{Path: p.Home.Place(), Reason: "the last pass did not finish; run `knack learn`"})
	}
	faults, err := p.svc.damagedEvents(ctx)
	check.Faults = append(check.Faults, faults...)
	return err
}

func (svc *Service) damagedEvents(ctx context.Context) (faults []client.Problem, _ error) {
	trajectories, err := svc.store.Trajectories()
	if err != nil {
		return nil, err
	}
	damage := make([]error, len(trajectories))
	err = parallel.Each(ctx, trajectories, func(i int, t domain.Trajectory) error {
		if _, damage[i] = svc.store.Events(t.Ref); errors.Is(damage[i], fault.ErrAway) {
			return damage[i]
		}
		return nil
	})
	for _, cause := range damage {
		if cause != nil {
			faults = append(faults, client.Problem{Path: svc.home.Place(), Reason: cause.Error()})
		}
	}
	return faults, err
}

func (p *Pass) checkSkills(_ context.Context, check *client.Check) error {
	for _, name := range p.Shelf.Names() {
		live, isLive := p.Shelf.Skills[name][domain.Main]
		if !isLive {
			continue
		}
		if findings := verify.Revised(name, live.Revision, live.Revision); findings.Refused() {
			check.Faults = append(check.Faults, client.Problem{Path: name, Reason: "the live version does not pass verify: " + findings.String()})
		} else if advice := verify.SecretAdvice(name, live.Revision); advice != "" {
			check.Notes = append(check.Notes, client.Problem{Path: name, Reason: advice})
		}
		if lost, err := sessions.CitesLost(p.Store, live.Lessons...); errors.Is(err, fault.ErrAway) {
			return err
		} else if err != nil {
			check.Faults = append(check.Faults, client.Problem{Path: name, Reason: err.Error()})
		} else if lost {
			check.Faults = append(check.Faults, client.Problem{Path: name, Reason: "it cites a session that is not in the store; run `knack learn`"})
		}
	}
	return nil
}

func (p *Pass) checkStrays(_ context.Context, check *client.Check) error {
	names, err := p.svc.library.Strays()
	for _, name := range names {
		check.Notes = append(check.Notes, client.Problem{
			Path:   p.svc.library.Path(name),
			Reason: "it has no repository of knack's, so it is not used; restore a backup, or move it away and `knack import` it",
		})
	}
	return err
}

// checkHints checks only that the hints file is intact. Its text changes as checkouts come and go, so it is not compared.
func (p *Pass) checkHints(_ context.Context, check *client.Check) error {
	if p.Home.Database != nil {
		return nil // it has no such file
	}
	if file, err := hints.Read(p.Home.Dir); len(p.Shelf.Skills) > 0 && (err != nil || !file.IsWhole()) {
		check.Faults = append(check.Faults, client.Problem{Path: hints.Path(p.Home.Dir), Reason: "missing or damaged, so no hint is given; run `knack learn`"})
	}
	return nil
}

func (p *Pass) checkInstalled(ctx context.Context, check *client.Check) error {
	plan, err := p.deliver.PlanInstall(ctx, "")
	if err != nil {
		return err
	}
	if len(p.svc.installer.Placements()) == 0 && len(plan.Changes) > 0 {
		check.Notes = append(check.Notes, client.Problem{Path: p.Home.Dir, Reason: "no skill is installed; `knack skill install` installs the live ones"})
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
