package setup

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/entries"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/sdk/adapter"
)

const setupFile = "setup.json"

// ledger is to a [Setup] what a ledger is to an [Installer].
type ledger struct {
	Format int `json:"format"`
	// Files are keyed by real path.
	Files   map[string]registration `json:"files"`
	Folders []string                `json:"folders,omitempty"`
}

// registration is what knack has, or wants, in one file. It holds none of the person's settings.
type registration struct {
	Agents []string `json:"agents"`
	// Source is how the manifest first names the file.
	Source  string `json:"source"`
	Program string `json:"program"`
	// Syntax is empty for a plugin or a skill, which is recognised by one of Sums.
	Syntax  adapter.Syntax  `json:"syntax,omitempty"`
	Entries []entries.Entry `json:"entries,omitempty"`
	Sums    []string        `json:"sums,omitempty"`
	Created bool            `json:"created,omitempty"`

	// Of what is wanted: where the file may be, and the text and the purpose of a file that is wholly knack's.
	paths         []adapter.Path
	code, purpose string
}

func (r registration) empty() bool { return len(r.Entries) == 0 && len(r.Sums) == 0 }

// and returns a registration that has both what r has and what other has.
func (r registration) and(other registration) registration {
	r.Agents, r.Sums = lists.Union(r.Agents, other.Agents), lists.Union(r.Sums, other.Sums)
	r.Source, r.Program, r.Syntax = cmp.Or(r.Source, other.Source), cmp.Or(r.Program, other.Program), cmp.Or(r.Syntax, other.Syntax)
	r.Entries = slices.Concat(r.Entries, slices.DeleteFunc(slices.Clone(other.Entries), func(e entries.Entry) bool {
		return slices.ContainsFunc(r.Entries, func(own entries.Entry) bool { return describe(own) == describe(e) })
	}))
	return r
}

func (l ledger) pathsOf(source string) []string {
	return slices.DeleteFunc(lists.SortedKeys(l.Files), func(path string) bool {
		return l.Files[path].Source != source || disk.Absent(path)
	})
}

func loadLedger(dir string) (ledger, error) {
	var saved ledger
	if err := disk.ReadLedger(filepath.Join(dir, setupFile), &saved, &saved.Format); err != nil {
		return ledger{}, err
	}
	l := ledger{Files: map[string]registration{}, Folders: saved.Folders}
	for path, r := range saved.Files {
		path = disk.RealPath(path) // the person may have moved it and left a link
		l.Files[path] = r.and(l.Files[path])
	}
	return l, nil
}

func (l ledger) save(dir string) error {
	if len(l.Files) == 0 {
		return disk.RemoveFile(filepath.Join(dir, setupFile))
	}
	l.Format = disk.LedgerFormat
	return disk.WriteLedger(filepath.Join(dir, setupFile), l)
}
