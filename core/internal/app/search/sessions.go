package search

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/knack/knack/core/internal/app/query"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/fulltext"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/client"
)

// sessionIndex is where the sessions' words and vectors are kept: in the home and in memory, or in PostgreSQL.
type sessionIndex interface {
	// find first indexes what has changed, and waits briefly for missing vectors.
	find(context.Context, *search, fulltext.Query) (findings, error)
	update(context.Context) (fulltext.Status, error)
	// fetchVectors gives a round the sessions that may lack vectors, and has it send all that it holds.
	fetchVectors(context.Context, *round)
	// erase removes all traces of text that is no longer stored.
	erase() error
	// drop has everything indexed afresh, and with withVectors fetched afresh too.
	drop(ctx context.Context, withVectors bool) error
	// stop ends the work in the background.
	stop()
}

// findings are an index's answer to a query.
type findings struct {
	fulltext.Status
	hits []fulltext.Hit
	// awaited counts the atoms that have no vector yet, and awaiting holds those of them that are hits.
	awaited  int
	awaiting map[fulltext.Atom]bool
}

// SearchTrajectories returns the sessions that best answer a query, each with the event that matches best.
// It first indexes the sessions that have changed since the last search.
func (svc *Service) SearchTrajectories(ctx context.Context, req client.SearchRequest) (none client.SearchResult[client.TrajectoryHit], _ error) {
	if !req.Before.IsZero() && !req.Since.Before(req.Before) {
		return none, fault.Invalid("the period ends before it begins\nhint: swap the two dates")
	}
	s, err := svc.beginSearch(ctx, req)
	if err != nil {
		return none, err
	}
	q := fulltext.Query{Text: s.query, Limit: s.limit(), Filter: fulltext.Filter{
		Project: req.Project, Agent: req.Agent, Since: req.Since, Before: req.Before, Failures: req.Failures,
	}}
	found, err := svc.sessions.find(ctx, s, q)
	if err != nil {
		return none, err
	}
	if len(found.hits) == 0 && req.Agent != "" {
		if err := svc.query.CheckAgent(ctx, req.Agent); err != nil {
			return none, err
		}
	}
	s.warnings = append(s.warnings, warningsOf(found.Status)...)
	var hits []client.TrajectoryHit
	var gists []string
	for _, f := range found.hits {
		hit, stored, err := svc.describeHit(f)
		if err != nil {
			return none, err
		} else if !stored {
			continue
		}
		if found.awaiting[f.Atom] {
			hit.Status = client.VectorPending
		}
		hits, gists = append(hits, hit), append(gists, index.Clip(hit.Atom.Intent, 250)+"\n"+hit.Match)
	}
	result, err := conclude(ctx, s, hits, gists, index.Stats{Groups: found.Sessions, Awaited: found.awaited})
	result.Unseen = !slices.ContainsFunc(hits, func(hit client.TrajectoryHit) bool { return !hit.Loose })
	return result, err
}

func warningsOf(status fulltext.Status) (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(status.Unread)) {
		warnings = append(warnings, fmt.Sprintf("%s is not searched: %v", key, status.Unread[key]))
	}
	if status.Behind > 0 {
		warnings = append(warnings, fmt.Sprintf("sessions whose latest events are not searched yet: %d; the hub indexes them in the background", status.Behind))
	}
	return warnings
}

// describeHit reports false if a pass has just deleted the session, or split it into fewer atoms.
func (svc *Service) describeHit(f fulltext.Hit) (none client.TrajectoryHit, stored bool, _ error) {
	o, stored, err := svc.store.Outline(domain.RefOf(f.Session))
	if !stored {
		return none, false, err
	}
	if o.Atoms == nil {
		run, err := sessions.LoadRun(svc.store, o.Trajectory)
		if err != nil {
			return none, false, err
		}
		o.Atoms = atomsOf(o, run)
	}
	if f.Number >= len(o.Atoms) {
		return none, false, nil
	}
	hit := client.TrajectoryHit{
		Similarity: f.Score, Trajectory: query.DescribeTrajectory(o.Trajectory), Status: client.Indexed, Skills: []client.LoadedSkill{},
		Atom: client.Atom(o.Atoms[f.Number]), Match: f.Match, Loose: f.Loose, Event: f.Event, Time: f.Time,
	}
	if failure := f.Failure; failure != nil {
		hit.FailedCommand, hit.Fix, hit.FixEvent = failure.Command, failure.Passed.Command, failure.Passed.ID
		hit.RanFirst, hit.Edited = failure.Prepared, failure.Edited
	}
	uses, _, err := svc.store.Uses.Get(o.Agent + "/" + o.Root)
	for _, use := range uses {
		if loaded := (client.LoadedSkill{Name: use.Skill, Side: use.Side}); !slices.Contains(hit.Skills, loaded) {
			hit.Skills = append(hit.Skills, loaded)
		}
	}
	return hit, true, err
}

// UpdateIndex indexes the sessions that have changed, so that the next search need not.
func (svc *Service) UpdateIndex(ctx context.Context) error {
	_, err := svc.sessions.update(ctx)
	return err
}

// EraseIndex removes from the index all traces of text that is no longer stored.
func (svc *Service) EraseIndex() error { return svc.sessions.erase() }

// Purge removes erased text from the disk, if any is marked for that. The index goes first, since the store's purge clears the mark.
func (p *Pass) Purge(ctx context.Context) error {
	if wanted, err := p.Store.WantsPurge(); err != nil || !wanted || p.DryRun {
		return err
	}
	if err := p.svc.EraseIndex(); err != nil {
		return err
	}
	return p.Store.Purge(ctx)
}

// Reindex builds the search index again, and waits for all the vectors that it lacks.
func (svc *Service) Reindex(ctx context.Context, req client.ReindexRequest) (result client.ReindexResult, err error) {
	if err := svc.sessions.drop(ctx, req.Vectors); err != nil {
		return result, err
	}
	var warnings []string
	if svc.vectors != nil {
		await(ctx, svc.vectors.start(), math.MaxInt64)
		if last := svc.vectors.status(); last.fault != nil {
			result.Pending, warnings = last.pending, []string{svc.vectors.explain(last.pending)}
		}
	}
	status, err := svc.sessions.update(ctx)
	if err != nil {
		return result, err
	}
	result.Trajectories, result.Atoms, result.Warnings = status.Sessions, status.Atoms, lists.OrEmpty(append(warnings, warningsOf(status)...))
	return result, ctx.Err()
}
