// Package auth issues and checks tokens, and keeps the audit log.
package auth

import (
	"context"
	"sync/atomic"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Service is this package's part of one open home.
type Service struct {
	home  *home.Home
	store *store.Store

	keyring *keyring
	tenants Tenants
	// owner is the default tenant's service. It is nil in that service itself.
	owner   *Service
	ownWork atomic.Pointer[ownWork]
}

// Tenants holds the callbacks through which issuing and revoking a token affect other tenants.
type Tenants struct {
	// Ensure makes a tenant, unless it exists.
	Ensure func(ctx context.Context, name string) error
	// Revoked tells a token's tenant that the token is gone.
	Revoked func(context.Context, client.Token) error
}

// New returns the service of one home. Owner is the default tenant's service, which keeps all tokens; pass nil for the default
// tenant.
func New(home *home.Home, s *store.Store, owner *Service, tenants Tenants) *Service {
	svc := &Service{home: home, store: s, owner: owner, tenants: tenants}
	if owner != nil {
		svc.keyring = owner.keyring
	} else {
		svc.keyring = &keyring{store: s, mirror: store.NewMirror(s, s.Tokens())}
		svc.followOwnWork()
	}
	return svc
}
