package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

const (
	vectorBatch = 32
	// How long a pass and a search wait for vectors, which go on coming while the home is open.
	passPatience, searchPatience = 10 * time.Second, 2 * time.Second
	// How long searches leave an endpoint alone after a fault.
	faultPause = time.Minute
)

var errReserve = errors.New("the last quarter of llm.daily_tokens is kept for skills and queries")

// vectorFetcher gets an endpoint's vectors for skills and atoms, and keeps them in the store.
type vectorFetcher struct {
	chore
	svc      *Service
	embedder *model.Embedder

	statusMu sync.Mutex
	last     fetchStatus
}

// fetchStatus is how a run ended.
type fetchStatus struct {
	pending int
	fault   error
	at      time.Time
}

// newVectorFetcher returns nil unless an endpoint is configured.
func newVectorFetcher(svc *Service) *vectorFetcher {
	if svc.model.Embedder() == nil {
		return nil
	}
	f := &vectorFetcher{svc: svc, embedder: svc.model.Embedder()}
	f.work = f.run
	return f
}

func (f *vectorFetcher) status() fetchStatus {
	f.statusMu.Lock()
	defer f.statusMu.Unlock()
	return f.last
}

func (f *vectorFetcher) currentSpace() store.Space { return f.svc.store.Space(f.embedder.ID()) }

// embed returns vectors, and records their space. A new one leaves all that are stored out of date.
func (f *vectorFetcher) embed(ctx context.Context, texts []string) ([][]float32, store.Space, error) {
	vectors, err := f.embedder.Embed(ctx, texts)
	if err != nil {
		return nil, store.Space{}, err
	}
	space := store.Space{Embedder: f.embedder.ID(), Size: len(vectors[0])}
	if space != f.currentSpace() {
		err = f.svc.store.PutSpace(space)
	}
	return vectors, space, err
}

func (f *vectorFetcher) run(ctx context.Context) {
	r := f.round(ctx)
	if errors.Is(r.fault, errResized) {
		r = f.round(ctx)
	}
	if ctx.Err() == nil {
		f.statusMu.Lock()
		defer f.statusMu.Unlock()
		f.last = fetchStatus{r.pending, r.fault, time.Now()}
	}
}

var errResized = errors.New("the endpoint keeps changing the size of its vectors")

// round fetches the missing vectors of all skills and sessions once. After an error it only counts them.
type round struct {
	*vectorFetcher
	space store.Space
	// batch holds the texts to send next, and owners what waits for them.
	batch   []string
	owners  []*vectorOwner
	pending int
	fault   error
}

// vectorOwner is a set of texts whose vectors are stored together: one session's, or all skills'.
type vectorOwner struct {
	texts []string
	have  store.Vectors
	save  func(space store.Space, have store.Vectors, whole bool) error
}

func (o *vectorOwner) missing() []string {
	return slices.DeleteFunc(slices.Clone(o.texts), func(text string) bool { return o.have[text] != nil })
}

func (f *vectorFetcher) round(ctx context.Context) *round {
	s := f.svc.store
	r := &round{vectorFetcher: f, space: f.currentSpace()}
	gists, err := f.svc.skillGists()
	r.fail(err)
	skills := &vectorOwner{gists, s.SkillVectors(r.space, gists), func(space store.Space, have store.Vectors, _ bool) error {
		return s.PutSkillVectors(space, have)
	}}
	if len(skills.missing()) > 0 {
		r.fill(ctx, skills)
	}
	f.svc.sessions.fetchVectors(ctx, r)
	return r
}

func (r *round) fail(err error) {
	if r.fault == nil {
		r.fault = err
	}
}

// fill adds what an owner lacks to the batch, which is sent each time it is full.
func (r *round) fill(ctx context.Context, o *vectorOwner) {
	missing := o.missing()
	if len(missing) == 0 {
		r.fail(o.save(r.space, o.have, true))
		return
	}
	r.pending += len(missing)
	for _, text := range missing {
		if r.fault != nil {
			return
		}
		if o.have[text] != nil {
			continue
		}
		if !slices.Contains(r.owners, o) {
			r.owners = append(r.owners, o)
		}
		if !slices.Contains(r.batch, text) {
			r.batch = append(r.batch, text)
		}
		if len(r.batch) == vectorBatch {
			r.send(ctx)
		}
	}
}

func (r *round) send(ctx context.Context) {
	batch, owners := r.batch, r.owners
	if r.batch, r.owners = nil, nil; len(batch) == 0 || r.fault != nil {
		return
	}
	if r.fault = r.checkReserve(); r.fault != nil {
		return
	}
	vectors, space, err := r.embed(ctx, batch)
	if err == nil && r.space.Size != 0 && space != r.space {
		err = errResized
	}
	if r.fault = err; err != nil {
		return
	}
	r.space = space
	for _, o := range owners {
		for _, text := range o.missing() {
			if i := slices.Index(batch, text); i >= 0 {
				o.have[text] = vectors[i]
				r.pending--
			}
		}
		r.fail(o.save(space, o.have, len(o.missing()) == 0))
	}
}

// checkReserve keeps a backlog of vectors from using up the tokens that skills need later in the day.
func (f *vectorFetcher) checkReserve() error {
	spent, err := f.svc.model.Today()
	if limit := f.svc.model.DailyTokens(); err == nil && spent.Tokens() >= limit-limit/4 {
		return errReserve
	}
	return err
}

// catchUp lets a search wait a little for the vectors that are missing.
func (f *vectorFetcher) catchUp(ctx context.Context) {
	if last := f.status(); last.fault == nil || time.Since(last.at) > faultPause {
		await(ctx, f.start(), searchPatience)
	}
}

const reindexHint = "search goes by their words meanwhile, and `knack search reindex` fetches the rest"

// explain says why a number of vectors are pending.
func (f *vectorFetcher) explain(pending int) string {
	message := fmt.Sprintf("texts that await a vector: %d; %s", pending, reindexHint)
	if fault := f.status().fault; fault != nil {
		message += "\ncause: " + fault.Error()
	}
	return message
}

// FetchVectors fetches missing vectors, and warns if some are left. It is the last step of a pass.
func (p *Pass) FetchVectors(ctx context.Context) {
	if p.svc.vectors == nil || p.DryRun {
		return
	}
	if !await(ctx, p.svc.vectors.start(), passPatience) {
		p.Skipped = append(p.Skipped, client.Problem{Reason: "some texts still await a vector; " + reindexHint})
	} else if last := p.svc.vectors.status(); last.fault != nil {
		p.Skipped = append(p.Skipped, client.Problem{Reason: p.svc.vectors.explain(last.pending)})
	}
}
