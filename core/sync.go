package core

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/team"
	"github.com/knack/knack/sdk/client"
)

// Sync reads new logs, sends the team's hub what it lacks of the shared projects, and
// installs what has changed there. If the hub cannot be reached, what was learnt here is still installed.
func (h *Hub) Sync(ctx context.Context, req client.SyncRequest) (client.SyncResult, error) {
	h.syncing.Lock()
	defer h.syncing.Unlock()
	m, err := h.membership()
	if err != nil {
		return client.SyncResult{}, err
	}
	if req.DryRun {
		return h.previewSync(ctx, m, req)
	}
	learnt, err := h.Learn(ctx, client.LearnRequest{Dir: req.Dir, NoInstall: true}, nil)
	if err != nil {
		return client.SyncResult{}, err
	}
	result, offer, fault := h.exchange(ctx, m, true, true)
	outcome, err := h.take(ctx, offer, req.Dir, learnt.Skills)
	outcome.Skipped = orEmpty(slices.Concat(learnt.Skipped, result.Skipped, outcome.Skipped))
	outcome.Withdrawn = slices.Concat(learnt.Withdrawn, outcome.Withdrawn)
	result.Outcome = outcome
	return result, errors.Join(fault, err)
}

func (h *Hub) previewSync(ctx context.Context, m store.Membership, req client.SyncRequest) (client.SyncResult, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	p, err := h.begin(true)
	if err != nil {
		return client.SyncResult{}, err
	}
	p.advisor = nil
	if err := p.ingest(ctx, client.LearnRequest{Dir: req.Dir}); err != nil {
		return client.SyncResult{}, err
	}
	if err := p.digest(ctx); err != nil {
		return client.SyncResult{}, err
	}
	hub := &listener{}
	s := newSender(p, &m, hub)
	if req.Content {
		hub.heard = &client.Upload{}
	}
	err = s.send(ctx)
	s.result.Content = hub.heard
	s.result.Outcome = client.Outcome{Skills: []client.SkillChange{}, Skipped: orEmpty(slices.Concat(p.skipped, s.result.Skipped)), Install: p.installNothing()}
	return s.result, err
}

// listener stands for the hub in a dry run.
type listener struct{ heard *client.Upload }

func (l *listener) Upload(_ context.Context, upload client.Upload) (client.Receipt, error) {
	if l.heard != nil {
		l.heard.Parts, l.heard.Edits = append(l.heard.Parts, upload.Parts...), append(l.heard.Edits, upload.Edits...)
	}
	return client.Receipt{}, nil
}

func (l *listener) Retract(_ context.Context, req client.Retraction) (client.Retraction, error) {
	return req, nil
}

// exchange sends if asked to, and fetches the hub's offer, which is empty after a fault. The caller holds h.syncing.
func (h *Hub) exchange(ctx context.Context, m store.Membership, send, wait bool) (result client.SyncResult, offer client.Offer, err error) {
	defer func() {
		if m.Fault = ""; err != nil {
			m.Fault, offer = err.Error(), client.Offer{}
		} else {
			m.Synced, m.Role = time.Now().UTC().Truncate(time.Second), string(offer.Caller.Role)
		}
		err = errors.Join(err, h.store.PutMembership(m))
	}()
	hub, done, err := dialHub(m)
	if err != nil {
		return result, offer, err
	}
	defer done()
	p, err := h.begin(false) // it only reads the library, and so does not hold h.writing
	if err != nil {
		return result, offer, err
	}
	s := newSender(p, &m, hub)
	if send {
		if err := s.send(ctx); err != nil {
			return s.result, offer, err
		}
	}
	ask := func() error {
		// The mark is from before this exchange, since a hub that has lost uploads would own to one that it has just given.
		offer, err = hub.Offer(ctx, client.OfferRequest{Projects: s.result.Projects, Have: p.received(m), Wait: wait && len(s.result.Sent) > 0, Mark: m.Mark})
		if err != nil {
			return hubFault(m.URL, err)
		} else if offer.Hub != m.Hub {
			return invalid("%s does not answer as the hub that this machine joined, so nothing of its answer was taken\nhint: if the hub is a new one, run `knack disconnect` and `knack connect`", m.URL)
		}
		return nil
	}
	if err = ask(); err == nil && offer.Resend {
		if err = s.sendAfresh(ctx); err == nil {
			err = ask()
		}
	}
	if err == nil || m.Mark == "" {
		m.Mark = cmp.Or(s.mark, m.Mark)
	}
	s.result.Waiting = offer.Waiting
	return s.result, offer, err
}

func dialHub(m store.Membership) (*client.Client, func(), error) {
	return team.Dial(client.ConnectRequest{URL: m.URL, Token: m.Token, AllowHTTP: m.AllowHTTP, CA: m.CA})
}

func sharedProjects(m store.Membership) []string { return orEmpty(slices.Sorted(maps.Keys(m.Shared))) }

// keepSynced exchanges with the team's hub, if there is one, after each pass over the logs and at each poll.
func (h *Hub) keepSynced(ctx context.Context, logger *slog.Logger) {
	journal := passJournal{Logger: logger}
	var last client.Offer
	var shared []string
	for unsent := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-h.cues.learnt:
			unsent, last = true, client.Offer{}
		case <-time.After(h.config.Watcher.Poll):
		}
		err := func() error {
			h.syncing.Lock()
			defer h.syncing.Unlock()
			m, err := h.membership()
			if m.URL == "" {
				return nil
			} else if err != nil {
				return err
			}
			result, offer, err := h.exchange(ctx, m, unsent || !slices.Equal(shared, sharedProjects(m)) || m.Fault != "", false)
			if unsent, shared = false, sharedProjects(m); err != nil {
				return err
			}
			// A skill that cannot be taken is offered at each poll.
			if (len(offer.Skills)+len(offer.Withdrawn) > 0 || h.hasNewErasures(offer)) && !reflect.DeepEqual(offer, last) {
				outcome, err := h.take(ctx, offer, "", nil)
				if err != nil {
					return err
				}
				last, result.Skills, result.Skipped = offer, outcome.Skills, slices.Concat(result.Skipped, outcome.Skipped)
			}
			journal.synced(result)
			return nil
		}()
		if ctx.Err() == nil {
			journal.lasting("the sync failed, and will be tried again", err)
		}
	}
}
