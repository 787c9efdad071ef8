// Package revision turns mined lessons and the scores of trials into events for the state machine.
package revision

import (
	"github.com/knack/knack/core/internal/app/lifecycle"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/sdk/client"
)

// Pass is this package's part of one pass.
type Pass struct {
	*pass.State
	lifecycle *lifecycle.Pass

	// Withdrawn holds the live lines that the pass took out because they fail the check or the screen.
	Withdrawn []client.WithdrawnLine
}

// NewPass returns this package's part of a pass.
func NewPass(state *pass.State, lifecycle *lifecycle.Pass) *Pass {
	return &Pass{State: state, lifecycle: lifecycle}
}
