// Package scrub takes masked and forgotten text out of what is already stored, skills and their history included.
package scrub

import (
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/install"
	"github.com/knack/knack/core/internal/library"
)

// Service is this package's part of one open home.
type Service struct {
	library   *library.Library
	installer *install.Installer
}

// New returns the service of one home.
func New(library *library.Library, installer *install.Installer) *Service {
	return &Service{library: library, installer: installer}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	sessions  *sessions.Pass
	lifecycle *lifecycle.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, sessions *sessions.Pass, lifecycle *lifecycle.Pass) *Pass {
	return &Pass{State: state, svc: svc, sessions: sessions, lifecycle: lifecycle}
}
