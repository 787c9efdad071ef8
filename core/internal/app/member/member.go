// Package member syncs this home with a team's hub.
package member

import (
	"context"
	"sync"

	"github.com/knack/knack/core/internal/app/auth"
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Service is this package's part of one open home.
type Service struct {
	home      *home.Home
	store     *store.Store
	library   *library.Library
	installer *install.Installer
	auth      *auth.Service
	sessions  *sessions.Service
	passes    pass.Runner[*Pass]
	learnLogs Learner
	// syncing is held while talking to the hub or changing what is shared. Take it before the home's writing lock.
	syncing sync.Mutex
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, installer *install.Installer, auth *auth.Service, sessions *sessions.Service, passes pass.Runner[*Pass], learnLogs Learner) *Service {
	return &Service{home: home, store: store, library: library, installer: installer, auth: auth, sessions: sessions, passes: passes, learnLogs: learnLogs}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	sessions  *sessions.Pass
	lifecycle *lifecycle.Pass
	mining    *mining.Pass
	deliver   *deliver.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, sessions *sessions.Pass, lifecycle *lifecycle.Pass, mining *mining.Pass, deliver *deliver.Pass) *Pass {
	return &Pass{State: state, svc: svc, sessions: sessions, lifecycle: lifecycle, mining: mining, deliver: deliver}
}

// Learner runs a pass over the logs.
type Learner func(context.Context, client.LearnRequest, func(client.Progress)) (client.LearnResult, error)
