package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/ingest/frame"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

var errUnrecognised = errors.New("no adapter recognises its format; `knack adapter list` shows the adapters")

// worker reads one log at a time.
type worker struct {
	*pass
	parsers map[*plugins.Adapter]*plugins.Parser
}

func (w *worker) close() {
	for _, parser := range w.parsers {
		parser.Close()
	}
}

// read stores what is new in a log. It records how far it got last, so that a kill loses nothing.
func (w *worker) read(ctx context.Context, log Log) error {
	state, known, err := w.Store.Sources.Get(log.Path)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(w.formats, func(f format) bool { return f.read(state) }); known && i >= 0 {
		if stamp, err := w.formats[i].Stamp(log.Path); err == nil && stamp == state.Stamp {
			return w.conclude(log.Path, attempt{})
		}
	}
	f, err := recognise(ctx, log)
	if err != nil {
		if log.expected || (!errors.Is(err, errUnrecognised) && !errors.Is(err, frame.ErrEmpty)) {
			return w.conclude(log.Path, attempt{fault: err, restarted: !known})
		}
		return w.conclude(log.Path, attempt{restarted: true})
	}
	revised := state.Adapter == f.adapter.Manifest.Name && state.Version != f.adapter.Revision
	if !f.read(state) || state.Withheld {
		state = store.Source{Adapter: f.adapter.Manifest.Name, Version: f.adapter.Revision, Format: f.Name}
	}
	return w.parse(ctx, log.Path, f, state, revised)
}

// read reports whether state was left by this format in this version of its adapter.
func (f format) read(state store.Source) bool {
	return state.Adapter == f.adapter.Manifest.Name && state.Version == f.adapter.Revision && state.Format == f.Name
}

func recognise(ctx context.Context, log Log) (format, error) {
	info, err := os.Stat(log.Path)
	switch closed := frame.Closed(log.Path); {
	case err != nil:
		return format{}, err
	case closed && (log.assumed || log.expected):
		return format{}, frame.ErrClosed
	case closed:
		return format{}, errUnrecognised
	case info.IsDir() && log.formats[0].Framing == adapter.Folder:
		return log.formats[0], nil
	case !info.Mode().IsRegular():
		return format{}, errors.New("it is not a regular file")
	}
	frames := make([]*frame.Format, len(log.formats))
	for i, f := range log.formats {
		frames[i] = f.Format
	}
	i, err := frame.Recognise(ctx, log.Path, frames)
	switch {
	case errors.Is(err, frame.ErrZeros) && !log.assumed && !log.expected:
		return format{}, errUnrecognised
	case err != nil:
		return format{}, err
	case i >= 0:
		return log.formats[i], nil
	case log.assumed && log.formats[0].Framing == adapter.SQLite:
		return format{}, log.formats[0].Misfit(ctx, log.Path)
	case log.assumed:
		return log.formats[0], nil
	}
	return format{}, errUnrecognised
}

// parse reads a log on from state. Revised says that another version of the adapter read it before.
func (w *worker) parse(ctx context.Context, path string, f format, state store.Source, revised bool) error {
	// The stamp is taken first, so that what is written meanwhile is read next time.
	stamp, err := f.Stamp(path)
	if err != nil {
		return w.conclude(path, attempt{fault: err})
	}
	restarted := state.Position.Offset == 0
	batch, damage := newBatch(w.pass, f.adapter, path), newDamage()
	count := tally{HookExit: state.Yield.HookExit}
	reading := frame.Reading{Position: state.Position, Damaged: damage.add}
	reading.Parse = func(records frame.Records, resumed bool) error {
		source := adapter.Source{Format: f.Name, Path: filepath.ToSlash(path)}
		if resumed {
			source.Cursor = state.Cursor
		} else {
			restarted = true
		}
		summary, err := w.call(ctx, f.adapter, source, count.records(records), count.events(batch.add))
		if err != nil {
			batch.discard()
			return err
		}
		state.Cursor = w.redactCursor(summary.Cursor)
		damage.addSkipped(summary.Skipped)
		count.HookExit = summary.HookExit
		return batch.flush()
	}
	err = f.Read(ctx, path, &reading)
	if batch.storeErr != nil || ctx.Err() != nil {
		return errors.Join(batch.storeErr, ctx.Err())
	}
	if revised && err == nil {
		if err := batch.dropRenamed(); err != nil {
			return err
		}
	}
	if err := w.conclude(path, attempt{damage: damage.reasons(), fault: err, restarted: restarted, withheld: batch.withheld}); err != nil {
		return err
	}
	if err != nil {
		if f.Framing != adapter.SQLite {
			return nil
		}
		stamp = "" // the groups that were read need not be read again, but the rest must
	}
	state.Stamp, state.Position, state.Withheld = stamp, reading.Position, batch.withheld
	state.Yield = count.addTo(state.Yield, f.Framing, restarted, damage)
	if state.Withheld {
		state.Cursor = adapter.Cursor{} // it holds some of the ignored project's text
	}
	return w.Store.Sources.Put(path, state)
}

// call passes one source to an adapter, unless that has been given up on for this pass.
func (w *worker) call(ctx context.Context, a *plugins.Adapter, source adapter.Source, records frame.Records, sink func(adapter.Event) error) (adapter.Summary, error) {
	if w.stuck(a) {
		return adapter.Summary{}, fmt.Errorf("adapter %s keeps running past its time limit, so this was put off", a.Manifest.Name)
	}
	if w.parsers[a] == nil {
		w.parsers[a] = a.NewParser()
	}
	summary, err := w.parsers[a].Parse(ctx, source, records, sink)
	w.noteOutcome(a, filepath.FromSlash(source.Path), err)
	return summary, err
}
