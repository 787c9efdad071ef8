package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/entries"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/sdk/adapter"
)

// adopt adds to the ledger what an earlier setup of this home wrote, in case the ledger was lost.
// It recognises exactly what setup would write, for knack at any path that the agents' settings name.
func (l ledger) adopt(env place.Env, agents []adapter.Manifest, launcher Launcher) {
	programs := []string{launcher.Program}
	eachFile(env, agents, launcher, func(_ string, r registration, text []byte) {
		programs = lists.Union(programs, programsIn(r, text))
	})
	for _, launcher.Program = range programs {
		if launcher.Program == "" {
			continue
		}
		eachFile(env, agents, launcher, func(path string, r registration, text []byte) {
			if found := r.foundIn(text); !found.empty() {
				held := l.Files[path].and(found)
				held.Created = held.Created || found.Syntax == ""
				l.Files[path] = held
			}
		})
	}
}

// eachFile visits the files that setup could have written to. Planning reports a bad manifest, or a file that it cannot read.
func eachFile(env place.Env, agents []adapter.Manifest, launcher Launcher, visit func(path string, r registration, text []byte)) {
	for _, m := range agents {
		files, _ := launcher.registrations(m)
		for _, r := range files {
			for _, alternative := range r.paths {
				if path, ok := env.Resolve(alternative, ""); ok {
					if file, err := disk.ReadShared(disk.RealPath(path)); err == nil && file.Exists {
						visit(disk.RealPath(path), r, file.Text)
					}
				}
			}
		}
	}
}

// programsIn returns the full paths of knack that a settings file has in the places of r's entries.
func programsIn(r registration, text []byte) (programs []string) {
	doc, err := entries.Parse(r.Syntax, text)
	if err != nil {
		return nil
	}
	for _, e := range r.Entries {
		for piece := range strings.FieldsFuncSeq(entries.Encode(doc.Values(e)), func(c rune) bool { return c == '"' || c == '\'' }) {
			piece, _, _ = strings.Cut(strings.ReplaceAll(piece, `\\`, `\`), " hook ")
			if filepath.IsAbs(piece) && strings.Contains(filepath.Base(piece), "knack") {
				programs = append(programs, piece)
			}
		}
	}
	return programs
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
