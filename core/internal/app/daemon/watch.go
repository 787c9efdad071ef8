package daemon

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/memory"
	"github.com/knack/knack/core/internal/watch"
	"github.com/knack/knack/sdk/client"
)

const (
	// surveyGap is the least time from a change to the look at it, so that a busy log is not looked at for each line.
	surveyGap = 250 * time.Millisecond
	// modelRetry is the time after which work that a model's cap or fault stopped is tried again.
	modelRetry = 15 * time.Minute
)

func (svc *Service) Watch(ctx context.Context, logger *slog.Logger) {
	w := &watcher{
		Service: svc, journal: passJournal{Logger: logger}, files: watch.New(),
		settler: ingest.NewSettler(svc.home.Config.Ingest.Settle), owed: time.Now(),
	}
	defer func() { _ = w.files.Close() }() // nothing is left to act on a failure
	svc.teamhub.SetWatched(true)
	defer svc.teamhub.SetWatched(false)
	var syncing sync.WaitGroup
	defer syncing.Wait()
	syncing.Go(func() { svc.keepSynced(ctx, logger) })
	if !svc.home.IsTenant() {
		stamp := svc.adapterset.Stamp()
		syncing.Go(func() { svc.cueOnAdapters(ctx, stamp) })
	}
	for ctx.Err() == nil {
		w.followAdapters()
		w.sleep(ctx, w.step(ctx))
	}
}

type watcher struct {
	*Service
	journal passJournal
	files   *watch.Watcher
	settler *ingest.Settler
	// adapterStamp is that of the adapters which the settler's logs were offered to.
	adapterStamp string
	// owed is when a pass is due whatever the logs do, or zero.
	owed time.Time
}

// step runs a pass if one is due, and returns when to look again.
func (w *watcher) step(ctx context.Context) time.Time {
	if due := earliest(w.settles(ctx), w.owed, w.deliver.NextDue()); due.IsZero() || due.After(time.Now()) {
		w.rest()
		return earliest(due, time.Now().Add(w.home.Config.Watcher.Poll))
	}
	defer memory.Release(w.home.Dir)
	defer w.rest()
	var settles time.Time
	if w.pass(ctx) {
		settles = w.settles(ctx) // the pass may have found more checkouts
	}
	// Whatever the pass left due waits for the next poll, or it would be tried without a break.
	return earliest(settles, time.Now().Add(w.home.Config.Watcher.Poll))
}

func (w *watcher) rest() {
	w.query.DropRecent()
	if err := w.store.Rest(); err != nil {
		w.journal.Warn("the store could not be put to rest", "error", err)
	}
}

// settles returns when the first unread log settles, or zero if there is none.
func (w *watcher) settles(ctx context.Context) time.Time {
	first, err := w.survey(ctx)
	w.journal.lasting("new logs may be noticed late", err)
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

// pass reports whether it ran to its end.
func (w *watcher) pass(ctx context.Context) bool {
	began := time.Now()
	result, err := w.pipeline.LearnSettled(ctx, client.LearnRequest{}, nil, func(log ingest.Log) bool { return w.settler.Take(log, time.Now()) })
	w.owed = time.Time{}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		w.owed = time.Now().Add(w.home.Config.Watcher.Poll)
		w.journal.Error("the pass failed, and will be tried again", "error", err)
	default:
		if result.Model != nil && result.Model.Stopped != "" {
			w.owed = time.Now().Add(modelRetry)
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
			w.owed = time.Now()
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
