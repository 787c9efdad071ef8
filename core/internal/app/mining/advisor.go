package mining

import (
	"context"
	"errors"
	"maps"
	"slices"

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
}

// newAdvisor returns nil if the client serves no stage of the pipeline.
func newAdvisor(c *model.Client) *advisor {
	if !c.Serves(model.Split) && !c.Serves(model.Write) {
		return nil
	}
	return &advisor{Model: stages.Model{Client: c}}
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
	case !errors.Is(err, model.ErrNotAsked):
		a.halted = err
	}
	return err
}

// Consult has the model do the work that the pass has so far only estimated. It calls advance to mine the projects again.
func (p *Pass) Consult(ctx context.Context, req client.LearnRequest, advance func(context.Context) error) (*client.ModelWork, error) {
	if p.advisor == nil {
		return nil, nil
	}
	estimate := p.advisor.Client.Used()
	work := &client.ModelWork{Estimate: client.Spend(estimate), DailyTokens: p.svc.model.DailyTokens()}
	work.NeedsApproval = estimate.Input+estimate.Output > backlog && !req.Spend
	if estimate.Calls > 0 && !req.DryRun && !work.NeedsApproval {
		p.advisor = newAdvisor(p.svc.model.Counting())
		if err := advance(ctx); err != nil {
			return nil, err
		}
		work.Spent = client.Spend(p.advisor.Client.Used())
	}
	if p.advisor.halted != nil {
		work.Stopped = p.advisor.halted.Error()
	}
	pending, err := AwaitingModel(p.Store)
	work.Pending = len(pending)
	return work, err
}

// AwaitingModel lists the projects with work that is pending for a model.
func AwaitingModel(s *store.Store) ([]string, error) {
	mined, err := s.Mined.All()
	maps.DeleteFunc(mined, func(_ string, m store.Mined) bool { return m.Model != store.ModelPending })
	return lists.OrEmpty(slices.Sorted(maps.Keys(mined))), err
}

// WithoutModel leaves the model out of the pass.
func (p *Pass) WithoutModel() { p.advisor = nil }
