package query

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/fault"
)

// CheckAgent fails unless an adapter or a stored session has this agent's name.
func (svc *Service) CheckAgent(ctx context.Context, name string) error {
	adapters, err := svc.adapterset.Adapters(ctx)
	if err != nil {
		return err
	}
	stored, err := svc.store.Catalogue()
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, a := range adapters {
		known[a.Name] = true
	}
	for _, t := range stored {
		known[t.Agent] = true
	}
	if known[name] {
		return nil
	}
	return fault.Invalid("no agent is called %q\nhint: the agents are %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}
