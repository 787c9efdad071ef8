package member

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/team"
	"github.com/knack/knack/sdk/client"
)

// Membership describes this home's connection to a team's hub.
func (svc *Service) Membership(context.Context) (client.Membership, error) {
	m, err := svc.store.Membership()
	described := client.Membership{
		URL: m.URL, Name: m.Name, Role: client.TokenRole(m.Role), Tenant: m.Tenant, Synced: m.Synced, Fault: m.Fault, Shared: []client.Shared{},
	}
	for _, id := range slices.Sorted(maps.Keys(m.Shared)) {
		described.Shared = append(described.Shared, client.Shared{Project: id, Dir: m.Shared[id]})
	}
	return described, err
}

// Connected returns the membership, or an error if no hub is joined. A caller that changes it calls [Service.PauseSync] first.
func (svc *Service) Connected() (store.Membership, error) {
	m, err := svc.store.Membership()
	if err == nil && m.URL == "" {
		err = fault.Invalid("this machine is connected to no hub\nhint: `knack connect URL --token TOKEN` joins one")
	}
	if m.Shared == nil {
		m.Shared = map[string]string{}
	}
	if m.Proposed == nil {
		m.Proposed = map[string]string{}
	}
	return m, err
}

// Connect joins a team's hub, or gives the one that is joined a new address or token. It shares nothing.
func (svc *Service) Connect(ctx context.Context, req client.ConnectRequest) (none client.Membership, _ error) {
	if svc.home.Database != nil {
		return none, fault.Invalid("a hub in PostgreSQL cannot join another hub\nhint: to connect this machine's own knack, unset KNACK_DATABASE_URL")
	}
	req.URL, req.Token = strings.TrimRight(req.URL, "/"), strings.TrimSpace(req.Token)
	hub, done, err := team.Dial(req)
	if err != nil {
		return none, fault.Invalid("%v", err)
	}
	defer done()
	svc.syncing.Lock()
	defer svc.syncing.Unlock()
	m, err := svc.store.Membership()
	if err != nil {
		return none, err
	}
	if _, err := svc.auth.Authenticate(ctx, req.Token); err == nil {
		return none, fault.Invalid("that token is one of this very home's, and a hub cannot be its own member\nhint: what is learnt here is in the team's library already; for a member on this machine, set another KNACK_HOME")
	}
	// No project is named until the hub is known to be the one that they were shared with.
	offer, err := hub.Offer(ctx, client.OfferRequest{})
	switch {
	case err != nil:
		return none, hubFault(req.URL, err)
	case offer.Hub == "":
		return none, fault.Invalid("%s does not answer as a knack hub", req.URL)
	case m.URL != "" && (m.Hub != offer.Hub || m.Name != offer.Caller.Name):
		return none, fault.Invalid("this machine is connected to %s as %s, and what it shares there is not shared elsewhere\nhint: run `knack disconnect` first", m.URL, m.Name)
	}
	m.URL, m.Token, m.AllowHTTP, m.CA, m.Fault = req.URL, req.Token, req.AllowHTTP, req.CA, ""
	m.Hub, m.Name, m.Role, m.Tenant = offer.Hub, offer.Caller.Name, string(offer.Caller.Role), offer.Caller.Tenant
	if err := resumeCopies(svc.store, m); err != nil {
		return none, err
	}
	if err := errors.Join(svc.store.PutMembership(m), svc.store.Sync()); err != nil {
		return none, err
	}
	return svc.Membership(ctx)
}

// hubFault says what to do about a failed call of a team's hub.
func hubFault(url string, err error) error {
	refusal, answered := errors.AsType[*client.Error](err)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case untrusted:
		return fmt.Errorf("the certificate of the hub at %s is signed by no authority that is trusted here\nhint: if the team has its own, give its certificate to `knack connect` with --ca FILE", url)
	case answered && refusal.Status == http.StatusUnauthorized:
		problem, _ := refusal.Parts()
		return fault.Invalid("the hub at %s refuses this machine: %s\nhint: ask an admin for a new token, and run `knack connect` with it", url, problem)
	case answered && refusal.Status == http.StatusInsufficientStorage:
		return fault.Of(fault.ErrFull, "%s", refusal.Message)
	case answered:
		return fmt.Errorf("the hub at %s: %s", url, refusal.Message)
	}
	return fmt.Errorf("reach the hub at %s: %w\nhint: nothing is lost, and installed skills keep working; check the address, or try again later", url, err)
}

// Disconnect leaves the team's hub, and unshares every project. The hub keeps what it was sent.
func (svc *Service) Disconnect(ctx context.Context) (client.Outcome, error) {
	svc.syncing.Lock()
	defer svc.syncing.Unlock()
	m, err := svc.Connected()
	if err != nil {
		return client.Outcome{}, err
	}
	untold, err := untoldIn(svc.store)
	if err != nil {
		return client.Outcome{}, err
	}
	return svc.passes.Decide(ctx, false, func(p *Pass) error {
		if len(untold) > 0 {
			p.Skipped = append(p.Skipped, client.Problem{Path: m.URL, Reason: fmt.Sprintf("the hub was never told to forget %d of your sessions; ask an admin to run `knack forget --person %s`", len(untold), m.Name)})
		}
		if err := leaveCopies(p.Store, m, untold); err != nil {
			return err
		}
		return p.Store.PutMembership(store.Membership{})
	})
}

// Share opts in the project of a checkout. Its trajectories leave with the next sync.
func (svc *Service) Share(_ context.Context, req client.ShareRequest) (none client.Shared, _ error) {
	if err := fault.CheckPath(req.Dir); err != nil {
		return none, err
	}
	svc.syncing.Lock()
	defer svc.syncing.Unlock()
	m, err := svc.Connected()
	if err != nil {
		return none, err
	}
	at := svc.sessions.NewSites().Of(req.Dir)
	if at.Remote == "" {
		return none, fault.Invalid("%s is not in a git checkout with a remote, by which a team knows a project\nhint: run this in a clone, or `git remote add origin URL`", req.Dir)
	}
	if ignored, err := svc.sessions.IgnoreList(svc.store); err != nil {
		return none, err
	} else if ignored.HasRemote(at.Remote) {
		return none, fault.Invalid("%s is ignored\nhint: `knack ignore` lists what is, and `knack ignore --undo` ends that", at.Remote)
	}
	m.Shared[at.Remote] = at.Main
	return client.Shared{Project: at.Remote, Dir: at.Main}, errors.Join(svc.store.PutMembership(m), svc.store.Sync())
}

// Unshare opts out a project, given by its ID or a folder. Its own skills take the place of the hub's again.
func (svc *Service) Unshare(ctx context.Context, project string) (client.Outcome, error) {
	svc.syncing.Lock()
	defer svc.syncing.Unlock()
	m, err := svc.Connected()
	if err != nil {
		return client.Outcome{}, err
	}
	remote, before := "", len(m.Shared)
	if filepath.IsAbs(project) {
		project, remote = place.Resolved(project), svc.sessions.NewSites().Of(project).Remote
	}
	if maps.DeleteFunc(m.Shared, func(id, dir string) bool {
		return id == project || identity.SameRemote(id, remote) || identity.SameRemote(id, project) || dir == project
	}); len(m.Shared) == before {
		return client.Outcome{}, fault.NotFound("%s is not shared\nhint: `knack share` lists the projects that are", project)
	}
	return svc.passes.Decide(ctx, false, func(p *Pass) error { return p.Store.PutMembership(m) })
}
