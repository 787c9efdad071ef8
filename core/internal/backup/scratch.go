package backup

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// scratchPrefix starts the name of a [Scratch] folder.
const scratchPrefix = "knack-restore-"

// Scratch makes a private temporary folder to unpack a backup in, for a restore that has no home on disk. It first removes those
// that killed restores have left.
func Scratch() (dir string, remove func() error, _ error) {
	left, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPrefix+"*", "home")) // an odd $TMPDIR only stops the tidying
	for _, home := range left {
		lock := flock.New(filepath.Join(filepath.Dir(home), "lock"), flock.SetFlag(os.O_RDWR))
		if abandoned, _ := lock.TryLock(); abandoned { // another user's cannot be opened
			_ = errors.Join(lock.Close(), os.RemoveAll(filepath.Dir(home))) // the next restore tries again
		}
	}
	top, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(top, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	dir = filepath.Join(top, "home") // made last, so that the lock is held by the time that anyone finds it
	remove = func() error { return errors.Join(os.RemoveAll(dir), lock.Close(), os.RemoveAll(top)) }
	if err = lock.Lock(); err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return "", nil, errors.Join(err, remove())
	}
	return dir, remove, nil
}

// PathBeside returns a free name, in a backup's folder, for a backup of what restoring it replaces.
func PathBeside(backup string, now time.Time) string {
	for ; ; now = now.Add(time.Second) {
		if path := filepath.Join(filepath.Dir(backup), "knack-replaced-"+now.UTC().Format(keptTime)+".tar.zst"); !exists(path) {
			return path
		}
	}
}
