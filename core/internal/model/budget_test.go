package model

import (
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/internal/modeltest"
)

// capAt makes each call reserve a little over 1000 tokens.
func capAt(tokens int) func(*config.Config) {
	return func(c *config.Config) { c.DailyTokens, c.LLM.MaxTokens = tokens, 1000 }
}

func TestCapHoldsAcrossRestartsUntilTheNextDay(t *testing.T) {
	costly := modeltest.Reply{Text: done, Input: 50, Output: 900}
	r := newRig(t, costly, costly).restart(capAt(1500))
	r.mustAsk(simple)
	next := Request{Stage: Judge, Prompt: "next"}
	_, err := r.restart(capAt(1500)).ask(next)
	requireFault(t, err, ErrCap, "950 of 1500", "tomorrow")
	_, err = r.restart(capAt(950)).Embedder().Embed(t.Context(), []string{"text"})
	requireFault(t, err, ErrCap)
	r.requireRequests(1)

	r.now = r.now.AddDate(0, 0, 1)
	r.restart(capAt(1500)).mustAsk(next)
	for days, want := range map[int]domain.Spend{1: {Calls: 1, Input: 50, Output: 900}, 30: {Calls: 2, Input: 100, Output: 1800}} {
		if got, err := r.LastDays(days); got != want || err != nil {
			t.Errorf("%d days: got %+v, %v; want %+v", days, got, err, want)
		}
	}
}

func TestACallIsPaidForBeforeItIsSent(t *testing.T) {
	r := newRig(t).restart(capAt(1500))
	var during atomic.Int64
	r.server.Handle(func(modeltest.Request) modeltest.Reply {
		during.Store(int64(r.spentToday()))
		return modeltest.Reply{Text: done, NoUsage: true}
	})
	r.mustAsk(simple)
	if want := int(during.Load()) - 1000 + Tokens(done); during.Load() <= 1000 || r.spentToday() != want {
		t.Errorf("the ledger had %d during the call and %d after it, want %d", during.Load(), r.spentToday(), want)
	}
}

func TestRetriesStopAtTheCap(t *testing.T) {
	for _, reply := range []modeltest.Reply{{Drop: true}, {CutOff: true, NoUsage: true}} {
		r := newRig(t, reply, reply, reply).restart(capAt(2500))
		_, err := r.ask(simple)
		requireFault(t, err, ErrCap)
		r.requireRequests(2)
	}
}

func TestConcurrentCallsUseTheCapAndNoMore(t *testing.T) {
	r := newRig(t).restart(capAt(3100))
	r.server.Handle(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: done, Input: 50, Output: 150} })
	var calls sync.WaitGroup
	for i := range 30 {
		calls.Go(func() {
			if _, err := r.ask(Request{Stage: Write, Prompt: strconv.Itoa(i)}); err != nil && !errors.Is(err, ErrCap) {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if r.requireRequests(11); r.spentToday() != 2200 {
		t.Errorf("spent %d", r.spentToday())
	}
}

type fullDisk struct{ Ledger }

func (fullDisk) Spend(string, domain.Spend, int) (domain.Spend, bool, error) {
	return domain.Spend{}, false, errors.New("no space")
}

func TestNothingIsSentThatCannotBeRecorded(t *testing.T) {
	r := newRig(t, modeltest.Say(done))
	r.opts.Ledger = fullDisk{r.opts.Ledger}
	if _, err := r.restart(capAt(5000)).ask(simple); err == nil {
		t.Error("no error")
	}
	r.requireRequests(0)
}
