package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/knack/knack/core/internal/app/home"
)

// cleanOnOpen brings the stored text up to today's redaction before anything can read it.
// A failure is a warning, since it must not keep the person from a repair, a backup or an uninstall.
func (h *Hub) cleanOnOpen(ctx context.Context, warn func(string)) error {
	unfinished, _, _ := h.store.Cleaned().Get("") // `knack check` reports damage
	if !unfinished && !h.home.Masks().Due() {
		return nil
	}
	problems, err := h.pipeline.CleanNow(ctx)
	if !h.home.IsTenant() {
		names, unlisted := home.TenantsIn(h.home.Dir)
		for _, name := range names {
			_, unopened := h.Tenant(ctx, name) // which cleans it
			err = errors.Join(err, unopened)
		}
		err = errors.Join(err, unlisted)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		warn(fmt.Sprintf("not all that is stored could be redacted again, which the next pass tries: %v", err))
	}
	for _, problem := range problems {
		warn(problem.Reason)
	}
	return nil
}
