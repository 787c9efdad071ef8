// Package adapterset loads the adapters, and keeps track of which the person trusts.
package adapterset

import (
	"context"
	"path/filepath"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/dropin"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/plugins"
)

// Service is this package's part of one open home.
type Service struct {
	home  *home.Home
	store *store.Store

	host     *plugins.Host
	loader   *adapterLoader
	adapters func() ([]loaded, error)
}

// Open returns the default tenant's service, which owns the WebAssembly sandbox. Close it when the home is closed.
func Open(ctx context.Context, home *home.Home, store *store.Store) (*Service, error) {
	host, err := plugins.NewHost(ctx, filepath.Join(home.Dir, "cache"), plugins.Limits{})
	if err != nil {
		return nil, err
	}
	loader := &adapterLoader{host: host, home: dropin.Home(home.Dir)}
	current := func() ([]loaded, error) { return loader.current(context.WithoutCancel(ctx)) }
	return &Service{home: home, store: store, host: host, loader: loader, adapters: current}, nil
}

// OpenToRead is [Open] for a caller that does not hold the home's lock, and wants only the working adapters.
func OpenToRead(ctx context.Context, home *home.Home) (*Service, error) {
	svc, err := Open(ctx, home, nil)
	if err == nil {
		svc.loader.readOnly = true
	}
	return svc, err
}

// ForTenant returns another tenant's service, which uses this one's working adapters.
func (svc *Service) ForTenant(home *home.Home, store *store.Store) *Service {
	return &Service{home: home, store: store, adapters: svc.adaptersForTenants}
}

// Close frees the sandbox, if this service owns it.
func (svc *Service) Close() error {
	if svc.host == nil {
		return nil
	}
	return svc.host.Close(context.Background())
}
