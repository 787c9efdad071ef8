package mining

import (
	"errors"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/model/stages"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// backlog is the number of tokens above which a pass asks before it spends them.
const backlog = 50_000

// advisor is the model as one pass uses it.
type advisor struct {
	stages.Model
	// halted is the error that stopped model calls for the rest of this pass.
	halted error
	// useless counts consecutive replies that could not be used.
	useless int
	// outcomes holds what came of [Pass.Consult], by project.
	outcomes map[string]outcome
	// unmined holds the earlier estimates of the waiting projects that the pass has not mined. It is nil if the pass mines them all.
	unmined map[string]domain.Spend
}

// newAdvisor returns nil if the client serves no stage of the pipeline.
func newAdvisor(c *model.Client) *advisor {
	if !c.Serves(model.Split) && !c.Serves(model.Write) {
		return nil
	}
	return &advisor{Model: stages.Model{Client: c}, outcomes: map[string]outcome{}}
}

func isUseless(err error) bool {
	return errors.Is(err, model.ErrBadReply) || errors.Is(err, model.ErrOverflow)
}

// recordResult notes how a model call went, and returns err. It halts further calls after three unusable replies in a row, or
// after any other failure, such as an endpoint error, which would only repeat.
func (a *advisor) recordResult(err error) error {
	const patience = 3
	switch {
	case err == nil:
		a.useless = 0
	case isUseless(err) && a.useless+1 < patience:
		a.useless++
	case !errors.Is(err, model.ErrNotAsked) && !errors.Is(err, errOvertaken):
		a.halted = err
	}
	return err
}

// ReuseEstimates has the pass leave alone a project that only waits for the model, if this process has counted its calls.
// Otherwise a daemon whose model is capped or down would mine all such projects in every pass.
func (p *Pass) ReuseEstimates() {
	if p.advisor != nil {
		p.advisor.unmined = map[string]domain.Spend{}
	}
}

// reuseEstimate reports whether a waiting project's calls need not be counted again.
func (p *Pass) reuseEstimate(project string) bool {
	counted, ok := p.svc.counted.Load(project)
	if ok = ok && p.advisor != nil && p.advisor.unmined != nil; ok && p.advisor.halted == nil {
		p.advisor.unmined[project] = counted.(domain.Spend)
	}
	return ok
}

// estimate sums the calls that are due.
func (a *advisor) estimate() domain.Spend {
	sum := a.Client.Used()
	for _, counted := range a.unmined {
		sum = sum.Plus(counted)
	}
	return sum
}

// Estimate returns the calls that the pass has counted, or nil if it uses no model.
func (p *Pass) Estimate(req client.LearnRequest) (*client.ModelWork, error) {
	if p.advisor == nil {
		return nil, nil
	}
	estimate := p.advisor.estimate()
	work := &client.ModelWork{Estimate: client.Spend(estimate), DailyTokens: p.svc.model.DailyTokens()}
	// A hub has nobody to ask, so the daily cap and the quota alone limit what it spends on members' sessions.
	if estimate.Tokens() <= backlog || req.Spend || p.Home.Database != nil {
		return work, nil
	}
	all, err := p.Store.Catalogue()
	work.NeedsApproval = slices.ContainsFunc(all, func(t domain.Trajectory) bool { return t.Member == "" })
	return work, err
}

// NoteLeft adds to work what the model has yet to do, and why it stopped.
func (p *Pass) NoteLeft(work *client.ModelWork) error {
	if work == nil {
		return nil
	}
	if p.advisor.halted != nil {
		work.Stopped = p.advisor.halted.Error()
	}
	pending, err := AwaitingModel(p.Store)
	work.Pending = len(pending)
	return err
}

// AwaitingModel lists the projects with work that is pending for a model.
func AwaitingModel(s *store.Store) ([]string, error) {
	mined, err := s.Mined.All()
	maps.DeleteFunc(mined, func(_ string, m store.Mined) bool { return m.Model != store.ModelPending })
	return lists.OrEmpty(slices.Sorted(maps.Keys(mined))), err
}

// HasCounted reports whether the pass has found calls to make.
func (p *Pass) HasCounted() bool { return p.advisor != nil && p.advisor.estimate().Calls > 0 }

// WithoutModel leaves the model out of the pass.
func (p *Pass) WithoutModel() { p.advisor = nil }
