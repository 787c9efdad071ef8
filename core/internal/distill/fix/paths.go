package fix

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
)

// pathsOf returns the only files or folders that a fix is known to be right for, or none if it does not depend on the path.
// It does if it is an argument and the error is about the path, or if the command passes without it on other paths only.
func (m *Miner) pathsOf(f fix, before time.Time) []string {
	switch task := f.cured[0].Task(); {
	case f.Kind == remedy.DropOperand:
		return gather(slices.DeleteFunc(targetPaths(f.cured), func(p string) bool { return !observe.Under(path.Base(f.Name), path.Base(p)) }), false)
	case f.Kind == remedy.Unstated && (task.Checks() || task == observe.Build), f.Kind == remedy.AddFlag && rewrites(f.shown[0]):
		return nil // these name whichever file has a fault
	case f.Kind != remedy.Unstated && f.Kind != remedy.AddFlag && (f.Kind != remedy.SetVariable || namedBy(f.Remedy, f.cause)):
		return nil
	}
	var named []string
	blamed := 0
	for _, s := range f.cured {
		known := len(named)
		for _, t := range s.Targets() {
			if strings.Contains(t.Word, " ") && !f.Overrides() {
				continue // an error that repeats a query or a message lists no path
			}
			if t.Listed != "" {
				named = append(named, t.Listed)
			} else if f.Overrides() || (f.Kind == remedy.AddFlag && blames(s.Call, f.cause, t)) {
				named = append(named, t.Path)
			}
		}
		if len(named) > known {
			blamed++
		}
	}
	if f.Overrides() || (f.Kind != remedy.SetVariable && blamed == len(f.cured)) {
		return gather(named, f.Overrides())
	}
	if f.Kind == remedy.Unstated || slices.ContainsFunc(f.cured, func(s *observe.Step) bool { return len(s.Targets()) == 0 }) {
		return nil
	}
	if paths := gather(targetPaths(f.cured), false); m.passesOnlyOutside(f, paths, before) {
		return paths
	}
	return nil
}

func targetPaths(steps []*observe.Step) []string {
	var paths []string
	for _, s := range steps {
		for _, t := range s.Targets() {
			paths = append(paths, t.Path)
		}
	}
	return paths
}

// blames reports whether the line of a failure that gives the cause names the target too.
func blames(c *observe.Call, cause string, t observe.Target) bool {
	start, _, _ := strings.Cut(cause, printed.Gap)
	return slices.ContainsFunc(c.Lines(), func(line string) bool {
		return strings.Contains(line, start) && !strings.HasPrefix(line, "FAIL") && (observe.Mentions(line, t.Word) || strings.Contains(line, "/"+t.Word))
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
	for _, s := range observe.Until(before, m.project.Steps(commonHead(f.cured))) {
		if len(paths) == 0 || !s.Passed() || f.In(s) || !s.Call.Time.Before(before) {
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
