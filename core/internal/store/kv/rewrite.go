package kv

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/knack/knack/core/internal/atomicfile"
)

// Rewrite copies the database into new files, once nothing uses it. That is the only way to remove all deleted values from
// Badger's files.
func (r *Resting) Rewrite(ctx context.Context) error {
	for {
		if done, err := r.rewriteIfUnused(); err != nil || done {
			return err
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

func (r *Resting) rewriteIfUnused() (done bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.users > 0 {
		return false, nil
	}
	if err := NeedRoom(r.dir, RoomToWrite); err != nil {
		return false, err
	}
	if r.db != nil {
		db := r.db
		if r.db, err = nil, db.Close(); err != nil {
			return false, err
		}
	}
	if err = CopyBadger(r.dir, r.dir+freshSuffix); err == nil {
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
