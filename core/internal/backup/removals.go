package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/dropin"
	"github.com/knack/knack/core/internal/store"
)

// KeepRemovals copies the home's removals, such as revoked tokens and forgotten sessions, into a committed restore, tenant by tenant.
// Call it before [Swap.Finish], with no store open, so that it sees all that a daemon did before it closed.
// A damaged home must still be restorable, so what cannot be read of it goes to warn.
func (s Swap) KeepRemovals(warn func(string)) error {
	done, backup := s.path(ready, "removals-kept"), s.path(ready, "home")
	if !exists(backup) || exists(done) {
		return nil
	}
	tenants, err := os.ReadDir(filepath.Join(backup, tenantsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	read := func(name string) store.Removals {
		dir := filepath.Join(string(s), name)
		removals, err := readRemovals(dir)
		if err != nil {
			warn(UnreadRemovals(dir, err))
		}
		return removals
	}
	root := read(storeFolder)
	for _, tenant := range tenants {
		name := filepath.Join(tenantsFolder, tenant.Name(), storeFolder)
		removals := read(name)
		if err := addRemovals(filepath.Join(backup, name), removals); err != nil {
			return err
		}
		root = root.WithTenant(tenant.Name(), removals)
	}
	if err := addRemovals(filepath.Join(backup, storeFolder), root); err != nil {
		return err
	}
	if err := dropin.Home(backup).LimitTrustTo(dropin.Home(s)); err != nil {
		warn(fmt.Sprintf("the restore could not compare the trusted adapters: %v\nhint: `knack adapter list` shows which are trusted now", err))
	}
	return atomicfile.Write(done, nil, 0o600)
}

// UnreadRemovals returns the warning about a store whose removals could not all be read.
func UnreadRemovals(store string, cause error) string {
	return fmt.Sprintf("the restore could not read all that %s had removed: %v\nhint: repeat any `token revoke`, `forget`, `ignore`, `unshare` or `lesson reject` since the backup", store, cause)
}

func readRemovals(dir string) (store.Removals, error) {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && !exists(dir+".stale") {
		return store.Removals{}, nil
	}
	s, err := store.Open(dir)
	if err != nil {
		return store.Removals{}, err
	}
	removals, err := s.Removals()
	return removals, errors.Join(err, s.Close())
}

func addRemovals(dir string, removals store.Removals) error {
	s, err := store.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(s.AddRemovals(removals), s.Sync(), s.Close())
}
