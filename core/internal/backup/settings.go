package backup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/atomicfile"
)

// settings lists the files and folders that even a hub in a database takes from a home.
var settings = []string{"config.yaml", "adapters", "last-good-adapters", "trusted-adapters.json", "trusted-keys", "signing.key"}

// IsBare reports whether a home has neither settings nor a store, and so is nobody's yet.
func IsBare(home string) bool {
	return !slices.ContainsFunc(slices.Concat(settings, []string{storeFolder}), func(name string) bool {
		entries, err := os.ReadDir(filepath.Join(home, name))
		return len(entries) > 0 || (err != nil && !errors.Is(err, fs.ErrNotExist))
	})
}

// eachSetting visits the files of an unpacked backup's settings, by their paths in a home.
func eachSetting(unpacked string, visit func(path string, content []byte) error) error {
	for _, name := range settings {
		if !exists(filepath.Join(unpacked, name)) {
			continue
		}
		err := fs.WalkDir(os.DirFS(unpacked), name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(filepath.Join(unpacked, path))
			if err != nil {
				return err
			}
			return visit(filepath.FromSlash(path), content)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// PlaceSettings copies an unpacked backup's settings into a bare home. Undo removes those that it wrote, even after an error.
func PlaceSettings(unpacked, home string) (undo func() error, _ error) {
	var written []string
	undo = func() (err error) {
		for _, path := range written {
			err = errors.Join(err, os.Remove(path))
		}
		return err
	}
	return undo, eachSetting(unpacked, func(path string, content []byte) error {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := atomicfile.Write(path, content, 0o600); err != nil {
			return err
		}
		written = append(written, path)
		return nil
	})
}

// SettingsNotIn lists the files of an unpacked backup's settings that a home lacks, or has with other content.
func SettingsNotIn(unpacked, home string) (paths []string, _ error) {
	err := eachSetting(unpacked, func(path string, content []byte) error {
		if own, err := os.ReadFile(filepath.Join(home, path)); err != nil || !bytes.Equal(own, content) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}
