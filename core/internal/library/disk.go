package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/domain"
)

// draftPrefix starts the name under which a repository is built.
const draftPrefix = ".knack-new-"

// disk is a folder of repositories, for one process. In each, HEAD is main, and the work tree shows main's files.
// A change is written as objects, then the ref, then the work tree, each synced before the next.
type disk struct {
	dir string
	mu  sync.RWMutex
}

// Open opens the library in dir, which it creates if need be, and finishes what a killed process left half done.
// The library never changes a folder that it did not make.
func Open(dir string) (*Library, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the skill library: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("open the skill library: %w", err)
	}
	// A failed repair must not block the other skills. It is tried again, and reported, when that skill is next written.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.RemoveAll(path)
		} else if f := openFolder(path); f.stamped() {
			_ = f.repair()
		}
	}
	return &Library{storage: &disk{dir: dir}}, nil
}

// Path returns the folder of a skill's repository, or "" if the library is in a database.
func (l *Library) Path(name string) string {
	if d, onDisk := l.storage.(*disk); onDisk {
		return d.path(name)
	}
	return ""
}

// Strays returns the sorted names of the folders that hold a skill's file, but no repository of ours. A database has none.
func (l *Library) Strays() ([]string, error) {
	d, onDisk := l.storage.(*disk)
	if !onDisk {
		return nil, nil
	}
	names, err := d.folders(func(name string) bool {
		_, err := d.folder(name)
		return err != nil && validName(name) && exists(filepath.Join(d.path(name), domain.SkillFile))
	})
	if err != nil {
		return nil, fmt.Errorf("list skills: %w", err)
	}
	return names, nil
}

func (d *disk) path(name string) string { return filepath.Join(d.dir, name) }

// catchUp does nothing, since plain git reports no write.
func (*disk) catchUp() error { return nil }

func (d *disk) names(withBranch bool) ([]string, error) {
	return d.folders(func(name string) bool {
		f, err := d.folder(name)
		return err == nil && repo{f}.empty() != withBranch
	})
}

// folders returns the sorted names in the library's folder that keep accepts.
func (d *disk) folders(keep func(name string) bool) (names []string, _ error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	entries, err := os.ReadDir(d.dir)
	for _, entry := range entries {
		if keep(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (d *disk) has(name string) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if f, err := d.folder(name); err == nil {
		return !repo{f}.empty()
	}
	return validName(name) && exists(d.path(name))
}

func (d *disk) moved(name string) (moved map[string]string, err error) {
	err = d.view(name, func(r repo) error {
		moved, err = r.moved()
		return err
	})
	return moved, err
}

func (d *disk) view(name string, read func(repo) error) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.with(name, func(f *folder) error { return read(repo{f}) })
}

// update gives a new repository its name only once it holds the change.
func (d *disk) update(name string, create bool, change func(repo) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f, err := d.folder(name); err == nil {
		return f.update(change)
	} else if !create {
		return err
	}
	path, draft := d.path(name), d.path(draftPrefix+name)
	if exists(path) {
		return fmt.Errorf("%s was not made by knack: move it away, or choose another name", path)
	}
	f, err := initFolder(draft)
	if err == nil {
		err = f.update(change)
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return atomicfile.SyncDir(d.dir)
}

func (d *disk) remove(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.with(name, func(f *folder) error {
		doomed := d.path(draftPrefix + name) // which Open removes
		if err := os.Rename(f.dir, doomed); err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(doomed), atomicfile.SyncDir(d.dir))
	})
}

func (d *disk) with(name string, use func(*folder) error) error {
	f, err := d.folder(name)
	if err != nil {
		return err
	}
	return use(f)
}

func (d *disk) folder(name string) (*folder, error) {
	if validName(name) {
		if f := openFolder(d.path(name)); f.ours() {
			return f, nil
		}
	}
	return nil, ErrNotFound
}
