package fix

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
)

// pathsOf returns the only files or folders that a fix is known to be right for, or none if it does not depend on the path.
// It does if it is an argument and the error is about the path, or if the command passes without it on other paths only.
func (m *Miner) pathsOf(f fix, before time.Time) []string {
	isArgument := f.kind == addFlag || f.kind == unstated
	if !isArgument && (f.kind != setVariable || f.namedBy(f.cause)) {
		return nil
	}
	var named, all []string
	for _, s := range f.cured {
		targets := s.Targets()
		if len(targets) == 0 && !f.overrides() {
			return nil
		}
		for _, t := range targets {
			if all = append(all, t.Path); t.Listed != "" {
				named = append(named, t.Listed)
			} else if blames(s.Call, f.cause, t) {
				named = append(named, t.Path)
			}
		}
	}
	switch {
	case isArgument && len(named) >= len(f.cured):
		return gather(named, f.overrides())
	case f.overrides():
		return gather(all, true)
	}
	if paths := gather(all, false); f.kind != unstated && m.passesOnlyOutside(f, paths, before) {
		return paths
	}
	return nil
}

var overriding = observe.MustCompile(`^-f$|^--(?:force|no-|allow|ignore|skip|unsafe)`)

// overrides reports whether the remedy is a flag that makes a tool do what it had refused to.
func (r remedy) overrides() bool { return r.kind == addFlag && overriding.MatchString(r.name) }

// blames reports whether the line of a failure that gives the cause names the target too.
func blames(c *observe.Call, cause string, t observe.Target) bool {
	start, _, _ := strings.Cut(cause, observe.Gap)
	return slices.ContainsFunc(c.Lines(), func(line string) bool {
		return strings.Contains(line, start) && (observe.Mentions(line, t.Word) || strings.Contains(line, "/"+t.Word))
	})
}

// gather shortens a list of paths: several in one folder become that folder, and many become the folder that holds them all.
// If there is no such folder, it returns none, unless the list must be kept.
func gather(paths []string, keep bool) []string {
	byFolder := map[string][]string{}
	for _, p := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if p == "." || path.IsAbs(p) || strings.HasPrefix(p, "..") || strings.ContainsAny(p, "~$?") {
			if keep {
				continue
			}
			return nil
		}
		byFolder[path.Dir(p)] = append(byFolder[path.Dir(p)], p)
	}
	var short []string
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		inside := byFolder[folder]
		if len(inside) > 1 && folder != "." {
			inside = []string{folder}
		}
		for _, p := range inside {
			if !slices.ContainsFunc(short, func(outer string) bool { return observe.Under(outer, p) }) {
				short = append(short, p)
			}
		}
	}
	if len(short) <= threshold.FixPaths || keep {
		return short
	}
	for folder := path.Dir(short[0]); folder != "."; folder = path.Dir(folder) {
		if !slices.ContainsFunc(short, func(p string) bool { return !observe.Under(folder, p) }) {
			return []string{folder}
		}
	}
	return nil
}

// passesOnlyOutside reports whether the command passed without the fix on other paths, and never on these.
func (m *Miner) passesOnlyOutside(f fix, paths []string, before time.Time) bool {
	outside := false
	for _, s := range m.project.Steps(commonHead(f.cured)) {
		if len(paths) == 0 || !s.Passed() || f.in(s) || !s.Call.Time.Before(before) {
			continue
		}
		targets := s.Targets()
		if len(targets) == 0 || slices.ContainsFunc(targets, func(t observe.Target) bool {
			return slices.ContainsFunc(paths, func(p string) bool { return observe.Under(p, t.Path) || observe.Under(t.Path, p) })
		}) {
			return false
		}
		outside = true
	}
	return outside
}
