package library

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/knack/knack/core/internal/domain"
)

// MendWorkTree resets a skill's work tree to main, and returns the paths that it wrote. It first passes the files that it will
// replace to keep. It leaves untracked files alone, and does nothing while another branch is checked out.
// A library in a database has no work trees.
func (l *Library) MendWorkTree(name string, keep func(files map[string][]byte) error) (written []string, err error) {
	d, onDisk := l.storage.(*disk)
	if !onDisk {
		return nil, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	err = d.with(name, func(f *folder) error {
		main, err := f.head(domain.Main)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		head, _ := os.ReadFile(f.gitPath("HEAD")) // one that cannot be read is written again
		if at := strings.TrimSpace(string(head)); string(head) != headOnMain && (strings.HasPrefix(at, "ref: refs/") || plumbing.IsHash(at)) {
			return nil
		}
		files, err := repo{f}.files(main)
		if err != nil {
			return err
		}
		wanted, differing := map[string][]byte{f.gitPath("HEAD"): []byte(headOnMain)}, map[string][]byte{}
		if !exists(f.gitPath("config")) {
			wanted[f.gitPath("config")] = []byte(gitConfig)
		}
		for file, content := range files {
			path := filepath.Join(f.dir, file)
			if found, err := os.ReadFile(path); err == nil && !bytes.Equal(found, content) {
				differing[file] = found
			}
			wanted[path] = content
		}
		maps.DeleteFunc(wanted, holds)
		if len(differing) > 0 {
			if err := keep(differing); err != nil {
				return err
			}
		}
		for _, path := range slices.Sorted(maps.Keys(wanted)) {
			if err := f.write(path, wanted[path]); err != nil {
				return err
			}
			written = append(written, path)
		}
		if len(files) > 0 && !f.indexReads() {
			if err := f.writeIndex(files); err != nil {
				return err
			}
			written = append(written, f.gitPath("index"))
		}
		if err := f.setModes(files, nil); err != nil {
			return err
		}
		return f.stamp(main)
	})
	return written, ofSkill(name, err)
}

func (f *folder) indexReads() bool {
	data, err := os.ReadFile(f.gitPath("index"))
	return err == nil && index.NewDecoder(bytes.NewReader(data)).Decode(&index.Index{}) == nil
}
