package sessions

import (
	"maps"
	"sync"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// traceCache holds every session's traces from one pass to the next. [Pass.Trace] touches each session whose traces it puts.
type traceCache struct {
	mu   sync.Mutex
	seen store.Moment
	// all is replaced and never changed, since passes share it.
	all map[domain.Ref]domain.Traces
}

// traces returns the traces of every session. The caller must not change them.
func (p *Pass) traces() (map[domain.Ref]domain.Traces, error) {
	if p.Store != p.svc.store { // a dry run, whose writes the cache must not see
		return readTraces(p.Store)
	}
	c := &p.svc.traces
	c.mu.Lock()
	defer c.mu.Unlock()
	now, touched, err := p.Store.Now(), []domain.Ref(nil), error(nil)
	if c.all != nil {
		touched, now, err = p.Store.Touched(c.seen)
	}
	if err != nil {
		return nil, err
	}
	all := maps.Clone(c.all)
	if all == nil || len(touched) > len(all)/4 { // one scan is then quicker than a look-up for each
		all, err = readTraces(p.Store)
		touched = nil
	}
	for _, ref := range touched {
		if all[ref], err = p.Store.Traces(ref); err != nil {
			break
		}
	}
	if err == nil {
		c.all, c.seen = all, now
	}
	return all, err
}

func readTraces(s *store.Store) (map[domain.Ref]domain.Traces, error) {
	byKey, err := s.AllTraces()
	all := make(map[domain.Ref]domain.Traces, len(byKey))
	for key, traces := range byKey {
		all[domain.RefOf(key)] = traces
	}
	return all, err
}
