package ingest

import (
	"cmp"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

// batchSize is roughly how many bytes of events are held before they are stored.
const batchSize = 2 << 20

// batch redacts the events of one log and stores them in chunks.
type batch struct {
	*pass
	agent, revision, path string

	headers map[string]domain.Header
	events  map[string][]domain.Event // of each trajectory that has changed since the last flush
	size    int
	// dirs holds the folder that each trajectory began in, not redacted.
	dirs map[string]string

	// seen holds the ID of each trajectory in the log, and created those that were not stored before.
	seen    map[string]bool
	created []domain.Ref

	withheld bool
	storeErr error
}

func newBatch(p *pass, a *plugins.Adapter, path string) *batch {
	return &batch{
		pass: p, agent: a.Manifest.Name, revision: a.Revision, path: path,
		headers: map[string]domain.Header{}, events: map[string][]domain.Event{}, seen: map[string]bool{}, dirs: map[string]string{},
	}
}

func (b *batch) add(wire adapter.Event) error {
	if wire.Type == adapter.TrajectoryEvent {
		b.headers[wire.ID] = b.headers[wire.ID].Merge(b.redactHeader(wire))
		b.dirs[wire.ID] = cmp.Or(wire.Cwd, b.dirs[wire.ID])
		if _, listed := b.events[wire.ID]; !listed {
			b.events[wire.ID] = nil
		}
		return nil
	}
	read := domain.FromWire(wire)
	if read.WasBlocked() { // most agents log it as a failure
		read.Status, read.Exit = adapter.Denied, nil
	}
	if b.Blank != nil { // before redaction too, which may mask the folder's name
		read = b.Blank(b.dirs[wire.Trajectory], []domain.Event{read})[0]
	}
	e := b.redactEvent(read)
	b.events[wire.Trajectory] = append(b.events[wire.Trajectory], e)
	for _, load := range read.Loads() {
		b.events[wire.Trajectory] = append(b.events[wire.Trajectory], b.redactEvent(load))
	}
	if b.size += e.Size(); b.size < batchSize {
		return nil
	}
	return b.flush()
}

func (b *batch) discard() {
	clear(b.events)
	b.size = 0
}

func (b *batch) flush() error {
	defer b.discard()
	for id, events := range b.events {
		b.storeErr = cmp.Or(b.storeErr, b.append(id, domain.Latest(events)))
	}
	return b.storeErr
}

func (b *batch) append(id string, events []domain.Event) error {
	ref := domain.Ref{Agent: b.agent, ID: id}
	b.seen[id] = true
	stored, known, err := b.Store.Trajectory(ref)
	if err != nil || (!known && len(events) == 0 && b.headers[id].Cwd == "") {
		return err
	}
	header := b.headers[id].Merge(domain.Header{Ref: ref, Source: b.path})
	if b.Ignore != nil && b.Ignore(stored.Merge(header).Merge(domain.Header{Ref: ref, Cwd: b.dirs[id]})) {
		b.withheld = true
		if b.Withheld != nil {
			b.Withheld(stored.Merge(header), events)
		}
		return nil
	}
	if b.Unforgotten != nil && len(events) > 0 {
		if events = b.Unforgotten(header, events); len(events) == 0 && !known {
			return nil
		}
	}
	if b.Blank != nil && len(events) > 0 {
		if events, err = b.blank(stored.Merge(header), events); err != nil {
			return err
		}
	}
	created, err := b.Store.AppendRead(header, events, b.revision)
	if created && err == nil {
		b.created = append(b.created, ref)
		b.countNew(1)
	}
	return err
}
