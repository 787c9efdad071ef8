package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/atomicfile"
)

// A restore lives in one folder of the home, whose name records its progress. A kill while it is staged leaves the home as it
// was. From ready on, [Swap.Finish] completes it.
const (
	staged  = "staged"
	ready   = "ready"   // the home's own data is being moved out
	vacated = "vacated" // the backup's data is being moved in
	placed  = "placed"  // derived data, such as links and hints, has yet to be updated
)

// keptTime is the layout of the time in the name of what a restore keeps.
const keptTime = "20060102-150405"

// replaced is all that a restore takes out of a home, with what a rewrite of the store may have left.
var replaced = slices.Concat([]string{storeFolder, storeFolder + ".fresh", storeFolder + ".stale", skillFolder, tenantsFolder}, copiedAsIs)

// Swap is the home in which a restore takes place. Its caller holds the home's lock.
type Swap string

func (s Swap) path(parts ...string) string {
	return filepath.Join(string(s), "restoring", filepath.Join(parts...))
}

// Stage returns an empty folder to unpack a backup in.
func (s Swap) Stage() (string, error) {
	if exists(s.path(ready)) {
		return "", errors.New("another restore is under way")
	}
	dir := s.path(staged, "home")
	if err := os.RemoveAll(s.path()); err != nil {
		return dir, err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// Clear forgets a restore that was not committed, or that is finished.
func (s Swap) Clear() error { return os.RemoveAll(s.path()) }

// HasFiles reports whether a restore would replace anything beside the store.
func (s Swap) HasFiles() bool {
	return slices.ContainsFunc(replaced, func(name string) bool {
		at := filepath.Join(string(s), name)
		entries, err := os.ReadDir(at)
		return name != storeFolder && exists(at) && (err != nil || len(entries) > 0)
	})
}

// Commit makes the staged restore final, so that [Swap.Finish] will carry it out. If keep is set, the replaced data will be
// kept, in the folder that it returns.
func (s Swap) Commit(keep bool, now time.Time) (kept string, _ error) {
	if keep {
		first := now.UTC().Format(keptTime)
		name := first
		for n := 2; exists(s.kept(name)); n++ {
			name = fmt.Sprintf("%s-%d", first, n)
		}
		if err := atomicfile.Write(s.path(staged, "keep"), []byte(name), 0o600); err != nil {
			return "", err
		}
		kept = s.kept(name)
	}
	if err := move(s.path(staged), s.path(ready)); err != nil {
		return kept, err
	}
	return kept, atomicfile.SyncDir(string(s))
}

func (s Swap) kept(name string) string { return filepath.Join(string(s), "replaced", name) }

// Finish carries out a committed restore, from wherever it stopped. No store of the home may be open. It reports true from then
// until [Swap.Clear] is called.
func (s Swap) Finish() (restored bool, _ error) { return s.finish(move) }

func (s Swap) finish(move func(from, to string) error) (restored bool, _ error) {
	if exists(s.path(ready)) {
		aside := s.path(ready, "old")
		if name, err := os.ReadFile(s.path(ready, "keep")); err == nil {
			aside = s.kept(string(name))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		if err := s.advance(move, ready, vacated, string(s), aside); err != nil {
			return false, err
		}
	}
	if exists(s.path(vacated)) {
		if err := s.advance(move, vacated, placed, s.path(vacated, "home"), string(s)); err != nil {
			return false, err
		}
	}
	if exists(s.path(placed)) {
		return true, nil
	}
	return false, s.Clear()
}

// advance moves a home's data between two folders, and then goes on to the next step.
func (s Swap) advance(move func(from, to string) error, step, next, from, to string) error {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	if err := atomicfile.SyncDir(filepath.Dir(to)); err != nil {
		return err
	}
	for _, name := range replaced {
		if !exists(filepath.Join(from, name)) {
			continue
		}
		if err := move(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return move(s.path(step), s.path(next))
}

func move(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return errors.Join(atomicfile.SyncDir(filepath.Dir(to)), atomicfile.SyncDir(filepath.Dir(from)))
}

func exists(at string) bool {
	_, err := os.Lstat(at)
	return err == nil
}
