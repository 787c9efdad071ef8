// Package ingest finds logs, reads them through their adapters, and stores the
// events, redacted.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/ingest/frame"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/plugins"
)

// maxWorkers bounds memory: each worker has its own instance of each adapter.
const maxWorkers = 4

// Ingester reads logs with a set of adapters.
type Ingester struct {
	formats  []format
	redactor *redact.Redactor
}

// format is a format and the adapter that parses it.
type format struct {
	*frame.Format
	adapter *plugins.Adapter
}

// New returns an ingester. Where two adapters recognise a file, the first one reads it.
func New(adapters []*plugins.Adapter, redactor *redact.Redactor) *Ingester {
	in := &Ingester{redactor: redactor}
	for _, a := range adapters {
		for _, f := range a.Manifest.Formats {
			in.formats = append(in.formats, format{frame.NewFormat(f, redactor.Clip), a})
		}
	}
	return in
}

// Skip is a log, or a part of one, that could not be read.
type Skip struct {
	Path, Reason string
}

// Options say what to do with what is read.
type Options struct {
	Store *store.Store
	// Ignore reports whether a trajectory must not be stored. It may be nil.
	Ignore func(domain.Header) bool
	// Withheld is given the redacted events of each session that Ignore refuses, in order. Workers call it concurrently. It may be nil.
	Withheld func(domain.Header, []domain.Event)
	// Unforgotten returns a session's events without those that repeat a forgotten session's. It may be nil.
	Unforgotten func(domain.Header, []domain.Event) []domain.Event
	// Blank returns the events of a session that began in dir, with a blank for each that must not be stored. It may be nil.
	Blank func(dir string, events []domain.Event) []domain.Event
	// Progress is called, one call at a time, after each log. It may be nil.
	Progress func(done int)
}

// Report is the outcome of reading.
type Report struct {
	// New counts the trajectories that were not stored before.
	New     int
	Skipped []Skip
	// Stopped holds, by name, the first error of each adapter that had to be stopped.
	Stopped map[string]error
}

// pass is the state that the workers of one Read share.
type pass struct {
	*Ingester
	Options
	skippedBefore map[string]store.Skipped

	mu       sync.Mutex
	report   Report
	done     int
	timeouts map[*plugins.Adapter]int
}

// Read stores what is new in logs, which are distinct. A log that cannot be read
// is reported and holds up no other; the error is that of the store, or of ctx.
func (in *Ingester) Read(ctx context.Context, logs []Log, opts Options) (Report, error) {
	skipped, err := opts.Store.Skipped().All()
	if err != nil {
		return Report{}, err
	}
	p := &pass{Ingester: in, Options: opts, skippedBefore: skipped, timeouts: map[*plugins.Adapter]int{}, report: Report{Stopped: map[string]error{}}}
	queue := make(chan []Log, len(logs))
	for _, turn := range turns(logs) {
		queue <- turn
	}
	close(queue)
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() error {
			w := worker{pass: p, parsers: map[*plugins.Adapter]*plugins.Parser{}}
			defer w.close()
			for turn := range queue {
				for _, log := range turn {
					if err := cmp.Or(ctx.Err(), w.read(ctx, log)); err != nil {
						return err
					}
					p.advance()
				}
			}
			return nil
		})
	}
	err = group.Wait()
	slices.SortStableFunc(p.report.Skipped, func(a, b Skip) int { return cmp.Compare(a.Path, b.Path) })
	return p.report, err
}

// turns divides logs into lists that one worker reads in order. The JSON documents
// of a folder share one: they may be parts of a run, whose order must not be a race's.
func turns(logs []Log) (all [][]Log) {
	byFolder := map[string]int{}
	for _, log := range logs {
		if filepath.Ext(log.Path) == ".json" {
			dir := filepath.Dir(log.Path)
			if i, found := byFolder[dir]; found {
				all[i] = append(all[i], log)
				continue
			}
			byFolder[dir] = len(all)
		}
		all = append(all, []Log{log})
	}
	return all
}

func (p *pass) advance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done++; p.Progress != nil {
		p.Progress(p.done)
	}
}

// skip reports damage. The reason may quote the log, and is returned as it may be kept.
func (p *pass) skip(path, reason string) string {
	reason = p.keep(reason, briefLimit)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report.Skipped = append(p.report.Skipped, Skip{path, reason})
	return reason
}

func (p *pass) countNew(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report.New = max(0, p.report.New+n)
}

// stuck reports whether an adapter has run past its time limit so often in a row that it gets no more work.
func (p *pass) stuck(a *plugins.Adapter) bool {
	const maxTimeouts = 3
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.timeouts[a] >= maxTimeouts
}

func (p *pass) noteOutcome(a *plugins.Adapter, path string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if name := a.Manifest.Name; errors.Is(err, plugins.ErrStopped) && p.report.Stopped[name] == nil {
		p.report.Stopped[name] = fmt.Errorf("%s: %w", path, err)
	}
	if err == nil {
		p.timeouts[a] = 0
	} else if errors.Is(err, plugins.ErrTimeLimit) {
		p.timeouts[a]++
	}
}
