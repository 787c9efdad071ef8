package core

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/sdk/client"
)

// ingest reads the named paths, or else all the logs that can be found.
func (p *pass) ingest(ctx context.Context, req client.LearnRequest) error {
	if len(req.Paths) > 0 {
		return p.readPaths(ctx, req.Paths)
	}
	if p.isTenant() {
		return nil
	}
	in, broken, err := p.newIngester()
	if err != nil {
		return err
	}
	p.skipped = append(p.skipped, broken...)
	registry, err := p.store.Registry.All()
	if err != nil {
		return err
	}
	read := map[string]bool{}
	if err := p.read(ctx, in, read, in.InHomes(p.env), in.AtPaths(slices.Sorted(maps.Keys(registry)))); err != nil {
		return err
	}
	// Some agents keep their logs in the checkout, which those just read may be the first to mention.
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return err
	}
	dirs := append(p.installer.Checkouts(), req.Dir)
	for _, t := range trajectories {
		if t.Member == "" {
			dirs = append(dirs, t.Cwd, t.Checkout)
		}
	}
	membership, err := p.store.Membership()
	if err != nil {
		return err
	}
	dirs = slices.AppendSeq(dirs, maps.Values(membership.Shared))
	checkouts := p.newSites().roots(dirs)
	for _, root := range checkouts {
		if err := checkout.CheckConfig(root); err != nil {
			p.skipped = append(p.skipped, client.Problem{Path: root, Reason: fmt.Sprintf("its git remote cannot be read, so `ignore` and `share` cannot tell its project: %v", err)})
		}
	}
	if !p.dryRun {
		p.cues.checkouts.Store(&checkouts)
	}
	return p.read(ctx, in, read, in.InCheckouts(p.env, checkouts))
}

func (p *pass) readPaths(ctx context.Context, paths []string) error {
	if err := p.onThisMachine("read logs"); err != nil {
		return err
	}
	in, broken, err := p.newIngester()
	if err != nil {
		return err
	}
	p.skipped = append(p.skipped, broken...)
	return p.read(ctx, in, map[string]bool{}, in.AtPaths(paths))
}

// read stores the logs that searches found, but for those already in read.
func (p *pass) read(ctx context.Context, in *ingest.Ingester, read map[string]bool, searches ...ingest.Search) error {
	ignored, err := p.ignoreList(p.store)
	if err != nil {
		return err
	}
	if err := p.noteSearches(searches); err != nil {
		return err
	}
	before := len(read)
	var logs []ingest.Log
	for _, s := range searches {
		for _, log := range s.Logs {
			if !read[log.Path] && (p.settled == nil || p.settled(log)) {
				read[log.Path], logs = true, append(logs, log)
			}
		}
		for _, place := range s.Places {
			p.looked = append(p.looked, client.Place{Agent: place.Agent, Path: place.Path, Files: place.Logs})
		}
		p.skip(s.Skipped)
	}
	report, err := in.Read(ctx, logs, ingest.Options{
		Store:       p.store,
		Ignore:      ignored.covers,
		Unforgotten: ignored.repeats.Drop,
		Blank:       ignored.blanker(),
		Progress: func(done int) {
			p.progress(client.Progress{Stage: client.StageRead, Done: before + done, Total: len(read)})
		},
	})
	p.created += report.New
	p.skip(report.Skipped)
	return err
}

func (p *pass) skip(skips []ingest.Skip) {
	for _, s := range skips {
		p.skipped = append(p.skipped, client.Problem(s))
	}
}

func (h *Hub) newIngester() (*ingest.Ingester, []client.Problem, error) {
	working, broken, err := h.workingAdapters()
	return ingest.New(working, h.masks().Storing()), broken, err
}
