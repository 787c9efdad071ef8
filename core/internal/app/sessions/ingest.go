package sessions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/sdk/client"
)

// Ingest reads the named paths, or else all the logs that can be found.
func (p *Pass) Ingest(ctx context.Context, req client.LearnRequest) error {
	if p.dir, p.ingested = req.Dir, true; len(req.Paths) > 0 {
		return p.ReadPaths(ctx, req.Paths)
	}
	if p.Home.IsTenant() {
		return nil
	}
	if others, err := p.isOnlyOthers(ctx); err != nil {
		return err
	} else if others {
		p.Skipped = append(p.Skipped, client.Problem{Path: p.Home.Database.String(),
			Reason: "this hub is a team's, so this machine's logs were not read; name their folder to store them in it, or unset KNACK_DATABASE_URL"})
		return nil
	}
	in, broken, err := p.svc.NewIngester()
	if err != nil {
		return err
	}
	p.Skipped = append(p.Skipped, broken...)
	registry, err := p.Store.Registry.All()
	if err != nil {
		return err
	}
	if !p.DryRun {
		if err := adapterset.RememberProfile(p.Home.Env, p.Home.Dir); err != nil {
			return err
		}
	}
	read := map[string]bool{}
	p.inHomes = in.InHomes(p.Home.Env)
	if err := p.read(ctx, in, read, p.inHomes, in.AtPaths(slices.Sorted(maps.Keys(registry)))); err != nil {
		return err
	}
	// Some agents keep their logs in the checkout, which those just read may be the first to mention.
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return err
	}
	dirs := append(p.svc.installer.Checkouts(), req.Dir)
	for _, t := range trajectories {
		if t.Member == "" {
			dirs = append(dirs, t.Cwd, t.Checkout)
		}
	}
	membership, err := p.Store.Membership()
	if err != nil {
		return err
	}
	dirs = slices.AppendSeq(dirs, maps.Values(membership.Shared))
	checkouts := p.svc.NewSites().roots(dirs)
	for _, root := range checkouts {
		if err := checkout.CheckConfig(root); err != nil {
			p.Skipped = append(p.Skipped, client.Problem{Path: root, Reason: fmt.Sprintf("its git remote cannot be read, so `ignore` and `share` cannot tell its project: %v", err)})
		}
	}
	if !p.DryRun {
		p.Home.Cues.Checkouts.Store(&checkouts)
	}
	return p.read(ctx, in, read, in.InCheckouts(p.Home.Env, checkouts))
}

// ReadPaths stores the logs at or below the given paths.
func (p *Pass) ReadPaths(ctx context.Context, paths []string) error {
	if err := p.Home.OnThisMachine("read logs"); err != nil {
		return err
	}
	in, broken, err := p.svc.NewIngester()
	if err != nil {
		return err
	}
	p.Skipped = append(p.Skipped, broken...)
	return p.read(ctx, in, map[string]bool{}, in.AtPaths(paths))
}

// read stores the logs that searches found, except those already in read, to which it adds them.
func (p *Pass) read(ctx context.Context, in *ingest.Ingester, read map[string]bool, searches ...ingest.Search) error {
	if err := p.noteSearches(searches); err != nil {
		return err
	}
	before := len(read)
	var logs []ingest.Log
	for _, s := range searches {
		for _, log := range s.Logs {
			if !read[log.Path] && (p.Settled == nil || p.Settled(log)) {
				read[log.Path], logs = true, append(logs, log)
			}
		}
		for _, place := range s.Places {
			p.Looked = append(p.Looked, client.Place{Agent: place.Agent, Path: place.Path, Files: place.Logs})
		}
		p.skip(s.Skipped)
	}
	// The logs that may hold a forgotten session go first, so that its newest events are known when a fork repeats them.
	var withheld, others []ingest.Log
	for _, log := range logs {
		if source, _, _ := p.Store.Sources.Get(log.Path); source.Withheld { // the reading reports a damaged record
			withheld = append(withheld, log)
		} else {
			others = append(others, log)
		}
	}
	if err := p.readLogs(ctx, in, withheld, before, len(read)); err != nil {
		return err
	}
	return p.readLogs(ctx, in, others, before+len(withheld), len(read))
}

// readLogs stores what is neither ignored nor forgotten in logs. Before and total count logs for the progress report.
func (p *Pass) readLogs(ctx context.Context, in *ingest.Ingester, logs []ingest.Log, before, total int) error {
	ignored, err := p.svc.IgnoreList(p.Store)
	if err != nil {
		return err
	}
	forgotten := &forgottenLogs{list: ignored, seen: map[domain.Ref]*newHashes{}}
	report, err := in.Read(ctx, logs, ingest.Options{
		Store:       p.Store,
		Ignore:      ignored.covers,
		Withheld:    forgotten.add,
		Unforgotten: ignored.Repeats.Drop,
		Blank:       ignored.blanker(),
		Progress: func(done int) {
			p.Progress(client.Progress{Stage: client.StageRead, Done: before + done, Total: total})
		},
	})
	p.Created += report.New
	p.skip(report.Skipped)
	return errors.Join(err, forgotten.save(p.Store))
}

func (p *Pass) skip(skips []ingest.Skip) {
	for _, s := range skips {
		p.Skipped = append(p.Skipped, client.Problem(s))
	}
}

// NewIngester returns an ingester with the adapters that work, and a problem for each that does not.
func (svc *Service) NewIngester() (*ingest.Ingester, []client.Problem, error) {
	working, broken, err := svc.adapterset.WorkingAdapters()
	return ingest.New(working, svc.home.Masks().Storing()), broken, err
}

// isOnlyOthers reports whether this is a team's hub in PostgreSQL that has never read a log itself. Whoever runs a command on it
// may be at their own machine, and not mean to send it their logs.
func (p *Pass) isOnlyOthers(ctx context.Context) (bool, error) {
	if p.Home.Database == nil {
		return false, nil
	}
	if logs, err := p.Store.Sources.Keys(); err != nil || len(logs) > 0 {
		return false, err
	}
	members, err := p.Store.Members().Keys()
	if err != nil {
		return false, err
	}
	tenants, err := p.Home.Tenants(ctx)
	return len(members)+len(tenants) > 0, err
}
