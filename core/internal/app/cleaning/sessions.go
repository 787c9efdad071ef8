package cleaning

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
)

// Sessions redacts each stored session again, one at a time, and returns those that changed.
// One that cannot be read holds up no other.
func Sessions(ctx context.Context, s *store.Store, r *redact.Redactor) (changed []domain.Ref, err error) {
	refs, _, err := s.Touched(0)
	for _, ref := range refs {
		if ctx.Err() != nil {
			return changed, ctx.Err()
		}
		did, failed := session(s, ref, r)
		if err = errors.Join(err, failed); did {
			changed = append(changed, ref)
		}
	}
	return changed, err
}

func session(s *store.Store, ref domain.Ref, r *redact.Redactor) (changed bool, _ error) {
	t, _, err := s.Trajectory(ref)
	if err != nil {
		return false, err
	}
	events, err := s.EventVersions(ref)
	if err != nil {
		return false, err
	}
	for i := range events {
		changed = event(&events[i], r) || changed
	}
	atoms, _, _ := s.Atoms(ref) // a model may have worded these; damaged ones are made again
	changed = header(&t, r) || changed || slices.ContainsFunc(atoms, func(a domain.Atom) bool { return r.Text(a.Intent) != a.Intent })
	if !changed {
		return false, nil
	}
	if err := errors.Join(s.Cleaned().Put("", true), resend(s, ref)); err != nil {
		return false, err
	}
	if err := s.Overwrite(ref, events); err != nil {
		return false, err
	}
	return true, s.Update(ref, func(t *domain.Trajectory) { header(t, r) })
}

// resend has the next sync replace the hub's copy of a session, if it has one.
func resend(s *store.Store, ref domain.Ref) error {
	sent, was, err := s.Sent().Get(ref.Key())
	if err != nil || !was {
		return err
	}
	sent.Version, sent.Digest = 0, ""
	return s.Sent().Put(ref.Key(), sent)
}

// mask applies change to each text, and reports whether any changed.
func mask(change func(string) string, texts ...*string) (changed bool) {
	for _, text := range texts {
		before := *text
		*text = change(before)
		changed = changed || *text != before
	}
	return changed
}

func textsOf(e *domain.Event) []*string {
	return append([]*string{&e.Text, &e.Command, &e.Output, &e.Description, &e.Cwd, &e.Path, &e.Diff, &e.Name, &e.Input, &e.Side, &e.SHA}, each(e.Names)...)
}

func each(list []string) (texts []*string) {
	for i := range list {
		texts = append(texts, &list[i])
	}
	return texts
}

func event(e *domain.Event, r *redact.Redactor) bool {
	answered := mask(func(output string) string { return redact.Answer(e.Command, output) }, &e.Output)
	return mask(r.Text, textsOf(e)...) || answered
}

// header keeps what knack finds things by: the project's ID, and the paths of a log and of a checkout on this machine.
func header(t *domain.Trajectory, r *redact.Redactor) bool {
	texts := []*string{&t.Cwd, &t.Branch, &t.Model, &t.MemberCheckout}
	if t.Member != "" {
		texts = append(texts, &t.Checkout)
	}
	remote := mask(func(remote string) string {
		masked, id := r.Text(remote), identity.Remote(remote)
		if id != "" && identity.Remote(masked) != id {
			return "https://" + id
		}
		return masked
	}, &t.Remote)
	return mask(r.Text, texts...) || remote
}

// Inbox redacts the uploads that wait for a pass.
func Inbox(s *store.Store, r *redact.Redactor) error { return s.ChangeInbox(Upload(r)) }

// Upload returns a function that redacts an upload, and reports whether that changed it.
func Upload(r *redact.Redactor) func(*store.Parcel) bool {
	return func(p *store.Parcel) bool {
		t := domain.Trajectory{Header: p.Header}
		changed := header(&t, r)
		p.Header = t.Header
		for i := range p.Events {
			changed = event(&p.Events[i], r) || changed
		}
		return changed
	}
}

// Logs redacts what is kept of the reading of logs: calls that wait for their results, and reasons for skipping.
func Logs(s *store.Store, r *redact.Redactor) error {
	return errors.Join(
		s.Sources.Change(func(source *store.Source) bool { return cursor(&source.Cursor, r) }),
		s.Skipped().Change(func(skipped *store.Skipped) bool {
			return mask(r.Text, append(each(skipped.Damage), &skipped.Fault)...)
		}))
}

func cursor(c *adapter.Cursor, r *redact.Redactor) (changed bool) {
	for i, open := range c.Open {
		if e := domain.FromWire(open); event(&e, r) {
			c.Open[i], changed = e.Wire(open.Trajectory), true
		}
	}
	state := map[string]string{}
	for key, value := range c.State {
		state[r.Text(key)] = r.Text(value)
	}
	if len(state) > 0 && !reflect.DeepEqual(state, c.State) {
		c.State, changed = state, true
	}
	return changed
}
