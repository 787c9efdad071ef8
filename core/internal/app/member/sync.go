package member

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/team"
	"github.com/knack/knack/sdk/client"
)

// Sync reads new logs, sends the team's hub what it lacks of the shared projects, and
// installs what has changed there. If the hub cannot be reached, what was learnt here is still installed.
func (svc *Service) Sync(ctx context.Context, req client.SyncRequest) (client.SyncResult, error) {
	svc.syncing.Lock()
	defer svc.syncing.Unlock()
	m, err := svc.Connected()
	if err != nil {
		return client.SyncResult{}, err
	}
	if req.DryRun {
		return svc.previewSync(ctx, m, req)
	}
	learnt, err := svc.learnLogs(ctx, client.LearnRequest{Dir: req.Dir, NoInstall: true}, nil)
	if err != nil {
		return client.SyncResult{}, err
	}
	result, offer, fault := svc.Exchange(ctx, m, true, true)
	outcome, err := svc.Take(ctx, offer, req.Dir, learnt.Skills)
	outcome.Skipped = lists.OrEmpty(slices.Concat(learnt.Skipped, result.Skipped, outcome.Skipped))
	outcome.Withdrawn = slices.Concat(learnt.Withdrawn, outcome.Withdrawn)
	result.Outcome = outcome
	return result, errors.Join(fault, err)
}

func (svc *Service) previewSync(ctx context.Context, m store.Membership, req client.SyncRequest) (client.SyncResult, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.SyncResult{}, err
	}
	defer unlock()
	p, err := svc.passes.Begin(true)
	if err != nil {
		return client.SyncResult{}, err
	}
	p.mining.WithoutModel()
	if err := p.sessions.Ingest(ctx, client.LearnRequest{Dir: req.Dir}); err != nil {
		return client.SyncResult{}, err
	}
	if err := p.Process(ctx); err != nil {
		return client.SyncResult{}, err
	}
	hub := &dryRunHub{}
	s := newSender(p, &m, hub)
	if req.Content {
		hub.uploaded = &client.Upload{}
	}
	err = s.send(ctx)
	s.result.Content = hub.uploaded
	s.result.Outcome = client.Outcome{Skills: []client.SkillChange{}, Skipped: lists.OrEmpty(slices.Concat(p.Skipped, s.result.Skipped)), Install: p.deliver.InstallNothing()}
	return s.result, err
}

// dryRunHub stands for the hub in a dry run.
type dryRunHub struct{ uploaded *client.Upload }

func (l *dryRunHub) Upload(_ context.Context, upload client.Upload) (client.Receipt, error) {
	if l.uploaded != nil {
		l.uploaded.Parts, l.uploaded.Edits = append(l.uploaded.Parts, upload.Parts...), append(l.uploaded.Edits, upload.Edits...)
		l.uploaded.Rules = append(l.uploaded.Rules, upload.Rules...)
	}
	return client.Receipt{}, nil
}

func (l *dryRunHub) Retract(_ context.Context, req client.Retraction) (client.Retraction, error) {
	return req, nil
}

// Exchange sends if asked to, and fetches the hub's offer, which is empty after a fault. The caller has called [Service.PauseSync].
func (svc *Service) Exchange(ctx context.Context, m store.Membership, send, wait bool) (result client.SyncResult, offer client.Offer, err error) {
	defer func() {
		if m.Fault = ""; err != nil {
			m.Fault, offer = err.Error(), client.Offer{}
		} else {
			m.Synced, m.Role = time.Now().UTC().Truncate(time.Second), string(offer.Caller.Role)
		}
		err = errors.Join(err, svc.store.PutMembership(m))
	}()
	hub, done, err := dialHub(m)
	if err != nil {
		return result, offer, err
	}
	defer done()
	p, err := svc.passes.Begin(false) // it only reads the library, and so does not take the home's writing lock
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
		// Send the previous receipt's mark: a new one cannot reveal lost uploads.
		offer, err = hub.Offer(ctx, client.OfferRequest{Projects: s.result.Projects, Have: p.received(m), Wait: wait && len(s.result.Sent) > 0, Mark: m.Mark})
		if err != nil {
			return hubFault(m.URL, err)
		} else if offer.Hub != m.Hub {
			return fault.Invalid("%s does not answer as the hub that this machine joined, so nothing of its answer was taken\nhint: if the hub is a new one, run `knack disconnect` and `knack connect`", m.URL)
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

// SharedProjects returns the sorted IDs of the projects that are shared with the hub.
func SharedProjects(m store.Membership) []string {
	return lists.OrEmpty(slices.Sorted(maps.Keys(m.Shared)))
}

// PauseSync waits for any exchange with the team's hub to end, and keeps others from starting until resume is called.
// Call it before the home's writing lock is taken.
func (svc *Service) PauseSync() (resume func()) {
	svc.syncing.Lock()
	return svc.syncing.Unlock
}
