package setup

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/entries"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// adopt adds to the ledger what an earlier setup wrote: one of this home, in case the ledger was lost, or one on another
// machine, whose settings came with the person's dotfiles. It recognises exactly what setup would write, for knack at any
// path that the agents' settings name.
func (l ledger) adopt(env place.Env, agents []adapter.Manifest, own Launcher) {
	profiles, recorded := env.Profiles(), slices.Collect(maps.Keys(l.Files))
	launchers := []foundLauncher{{Launcher: own}}
	eachFile(profiles, agents, own, func(_ string, r registration, text []byte) {
		doc, err := entries.Parse(r.Syntax, text)
		if err != nil {
			return
		}
		for _, e := range r.Entries {
			for _, found := range launchersIn(doc.Values(e)) {
				if found.replaceableBy(own) && !slices.Contains(launchers, found) {
					launchers = append(launchers, found)
				}
			}
		}
	})
	for _, launcher := range launchers {
		if launcher.Program == "" {
			continue
		}
		eachFile(profiles, agents, launcher.Launcher, func(path string, r registration, text []byte) {
			r.Entries = slices.Clone(r.Entries)
			for i, e := range r.Entries {
				r.Entries[i].Value = launcher.respell(e.Value)
			}
			r.Entries = withFirstTool(r.Entries)
			found := r.foundIn(text)
			// An entry that does not name knack may be the person's, unless it is beside one that does and the record is lost.
			nameless := func(e entries.Entry) bool { return !runs(e.Value, launcher.Program) && len(launchersIn(e.Value)) == 0 }
			if named := slices.DeleteFunc(slices.Clone(found.Entries), nameless); len(named) == 0 || slices.Contains(recorded, path) {
				found.Entries = named
			}
			if !found.empty() {
				held := l.Files[path].and(found)
				held.Created = held.Created || found.Syntax == ""
				l.Files[path] = held
			}
		})
	}
}

// withFirstTool adds, for each hook that matches several tools, the form that matches only the first. Earlier releases wrote that.
func withFirstTool(list []entries.Entry) []entries.Entry {
	for _, e := range list {
		value, _ := e.Value.(map[string]any)
		matcher, _ := value["matcher"].(string)
		if first, _, several := strings.Cut(matcher, "|"); several {
			value = maps.Clone(value)
			value["matcher"], e.Value = first, value
			list = append(list, e)
		}
	}
	return list
}

// eachFile visits the files that setup could have written to. Planning reports a bad manifest, or a file that it cannot read.
func eachFile(profiles []place.Env, agents []adapter.Manifest, launcher Launcher, visit func(path string, r registration, text []byte)) {
	for _, m := range agents {
		files, _ := launcher.registrations(m)
		for _, r := range files {
			for _, alternative := range r.paths {
				for _, path := range place.ResolveAll(profiles, alternative, "") {
					if file, err := disk.ReadShared(disk.RealPath(path)); err == nil && file.Exists {
						visit(disk.RealPath(path), r, file.Text)
					}
				}
			}
		}
	}
}

// foundIn returns as much of r as a file has.
func (r registration) foundIn(text []byte) registration {
	if r.Syntax == "" {
		if string(text) == r.code {
			r.Sums = []string{textSum(text)}
		}
		return r
	}
	doc, err := entries.Parse(r.Syntax, text)
	r.Entries = slices.DeleteFunc(slices.Clone(r.Entries), func(e entries.Entry) bool { return err != nil || !doc.Has(e) })
	for i, e := range r.Entries {
		// Who made the containers is not known, so those that hold nothing else go with the entry.
		if r.Entries[i].Made = len(e.Key) - 1; e.Item {
			r.Entries[i].Made++
		}
	}
	return r
}
