// Package lists has the helpers that the use cases share for lists in requests and results.
package lists

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/fault"
)

// OrEmpty keeps an empty list from being null in JSON.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// CompleteID returns the ID that starts with prefix, or "" if none does. It refuses
// a prefix that several IDs have, and what names the things in that message.
func CompleteID(what, prefix string, ids []string) (string, error) {
	found := slices.Compact(slices.Sorted(slices.Values(ids)))
	found = slices.DeleteFunc(found, func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return found[0], nil
	}
	return "", fault.Invalid("%d %s match %q\nhint: give more of it, as in %s", len(found), what, prefix, found[0])
}
