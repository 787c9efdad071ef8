package ingest

import (
	"fmt"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Uploaded holds a member's events to the rules that an adapter's are held to, and redacts them by this machine's patterns too.
func Uploaded(member string, part client.UploadPart, redactor *redact.Redactor) (store.Parcel, error) {
	in := &Ingester{redactor: redactor}
	head := adapter.Event{
		Type: adapter.TrajectoryEvent, ID: part.ID, Agent: part.Agent, Parent: part.Parent, Cwd: part.Cwd, Branch: part.Branch, Model: part.Model,
	}
	if err := plugins.CheckEvent(head); err != nil {
		return store.Parcel{}, err
	}
	parcel := store.Parcel{Header: in.redactHeader(head).Merge(domain.Header{
		Ref: domain.Ref(part.TrajectoryRef), Started: domain.Plausible(part.Started), Remote: "https://" + part.Project,
		Member: member, MemberCheckout: in.keep(part.Checkout, briefLimit),
	})}
	parcel.Replaces = part.Replaces
	for i, e := range part.Events {
		if err := plugins.CheckEvent(e); err != nil {
			return store.Parcel{}, fmt.Errorf("event %d: %w", i+1, err)
		} else if e.Trajectory != part.ID {
			return store.Parcel{}, fmt.Errorf("event %d is not one of this session's", i+1)
		}
		parcel.Events = append(parcel.Events, in.redactEvent(domain.FromWire(e)))
	}
	return parcel, nil
}

// Outgoing redacts a part by today's patterns, since some may have been added after it was stored.
// It then passes each text through scrub, which is the stricter check for what leaves the machine.
func Outgoing(part client.UploadPart, redactor *redact.Redactor, scrub func(string) string) client.UploadPart {
	in := &Ingester{redactor: redactor}
	for _, field := range []*string{&part.Cwd, &part.Checkout, &part.Branch} {
		*field = scrub(in.keep(*field, briefLimit))
	}
	part.Model = in.keep(part.Model, briefLimit)
	events := make([]adapter.Event, len(part.Events))
	parallel.For(len(events), func(i int) {
		e := in.redactEvent(domain.FromWire(part.Events[i]))
		for _, field := range []*string{&e.Text, &e.Command, &e.Output, &e.Description, &e.Cwd, &e.Path, &e.Diff, &e.Input} {
			*field = scrub(*field)
		}
		events[i] = e.Wire(part.ID)
	})
	part.Events = events
	return part
}
