package daemon

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/agentmemory"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/memory"
	"github.com/knack/knack/core/internal/postgres/jobs"
	"github.com/knack/knack/core/internal/watch"
	"github.com/knack/knack/internal/linger"
)

const (
	// surveyGap is the shortest delay between a log's change and the next check, so that a busy log is not checked for every line.
	surveyGap = 250 * time.Millisecond
	// indexPause is the delay before the search index is built again after a failure, such as a full disk.
	indexPause = 15 * time.Minute
)

// Watch runs this tenant's passes as they fall due, and syncs with the team's hub, until ctx ends.
func (svc *Service) Watch(ctx context.Context, logger *slog.Logger) {
	w := &watcher{
		Service: svc, journal: passJournal{Logger: logger}, files: watch.New(),
		settler: ingest.NewSettler(svc.home.Config.Ingest.Settle), forcedPass: time.Now(), callsDue: make(chan struct{}, 1),
	}
	defer func() { _ = w.files.Close() }() // nothing is left to act on a failure
	svc.teamhub.SetWatched(true)
	defer svc.teamhub.SetWatched(false)
	var syncing sync.WaitGroup
	defer syncing.Wait()
	syncing.Go(func() { svc.keepSynced(ctx, logger) })
	syncing.Go(func() { svc.callModel(ctx, logger, w.callsDue) })
	if !svc.home.IsTenant() {
		stamp := svc.adapterset.Stamp()
		syncing.Go(func() { svc.cueOnAdapters(ctx, stamp) })
		syncing.Go(func() { svc.followWorktrees(ctx, logger) })
	}
	for ctx.Err() == nil {
		w.followAdapters()
		w.followMemories()
		w.sleep(ctx, w.step(ctx))
	}
}

type watcher struct {
	*Service
	journal passJournal
	files   *watch.Watcher
	settler *ingest.Settler
	// adapterStamp identifies the set of adapters that the settler's logs were offered to.
	adapterStamp string
	// memoryStamp identifies the state of the agents' notes when they were last looked at.
	memoryStamp string
	// forcedPass is when a pass is due even if no log changes, or zero.
	forcedPass time.Time
	// indexRetry is when the search index may be updated again, after a failure.
	indexRetry time.Time
	// released is when free memory was last given back to the system.
	released time.Time
	// callsDue is signalled when a pass has left calls of a model.
	callsDue chan struct{}
}

// followMemories asks for a pass if an agent has changed its notes.
func (w *watcher) followMemories() {
	files, err := w.sessions.MemoryFiles()
	if stamp := agentmemory.Stamp(files); err == nil && stamp != w.memoryStamp { // the pass reports the error
		w.memoryStamp, w.forcedPass = stamp, time.Now()
	}
}

// step runs a pass if one is due, and returns when to look again.
func (w *watcher) step(ctx context.Context) time.Time {
	if due := earliest(w.nextSettle(ctx), w.forcedPass, w.deliver.NextDue()); due.IsZero() || due.After(time.Now()) {
		// Each look at the logs leaves garbage, but too little to start a collection.
		if w.rest(ctx); !w.home.IsTenant() && time.Since(w.released) > time.Minute/2 {
			w.release()
		}
		return earliest(due, time.Now().Add(w.home.Config.Watcher.Poll))
	}
	defer func() {
		if len(w.home.Cues.Wanted) == 0 { // a busy hub goes straight on to its next pass
			w.rest(ctx)
			w.release()
		}
	}()
	var settles time.Time
	if w.pass(ctx) {
		settles = w.nextSettle(ctx) // the pass may have found more checkouts
	}
	// Work that the pass left undone waits for the next poll, or it would be retried in a tight loop.
	return earliest(settles, time.Now().Add(w.home.Config.Watcher.Poll))
}

// rest brings the search index up to date, and then frees what an idle daemon does not need.
func (w *watcher) rest(ctx context.Context) {
	if time.Now().After(w.indexRetry) {
		if err := w.search.UpdateIndex(ctx); err != nil && ctx.Err() == nil {
			w.indexRetry = time.Now().Add(indexPause)
			w.journal.Warn("the search index could not be updated", "error", err)
		}
	}
	w.query.DropRecent()
	if err := w.store.Rest(); err != nil {
		w.journal.Warn("the idle store could not be closed", "error", err)
	}
}

func (w *watcher) release() {
	memory.Release(w.home.Dir)
	w.released = time.Now()
}

// nextSettle returns when the first unread log will have settled, or zero if there is none.
func (w *watcher) nextSettle(ctx context.Context) time.Time {
	first, err := w.survey(ctx)
	w.journal.warnOnce("new logs may be noticed late", err)
	return first
}

// survey finds the logs, and watches the places where they are.
func (w *watcher) survey(ctx context.Context) (time.Time, error) {
	if w.home.IsTenant() {
		return time.Time{}, nil
	}
	in, _, err := w.sessions.NewIngester()
	if err != nil {
		return time.Time{}, err
	}
	registry, err := w.store.Registry.All()
	if err != nil {
		return time.Time{}, err
	}
	searches := []ingest.Search{in.InHomes(w.home.Env), in.AtPaths(slices.Sorted(maps.Keys(registry)))}
	if checkouts := w.home.Cues.Checkouts.Load(); checkouts != nil {
		searches = append(searches, in.InCheckouts(w.home.Env, *checkouts))
	}
	var logs []ingest.Log
	var folders, places []string
	listed := map[string]bool{}
	for _, s := range searches {
		for _, log := range s.Logs {
			if !listed[log.Path] {
				listed[log.Path], logs = true, append(logs, log)
			}
		}
		folders = append(folders, s.Folders...)
		for _, place := range s.Places {
			places = append(places, place.Path)
		}
	}
	return w.settler.Survey(ctx, logs, time.Now()), w.files.Follow(folders, places)
}

// pass runs one pass, and reports whether it finished.
func (w *watcher) pass(ctx context.Context) bool {
	began := time.Now()
	working, cancel := linger.After(ctx, jobs.StopTimeout)
	defer cancel()
	result, err := w.pipeline.LearnSettled(working, func(log ingest.Log) bool { return w.settler.Take(log, time.Now()) })
	w.forcedPass = time.Time{}
	switch {
	case working.Err() != nil:
	case err != nil:
		w.forcedPass = time.Now().Add(w.home.Config.Watcher.Poll)
		w.journal.Error("the pass failed, and will be tried again", "error", err)
	default:
		if hasCallsDue(result.Model) {
			home.Nudge(w.callsDue)
		}
		w.journal.passed(result, time.Since(began))
	}
	return err == nil
}

// sleep returns at until, or sooner if a log that changes meanwhile may have settled by then.
func (w *watcher) sleep(ctx context.Context, until time.Time) {
	for changed := w.files.Changed(); ; changed = nil {
		select {
		case <-changed:
			until = earliest(until, time.Now().Add(max(w.home.Config.Ingest.Settle, surveyGap)))
			continue
		case <-w.home.Cues.Wanted:
			w.forcedPass = time.Now()
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
		}
		return
	}
}

// earliest returns the first of the times that are not zero.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
