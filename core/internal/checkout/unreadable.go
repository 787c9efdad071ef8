package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// CheckConfig returns an error if root is a checkout whose git settings, and so its remote, cannot be read.
func CheckConfig(root string) error {
	dir, ok := commonDir(root)
	if !ok {
		dir = filepath.Join(root, ".git")
	}
	path := filepath.Join(dir, "config")
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		var file *os.File
		if file, err = os.Open(path); err == nil {
			return file.Close()
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
