package sessions

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"

	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Read returns the redacted events of the logs at path, and stores nothing.
// History that one of those logs copied from another is given once.
func (svc *Service) Read(ctx context.Context, path string) (client.Reading, error) {
	return svc.readAll(ctx, []string{path})
}

// ReadLogs is [Service.Read] for several paths, with the person's adapters and all their masks. It does not open the home.
func ReadLogs(ctx context.Context, getenv func(string) string, paths []string) (_ client.Reading, err error) {
	h, err := home.SettingsOnly(getenv)
	if err != nil {
		return client.Reading{}, err
	}
	adapters, err := adapterset.OpenToRead(ctx, h)
	if err != nil {
		return client.Reading{}, err
	}
	defer func() { err = errors.Join(err, adapters.Close()) }()
	return (&Service{home: h, adapterset: adapters}).readAll(ctx, paths)
}

func (svc *Service) readAll(ctx context.Context, paths []string) (client.Reading, error) {
	for _, path := range paths {
		if err := fault.CheckPath(path); err != nil {
			return client.Reading{}, err
		}
	}
	p := svc.NewPass(pass.InMemory(svc.home))
	if err := p.ReadPaths(ctx, paths); err != nil {
		return client.Reading{}, err
	}
	if err := p.Identify(ctx); err != nil {
		return client.Reading{}, err
	}
	reading, err := p.reading()
	if err != nil {
		return client.Reading{}, err
	}
	reading.Empty, err = p.emptyAmong(paths)
	return reading, err
}

// emptyAmong returns those of the paths at and below which no log gave a session.
func (p *Pass) emptyAmong(paths []string) ([]string, error) {
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return nil, err
	}
	sources, err := p.Store.Sources.All()
	var fruitful []string
	for _, t := range trajectories {
		fruitful = append(fruitful, t.Source)
	}
	for log, source := range sources { // a session that is in several logs names only one
		if source.Yield.Work > 0 {
			fruitful = append(fruitful, log)
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		path = place.Resolved(path)
		return slices.ContainsFunc(fruitful, func(log string) bool {
			below, err := filepath.Rel(path, log)
			return err == nil && filepath.IsLocal(below)
		})
	}), err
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
