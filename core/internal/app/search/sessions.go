package search

import (
	"cmp"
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
	var vectors *index.Index
	var stats index.Stats
	if svc.vectors != nil {
		if vectors, stats, err = s.load(ctx, func() (*index.Index, error) { return svc.atoms.refresh(ctx, s.space) }); err != nil {
			return none, err
		}
		if svc.atoms.searched(); s.vector != nil {
			q.Meaning = meaning{vectors, s.vector, vectors.Cosines(s.vector)}
		}
	}
	found, status, err := svc.words.Search(ctx, q)
	if err != nil {
		return none, err
	}
	if len(found) == 0 && req.Agent != "" {
		if err := svc.query.CheckAgent(ctx, req.Agent); err != nil {
			return none, err
		}
	}
	s.warnings, stats.Groups = append(s.warnings, unreadWarnings(status)...), status.Sessions
	var hits []client.TrajectoryHit
	var gists []string
	for _, f := range found {
		hit, stored, err := svc.describeHit(f)
		if err != nil {
			return none, err
		} else if !stored {
			continue
		}
		if vectors != nil && vectors.Awaits(f.Session, docID(f.Number)) {
			hit.Status = client.VectorPending
		}
		hits, gists = append(hits, hit), append(gists, index.Clip(hit.Atom.Intent, 250)+"\n"+hit.Match)
	}
	result, err := conclude(ctx, s, hits, gists, stats)
	result.Unseen = !slices.ContainsFunc(hits, func(hit client.TrajectoryHit) bool { return !hit.Loose })
	return result, err
}

func unreadWarnings(status fulltext.Status) (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(status.Unread)) {
		warnings = append(warnings, fmt.Sprintf("%s is not searched: %v", key, status.Unread[key]))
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
	_, err := svc.words.Update(ctx)
	return err
}

// EraseIndex deletes the index of the sessions' words. The next search or update builds it again.
func (svc *Service) EraseIndex() error { return svc.words.Erase() }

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
	if err := cmp.Or(svc.atoms.drop(req.Vectors), svc.EraseIndex()); err != nil {
		return result, err
	}
	var warnings []string
	if svc.vectors != nil {
		await(ctx, svc.vectors.start(), math.MaxInt64)
		if last := svc.vectors.status(); last.fault != nil {
			result.Pending, warnings = last.pending, []string{svc.vectors.explain(last.pending)}
		}
	}
	status, err := svc.words.Update(ctx)
	if err != nil {
		return result, err
	}
	result.Trajectories, result.Atoms, result.Warnings = status.Sessions, status.Atoms, lists.OrEmpty(append(warnings, unreadWarnings(status)...))
	return result, ctx.Err()
}
