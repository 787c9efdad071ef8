package sessions

import (
	"context"

	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Read returns the redacted events of the logs at path, and stores nothing.
// History that one of those logs copied from another is given once.
func (svc *Service) Read(ctx context.Context, path string) (client.Reading, error) {
	if err := fault.CheckPath(path); err != nil {
		return client.Reading{}, err
	}
	p := svc.NewPass(pass.InMemory(svc.home))
	if err := p.ReadPaths(ctx, []string{path}); err != nil {
		return client.Reading{}, err
	}
	if err := p.Identify(ctx); err != nil {
		return client.Reading{}, err
	}
	return p.reading()
}

// reading returns all that the pass has stored and skipped.
func (p *Pass) reading() (client.Reading, error) {
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return client.Reading{}, err
	}
	reading := client.Reading{Events: []adapter.Event{}, Skipped: lists.OrEmpty(p.Skipped)}
	for _, t := range trajectories {
		run, err := LoadRun(p.Store, t)
		if err != nil {
			return client.Reading{}, err
		}
		t.Parent = t.Origin
		reading.Events = append(append(reading.Events, t.Wire()), WireEvents(run)...)
	}
	return reading, nil
}
