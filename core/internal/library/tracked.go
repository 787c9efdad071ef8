package library

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/knack/knack/core/internal/checkout"
)

// Tracked reports whether git tracks the file at path, which is absolute or
// relative to root, the top folder of a checkout. It is false for any other root.
func Tracked(root, path string) (bool, error) {
	gitDir, ok := checkout.GitDir(root)
	if !ok {
		return false, nil
	}
	if filepath.IsAbs(path) {
		var err error
		if path, err = filepath.Rel(root, path); err != nil {
			return false, err
		}
	}
	entries, err := os.ReadDir(gitDir)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		// With core.splitIndex, most entries are in a second file.
		if name := entry.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") {
			if found, err := indexHas(filepath.Join(gitDir, name), filepath.ToSlash(path)); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

func indexHas(file, name string) (bool, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return false, err
	}
	// Decoding a large index is slow. Before version 4, it spells out each name.
	if !bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x04")) && bytes.HasPrefix(data, []byte("DIRC")) && !bytes.Contains(data, []byte(name)) {
		return false, nil
	}
	var idx index.Index
	// Both errors come after the entries were read: from a split or sparse
	// index, and from index.skipHash.
	err = index.NewDecoder(bytes.NewReader(data)).Decode(&idx)
	if err != nil && !errors.Is(err, index.ErrUnknownExtension) && !errors.Is(err, index.ErrInvalidChecksum) {
		return false, fmt.Errorf("read %s: %w", file, err)
	}
	_, err = idx.Entry(name)
	return err == nil, nil
}
