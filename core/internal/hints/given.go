package hints

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// givenDir holds an empty file for each failure that a session has had a hint for.
const givenDir = "hinted"

// Claim reports whether a failure is still to be hinted in a session, and notes
// that it now has been. Of several processes that ask at once, one is told yes.
func Claim(dir, session, failure string) (bool, error) {
	sum := sha256.Sum256([]byte(session + "\x00" + failure))
	if err := os.MkdirAll(filepath.Join(dir, givenDir), 0o700); err != nil {
		return false, err
	}
	file, err := os.OpenFile(filepath.Join(dir, givenDir, hex.EncodeToString(sum[:16])), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, file.Close()
}

// Expire drops the claims that were made before a time. One that stays behind does no harm.
func Expire(dir string, before time.Time) {
	entries, _ := os.ReadDir(filepath.Join(dir, givenDir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = os.Remove(filepath.Join(dir, givenDir, entry.Name()))
		}
	}
}
