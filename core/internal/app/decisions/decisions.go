// Package decisions carries out what a person decides about a skill or a lesson.
package decisions

import (
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/library"
)

// Service is this package's part of one open home.
type Service struct {
	library  *library.Library
	skillset *skillset.Service
	passes   pass.Runner[*Pass]
}

// New returns the service of one home.
func New(library *library.Library, skillset *skillset.Service, passes pass.Runner[*Pass]) *Service {
	return &Service{library: library, skillset: skillset, passes: passes}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc       *Service
	lifecycle *lifecycle.Pass
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State, lifecycle *lifecycle.Pass) *Pass {
	return &Pass{State: state, svc: svc, lifecycle: lifecycle}
}
