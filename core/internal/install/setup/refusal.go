package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/entries"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// Hook is knack's hook as it is registered with one agent.
type Hook struct {
	// file is the real path of the file that has it, and places are those of its entries there.
	file   string
	places []entryPlace
}

// entryPlace is the key of a list, and an entry's index in it.
type entryPlace struct {
	key   []string
	index int
}

// Refused is a refusal that holds, and the file that it was found in.
type Refused struct {
	adapter.Refusal
	Path string
}

// FindHook returns the hook that knack registered with an agent, if it is still there.
// A file that cannot be read counts as having none, and [Examine] reports it.
func FindHook(dir string, env place.Env, m adapter.Manifest) (Hook, bool) {
	saved, err := loadLedger(dir)
	if err != nil {
		return Hook{}, false
	}
	for _, settings := range m.Setup.Settings {
		path, ok := firstThere(env, settings.Paths)
		if !ok {
			continue
		}
		path = disk.RealPath(path)
		hook := Hook{file: path}
		for _, held := range saved.Files[path].Entries {
			if !slices.ContainsFunc(settings.Entries, func(e adapter.Entry) bool { return e.Runs == adapter.HookService && slices.Equal(e.Key, held.Key) }) {
				continue
			}
			if doc, readable := readSettings(path, settings.Syntax); readable {
				if index, there := doc.Index(held); there {
					hook.places = append(hook.places, entryPlace{held.Key, index})
				}
			}
		}
		if len(hook.places) > 0 {
			return hook, true
		}
	}
	for _, plugin := range m.Setup.Plugins {
		if path, ok := env.Resolve(plugin.Path, ""); ok && !saved.Files[disk.RealPath(path)].empty() {
			return Hook{file: disk.RealPath(path)}, true
		}
	}
	return Hook{}, false
}

// Refused returns the first of an agent's refusals that holds for the hook, in its own settings or in a checkout's.
func (h Hook) Refused(env place.Env, refusals []adapter.Refusal, checkouts []string) (Refused, bool) {
	for _, r := range refusals {
		var paths []string
		for _, alternatives := range r.Paths {
			for _, checkout := range append([]string{""}, checkouts...) {
				if path, ok := env.Resolve(alternatives, checkout); ok && place.PerCheckout(alternatives) == (checkout != "") {
					paths = lists.Union(paths, []string{path})
				}
			}
		}
		for _, path := range paths {
			if doc, readable := readSettings(path, r.Syntax); readable && h.isRefusedBy(doc, r) {
				return Refused{r, path}, true
			}
		}
	}
	return Refused{}, false
}

func (h Hook) isRefusedBy(doc *entries.Document, r adapter.Refusal) bool {
	index := 0
	if i := slices.IndexFunc(h.places, func(p entryPlace) bool { return r.Entry == nil || slices.Equal(p.key, r.Entry) }); i >= 0 {
		index = h.places[i].index
	} else if r.Entry != nil {
		return false
	}
	var key []string
	for _, part := range r.Key {
		key = append(key, h.fill(strings.ReplaceAll(part, "{index}", strconv.Itoa(index)), doc.Keys(key)))
	}
	if r.Value == nil {
		return len(doc.Values(entries.Entry{Key: key})) == 0
	}
	return doc.Has(entries.Entry{Key: key, Value: r.Value}) || doc.Has(entries.Entry{Key: key, Value: r.Value, Item: true})
}

// fill replaces "{file}" in a part of a key. The agent may name the hook's file
// by way of a link, so that name is sought among the keys that are there.
func (h Hook) fill(part string, there []string) string {
	rest, namesFile := strings.CutPrefix(part, "{file}")
	if !namesFile {
		return part
	}
	for _, key := range there {
		if path, ok := strings.CutSuffix(key, rest); ok && filepath.IsAbs(path) && disk.RealPath(path) == h.file {
			return key
		}
	}
	return h.file + rest
}

// readSettings parses a settings file. One that does not exist is blank.
func readSettings(path string, syntax adapter.Syntax) (*entries.Document, bool) {
	// A checkout's file could be a link to a device or a pipe, and reading that would never end.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := disk.ReadShared(path)
	if err != nil {
		return nil, false
	}
	doc, err := entries.Parse(syntax, file.Text)
	return doc, err == nil
}
