// Package teamhub serves a team's members: it takes their uploads and offers them skills.
package teamhub

import (
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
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
	passes   pass.Runner[*Pass]

	team teamState
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, sessions *sessions.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{home: home, store: store, library: library, sessions: sessions, passes: passes}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	sessions  *sessions.Pass
	lifecycle *lifecycle.Pass

	// uploads is the number of members' uploads that the pass has taken in.
	uploads int64
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, sessions *sessions.Pass, lifecycle *lifecycle.Pass) *Pass {
	return &Pass{State: state, svc: svc, sessions: sessions, lifecycle: lifecycle}
}
