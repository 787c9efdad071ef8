package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/install/yamllist"
)

const (
	ledgerFile   = "installed.json"
	ledgerFormat = 1
)

// ledger lists all that knack may have written. It can name more than is on
// the disk, and never less.
type ledger struct {
	Format int `json:"format"`
	// Records are keyed by real path.
	Records map[string]record `json:"records"`
	// Folders are those that knack created to hold the records.
	Folders []string `json:"folders,omitempty"`
}

type kind string

const (
	renderedKind kind = "rendered" // a skill's folder in knack's home
	skillKind    kind = "skill"    // a link to that folder, or a copy of it
	fileKind     kind = "file"     // a file that an adapter proposed
	settingsKind kind = "settings" // entries in an agent's settings
	excludeKind  kind = "exclude"  // the block in git's exclude file
)

// purpose says why a path is written.
type purpose struct {
	Kind   kind     `json:"kind"`
	Skills []string `json:"skills,omitempty"`
	Agents []string `json:"agents,omitempty"`
	// Checkout is empty in the user scope.
	Checkout string `json:"checkout,omitempty"`
}

// skill is empty unless the path holds just one skill.
func (p purpose) skill() string {
	if len(p.Skills) != 1 {
		return ""
	}
	return p.Skills[0]
}

// record says how to recognise what knack wrote at a path. It holds none of
// the person's settings beside the lists, since those files carry API keys.
type record struct {
	purpose
	Link string `json:"link,omitempty"`
	Sums sums   `json:"sums,omitempty"`
	// Fallback marks a copy that was made because the link could not be.
	Fallback bool                      `json:"fallback,omitempty"`
	Lists    map[string]yamllist.Claim `json:"lists,omitempty"`
	// Created marks a settings or exclude file that was not there before.
	Created bool `json:"created,omitempty"`
	// Unverified marks what an uninstall knew only by its marker, and which may so hold the person's edits.
	Unverified bool `json:"unverified,omitempty"`
}

// or returns a record that recognises both what r does and what other does.
func (r record) or(other record) record {
	r.Link = cmp.Or(r.Link, other.Link)
	r.Sums = r.Sums.or(other.Sums)
	r.Created = r.Created || other.Created
	lists := map[string]yamllist.Claim{}
	for _, key := range union(sortedKeys(r.Lists), sortedKeys(other.Lists)) {
		claim, ok := r.Lists[key]
		if !ok {
			claim = other.Lists[key]
		}
		claim.Items = union(claim.Items, other.Lists[key].Items)
		lists[key] = claim
	}
	r.Lists = lists
	return r
}

func loadLedger(dir string) (ledger, error) {
	var l ledger
	err := readLedger(filepath.Join(dir, ledgerFile), &l, &l.Format)
	return l, err
}

// damagedLedger is the error of a ledger that cannot be read. It stops all but an uninstall.
type damagedLedger struct{ error }

func isDamaged(err error) bool {
	_, damaged := errors.AsType[damagedLedger](err)
	return damaged
}

// readLedger decodes a file, if there is one, into a value whose format number is at format.
func readLedger(path string, into any, format *int) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if *format > ledgerFormat {
		return fmt.Errorf("%s has format %d and this build reads format %d: upgrade knack", path, *format, ledgerFormat)
	}
	if err != nil {
		return damagedLedger{fmt.Errorf("read %s: %w; restore it, or delete it and install again", path, err)}
	}
	return nil
}

// HasLedger reports whether anything has been installed from a home, and not taken back.
func HasLedger(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ledgerFile))
	return err == nil
}

// save leaves no file for an empty ledger.
func (l ledger) save(dir string) error {
	path := filepath.Join(dir, ledgerFile)
	if len(l.Records) == 0 && len(l.Folders) == 0 {
		return removeFile(path)
	}
	l.Format = ledgerFormat
	return writeLedger(path, l)
}

// writeLedger touches the file only to change it.
func writeLedger(path string, l any) error {
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if saved, _ := os.ReadFile(path); bytes.Equal(saved, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return writeFile(path, data, 0o600)
}

// relocated returns the records under the paths that they have now. A person
// may have moved a folder and left a link to it, and removing the old path
// would then remove what is wanted at the new one.
func (l ledger) relocated() map[string]record {
	records := make(map[string]record, len(l.Records))
	for _, path := range sortedKeys(l.Records) {
		rec := l.Records[path]
		if rec.Kind == settingsKind || rec.Kind == excludeKind {
			path = realPath(path)
		} else {
			path = realParent(path)
		}
		if other, ok := records[path]; ok {
			rec = rec.or(other)
		}
		records[path] = rec
	}
	return records
}
