// Package proposals suggests skills to write and skills to retire.
package proposals

import (
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
)

// Service is this package's part of one open home.
type Service struct {
	home     *home.Home
	store    *store.Store
	library  *library.Library
	sessions *sessions.Service
	mining   *mining.Service
	passes   pass.Runner[*Pass]

	cache *cache
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, sessions *sessions.Service, mining *mining.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{home: home, store: store, library: library, sessions: sessions, mining: mining, passes: passes, cache: newCache(store)}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	sessions  *sessions.Pass
	lifecycle *lifecycle.Pass
	mining    *mining.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, sessions *sessions.Pass, lifecycle *lifecycle.Pass, mining *mining.Pass) *Pass {
	return &Pass{State: state, svc: svc, sessions: sessions, lifecycle: lifecycle, mining: mining}
}
