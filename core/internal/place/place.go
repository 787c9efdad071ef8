// Package place turns the paths in an adapter's manifest into paths on this machine.
package place

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

const checkoutStart = "{checkout}"

// Env is what paths are resolved against. A nil Getenv has no variables.
type Env struct {
	Home   string
	Getenv func(string) string
	// ProfileDir is the folder in which profiles are remembered, or empty if none are.
	ProfileDir string
}

// Resolve returns the first of p's alternatives that is set, as an absolute
// path. "{checkout}" is unset when checkout is empty, and so is a variable that
// holds a relative path. An alternative that has an unknown start or climbs
// with ".." is never resolved.
func (e Env) Resolve(p adapter.Path, checkout string) (string, bool) {
	for _, alternative := range p {
		start, rest, _ := strings.Cut(alternative, "/")
		base := e.base(start, checkout)
		if filepath.IsAbs(base) && staysBelow(rest) {
			return filepath.Join(base, filepath.FromSlash(rest)), true
		}
	}
	return "", false
}

// PerCheckout reports whether p depends on the checkout.
func PerCheckout(p adapter.Path) bool {
	return slices.ContainsFunc(p, func(alternative string) bool {
		start, _, _ := strings.Cut(alternative, "/")
		return start == checkoutStart
	})
}

// Variables returns the sorted names of the variables that a manifest's paths start with.
func Variables(m adapter.Manifest) []string {
	paths := slices.Concat(m.Homes, m.Instructions)
	for _, f := range m.Formats {
		for _, location := range f.Locations {
			paths = append(paths, location.Path)
		}
	}
	for _, memory := range m.Memories {
		paths = append(paths, memory.Path)
	}
	for _, target := range m.Targets {
		paths = append(paths, target.Paths()...)
	}
	var names []string
	for _, alternative := range slices.Concat(paths...) {
		if start, _, _ := strings.Cut(alternative, "/"); strings.HasPrefix(start, "$") {
			names = append(names, start[1:])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (e Env) base(start, checkout string) string {
	switch {
	case start == "~":
		return e.Home
	case start == checkoutStart:
		return checkout
	case strings.HasPrefix(start, "$") && e.Getenv != nil:
		value := e.Getenv(start[1:])
		// Service files and quoted assignments leave a tilde unexpanded.
		if e.Home != "" && (value == "~" || strings.HasPrefix(value, "~/")) {
			return filepath.Join(e.Home, value[1:])
		}
		return value
	}
	return ""
}

func staysBelow(rest string) bool {
	return rest == "" || filepath.IsLocal(rest) && !strings.Contains(rest, `\`) &&
		!slices.Contains(strings.Split(rest, "/"), "..")
}
