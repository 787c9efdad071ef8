package core

import (
	"context"
	"errors"
	"fmt"
)

// cleanOnOpen redacts the stored text again, if the redaction rules have changed, before anything can read it. A failure is
// only a warning, so that the person can still repair, back up or uninstall.
func (h *Hub) cleanOnOpen(ctx context.Context, warn func(string)) error {
	unfinished, _, _ := h.store.Cleaned().Get("") // `knack check` reports damage
	if !unfinished && !h.home.Masks().Due() {
		return nil
	}
	problems, err := h.pipeline.CleanNow(ctx)
	if !h.home.IsTenant() {
		names, unlisted := h.home.Tenants(ctx)
		for _, name := range names {
			_, unopened := h.Tenant(ctx, name) // opening a tenant cleans it
			err = errors.Join(err, unopened)
		}
		err = errors.Join(err, unlisted)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		warn(fmt.Sprintf("some stored text could not be redacted again; the next pass will retry: %v", err))
	}
	for _, problem := range problems {
		warn(problem.Reason)
	}
	return nil
}
