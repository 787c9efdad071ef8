// Package lifecycle is the state machine of a skill's life. A pure function turns a skill's state and an
// event into ordered writes, and [Pass.Apply] makes them. No other package moves a skill's branches.
package lifecycle

import (
	"github.com/knack/knack/core/internal/app/auth"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// Service is this package's part of one open home.
type Service struct {
	library *library.Library
	auth    *auth.Service
}

// New returns the service of one home.
func New(library *library.Library, auth *auth.Service) *Service {
	return &Service{library: library, auth: auth}
}

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	svc *Service

	// due holds the skills that the person has restored, which are rewritten whatever their candidates weigh.
	due map[string]bool
	// unqueued holds, by skill, the lines that waited in a version which the pass has dropped.
	unqueued map[string][]skillset.Line
	// Changes and LessonChanges are what the pass has done so far, for its report.
	Changes       []client.SkillChange
	LessonChanges []client.LessonChange
}

// NewPass returns this package's part of a pass.
func (svc *Service) NewPass(state *pass.State) *Pass {
	return &Pass{State: state, svc: svc, due: map[string]bool{}, unqueued: map[string][]skillset.Line{}}
}
