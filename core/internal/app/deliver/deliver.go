// Package deliver gives live skills to agents: it installs them, answers hooks, and takes in hand edits.
package deliver

import (
	"sync"
	"sync/atomic"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/scrub"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
)

// Service is this package's part of one open home.
type Service struct {
	home       *home.Home
	store      *store.Store
	library    *library.Library
	installer  *install.Installer
	model      *model.Client
	skillset   *skillset.Service
	adapterset *adapterset.Service
	sessions   *sessions.Service
	passes     pass.Runner[*Pass]

	// seenEdits holds, by path, the time of each hand edit that a pass has seen.
	seenEdits sync.Map
	hubHints  atomic.Pointer[hubHints]
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, installer *install.Installer, model *model.Client, skillset *skillset.Service, adapterset *adapterset.Service, sessions *sessions.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{home: home, store: store, library: library, installer: installer, model: model, skillset: skillset, adapterset: adapterset, sessions: sessions, passes: passes}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	lifecycle *lifecycle.Pass
	scrub     *scrub.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, lifecycle *lifecycle.Pass, scrub *scrub.Pass) *Pass {
	return &Pass{State: state, svc: svc, lifecycle: lifecycle, scrub: scrub}
}
