package lists

import (
	"cmp"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/sdk/client"
)

// Page returns one page of a list, without copying the items. A page past the end is empty, and never nil.
func Page[T any](all []T, page client.Page) ([]T, error) {
	if page.Offset < 0 {
		return nil, fault.Invalid("offset is %d, and cannot be negative", page.Offset)
	}
	if page.Limit < 0 || page.Limit > client.MaxPageLimit {
		return nil, fault.Invalid("limit is %d, and must be from 1 to %d", page.Limit, client.MaxPageLimit)
	}
	if page.Offset >= len(all) {
		return []T{}, nil
	}
	rest := all[page.Offset:]
	n := min(len(rest), cmp.Or(page.Limit, client.DefaultPageLimit))
	return rest[:n:n], nil
}
