package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/store/kv"
)

// Forgotten stands for a trajectory that must not be stored again.
type Forgotten struct {
	// Untold is true if the team's hub may have a copy, and has not yet been told to erase it.
	Untold bool `json:"untold,omitempty"`
	// Member is who had uploaded it.
	Member string `json:"member,omitempty"`
}

// Forgotten holds the trajectories that were erased, by [domain.Ref.Key].
func (s *Store) Forgotten() Table[Forgotten] { return Table[Forgotten]{s.db, "forgotten/"} }

// ForgottenPeople holds when each member was forgotten, by name.
func (s *Store) ForgottenPeople() Table[time.Time] {
	return Table[time.Time]{s.db, "forgotten-person/"}
}

func (s *Store) purgeMark() Table[bool] { return Table[bool]{s.db, "pending/purge"} }

// WantPurge marks the store for [Store.Purge].
func (s *Store) WantPurge() error { return s.purgeMark().Put("", true) }

// WantsPurge reports whether the store is so marked.
func (s *Store) WantsPurge() (bool, error) {
	wanted, _, err := s.purgeMark().Get("")
	return wanted, err
}

// Purge copies the store into new files, if [Store.WantPurge] was called. That is the only way to remove all deleted values
// from Badger's files.
func (s *Store) Purge(ctx context.Context) error {
	if wanted, err := s.WantsPurge(); err != nil || !wanted || s.disk == nil {
		return err
	}
	for {
		if done, err := s.disk.rewriteIfUnused(); err != nil {
			return err
		} else if done {
			return s.purgeMark().Delete("")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
		}
	}
}

// The folders beside the store's own while it is rewritten.
const (
	freshSuffix = ".fresh"
	staleSuffix = ".stale"
)

func (r *resting) rewriteIfUnused() (done bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users > 0 {
		return false, nil
	}
	if err := kv.NeedRoom(r.dir, kv.RoomToWrite); err != nil {
		return false, err
	}
	if r.db != nil {
		db := r.db
		if r.db, err = nil, db.Close(); err != nil {
			return false, err
		}
	}
	if err = kv.CopyBadger(r.dir, r.dir+freshSuffix); err == nil {
		err = os.Rename(r.dir, r.dir+staleSuffix)
	}
	if err == nil {
		err = os.Rename(r.dir+freshSuffix, r.dir)
	}
	return true, errors.Join(err, finishRewrite(r.dir))
}

// finishRewrite leaves one store in dir, wherever a rewrite stopped.
func finishRewrite(dir string) error {
	if _, err := os.Stat(dir + staleSuffix); errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(dir + freshSuffix)
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if err := os.Rename(dir+staleSuffix, dir); err != nil {
			return err
		}
	}
	if err := atomicfile.SyncDir(filepath.Dir(dir)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(dir+freshSuffix), os.RemoveAll(dir+staleSuffix))
}
