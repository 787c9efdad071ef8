package install

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/install/entries"
	"github.com/knack/knack/sdk/adapter"
)

const setupFile = "setup.json"

// setupLedger is to a [Setup] what a ledger is to an [Installer].
type setupLedger struct {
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
	r.Agents, r.Sums = union(r.Agents, other.Agents), union(r.Sums, other.Sums)
	r.Source, r.Program, r.Syntax = cmp.Or(r.Source, other.Source), cmp.Or(r.Program, other.Program), cmp.Or(r.Syntax, other.Syntax)
	r.Entries = slices.Concat(r.Entries, slices.DeleteFunc(slices.Clone(other.Entries), func(e entries.Entry) bool {
		return slices.ContainsFunc(r.Entries, func(own entries.Entry) bool { return describe(own) == describe(e) })
	}))
	return r
}

func (l setupLedger) pathsOf(source string) []string {
	return slices.DeleteFunc(sortedKeys(l.Files), func(path string) bool {
		return l.Files[path].Source != source || absent(path)
	})
}

func loadSetupLedger(dir string) (setupLedger, error) {
	var saved setupLedger
	if err := readLedger(filepath.Join(dir, setupFile), &saved, &saved.Format); err != nil {
		return setupLedger{}, err
	}
	l := setupLedger{Files: map[string]registration{}, Folders: saved.Folders}
	for path, r := range saved.Files {
		path = realPath(path) // the person may have moved it and left a link
		l.Files[path] = r.and(l.Files[path])
	}
	return l, nil
}

func (l setupLedger) save(dir string) error {
	if len(l.Files) == 0 {
		return removeFile(filepath.Join(dir, setupFile))
	}
	l.Format = ledgerFormat
	return writeLedger(filepath.Join(dir, setupFile), l)
}
