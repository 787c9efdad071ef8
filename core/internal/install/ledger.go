package install

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/install/yamllist"
	"github.com/knack/knack/core/internal/lists"
)

const (
	ledgerFile = "installed.json"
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
	renderedKind  kind = "rendered"  // a skill's folder in knack's home
	skillKind     kind = "skill"     // a link to that folder, or a copy of it
	fileKind      kind = "file"      // a file that an adapter proposed
	settingsKind  kind = "settings"  // entries in an agent's settings
	excludeKind   kind = "exclude"   // the block in git's exclude file
	committedKind kind = "committed" // a skill that the repository holds, which is listed but never written
)

// purpose says why a path is written.
type purpose struct {
	Kind   kind     `json:"kind"`
	Skills []string `json:"skills,omitempty"`
	Agents []string `json:"agents,omitempty"`
	// Checkout is empty in the user scope.
	Checkout string `json:"checkout,omitempty"`
	// Mirror marks a link to a committed skill, or a copy of one.
	Mirror bool `json:"mirror,omitempty"`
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
	claims := map[string]yamllist.Claim{}
	for _, key := range lists.Union(lists.SortedKeys(r.Lists), lists.SortedKeys(other.Lists)) {
		claim, ok := r.Lists[key]
		if !ok {
			claim = other.Lists[key]
		}
		claim.Items = lists.Union(claim.Items, other.Lists[key].Items)
		claims[key] = claim
	}
	r.Lists = claims
	return r
}

func loadLedger(dir string) (ledger, error) {
	var l ledger
	err := disk.ReadLedger(filepath.Join(dir, ledgerFile), &l, &l.Format)
	return l, err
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
		return disk.RemoveFile(path)
	}
	l.Format = disk.LedgerFormat
	return disk.WriteLedger(path, l)
}

// relocated returns the records under the paths that they have now. A person
// may have moved a folder and left a link to it, and removing the old path
// would then remove what is wanted at the new one.
func (l ledger) relocated() map[string]record {
	records := make(map[string]record, len(l.Records))
	for _, path := range lists.SortedKeys(l.Records) {
		rec := l.Records[path]
		if rec.Kind == settingsKind || rec.Kind == excludeKind {
			path = disk.RealPath(path)
		} else {
			path = disk.RealParent(path)
		}
		if other, ok := records[path]; ok {
			rec = rec.or(other)
		}
		records[path] = rec
	}
	return records
}

// MadeFolders returns the folders that were made to install a home's skills. It returns none if the ledger is damaged.
func MadeFolders(dir string) []string {
	l, _ := loadLedger(dir)
	return l.Folders
}
