package demo

import (
	"os"
	"path/filepath"
)

// Remove deletes the demo's folder with all that is in it. It does what [os.RemoveAll] does, which fails under Wine 8.
func Remove(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		entries, _ := os.ReadDir(path) // what could not be listed makes the folder's removal fail
		for _, entry := range entries {
			if err := Remove(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	if err := os.Remove(path); !os.IsNotExist(err) {
		return err
	}
	return nil
}
