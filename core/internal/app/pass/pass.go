// Package pass holds what the use cases share while one pass runs.
package pass

import (
	"context"
	"errors"

	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// State is one run of the pipeline, or of its later stages. In a dry run its store and its shelf keep their changes in memory.
type State struct {
	Home *home.Home

	Store *store.Store
	Shelf *skillset.Shelf
	Lives map[string]domain.Life
	// Process runs the stages between reading logs and installing skills.
	Process func(context.Context) error
	// Conclude updates the hints, and what a team's members are offered.
	Conclude func(context.Context) error
	DryRun   bool
	Progress func(client.Progress)
	// InstallsIn is the person's working folder. Only a decision that may install skills for the first time sets it.
	InstallsIn *string
	Skipped    []client.Problem
	// Away is the error of a step that was put off because the database could not be reached. The pass is then unfinished.
	Away error
}

// PutOff turns an error, if there is one, into a warning about a project or skill. The pass goes on, and the next one tries again.
func (p *State) PutOff(project string, err error) {
	if errors.Is(err, fault.ErrAway) {
		p.Away, err = err, fault.ErrAway // a warning must not name the database's address
	}
	if err != nil {
		p.Skipped = append(p.Skipped, client.Problem{Path: project, Reason: err.Error() + "; the next pass tries again"})
	}
}

// Runner starts passes for a use case, and hands it its own part, P, of each.
type Runner[P any] struct {
	// Begin starts a pass. A caller that changes anything holds the home's write lock.
	Begin func(dryRun bool) (P, error)
	// Decide carries out a person's decision under that lock, and then the stages that follow from it.
	Decide func(ctx context.Context, dryRun bool, decision func(P) error) (client.Outcome, error)
}

// InMemory returns a pass that has an empty store of its own, and no skills.
func InMemory(h *home.Home) *State {
	return &State{Home: h, Store: store.InMemory(), Progress: func(client.Progress) {}}
}
