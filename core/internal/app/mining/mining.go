// Package mining finds the lessons in each project's sessions, with or without a model.
package mining

import (
	"sync"
	"sync/atomic"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/revision"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/model"
)

// Service is this package's part of one open home.
type Service struct {
	home       *home.Home
	library    *library.Library
	model      *model.Client
	adapterset *adapterset.Service
	sessions   *sessions.Service
	passes     pass.Runner[*Pass]

	// counted holds, for a project that waits for the model, the [domain.Spend] that this process last estimated.
	counted sync.Map
	mined   atomic.Int64
}

// SessionsMined counts a session each time that this process mines its project.
func (svc *Service) SessionsMined() int64 { return svc.mined.Load() }

// New returns the service of one home.
func New(home *home.Home, library *library.Library, model *model.Client, adapterset *adapterset.Service, sessions *sessions.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{home: home, library: library, model: model, adapterset: adapterset, sessions: sessions, passes: passes}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	sessions  *sessions.Pass
	lifecycle *lifecycle.Pass
	revision  *revision.Pass

	// advisor is nil if the pass uses no model. Outside [Pass.Consult], it only estimates the cost.
	advisor *advisor
	// scored gives the stored uses as they were when [Pass.Distil] first asked for them.
	scored func() (map[string][]domain.Use, error)
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, sessions *sessions.Pass, lifecycle *lifecycle.Pass, revision *revision.Pass) *Pass {
	return &Pass{State: state, svc: svc, advisor: newAdvisor(svc.model.Estimating()), sessions: sessions, lifecycle: lifecycle, revision: revision}
}
