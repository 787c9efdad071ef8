// Package transfer imports and exports skills.
package transfer

import (
	"sync"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
)

// Service is this package's part of one open home.
type Service struct {
	home       *home.Home
	store      *store.Store
	library    *library.Library
	installer  *install.Installer
	adapterset *adapterset.Service
	passes     pass.Runner[*Pass]

	// offers holds, by name, the offer of each live skill that the public has asked for.
	offers sync.Map
}

// New returns the service of one home.
func New(home *home.Home, store *store.Store, library *library.Library, installer *install.Installer, adapterset *adapterset.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{home: home, store: store, library: library, installer: installer, adapterset: adapterset, passes: passes}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	lifecycle *lifecycle.Pass
	deliver   *deliver.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, lifecycle *lifecycle.Pass, deliver *deliver.Pass) *Pass {
	return &Pass{State: state, svc: svc, lifecycle: lifecycle, deliver: deliver}
}
