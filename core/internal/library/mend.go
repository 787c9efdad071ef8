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
func (l *Library) MendWorkTree(name string, keep func(files map[string][]byte) error) (written []string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err = l.with(name, func(r *repo) error {
		main, err := r.head(domain.Main)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		head, _ := os.ReadFile(r.gitPath("HEAD")) // one that cannot be read is written again
		if at := strings.TrimSpace(string(head)); string(head) != headOnMain && (strings.HasPrefix(at, "ref: refs/") || plumbing.IsHash(at)) {
			return nil
		}
		files, err := r.files(main)
		if err != nil {
			return err
		}
		wanted, differing := map[string][]byte{r.gitPath("HEAD"): []byte(headOnMain)}, map[string][]byte{}
		if !exists(r.gitPath("config")) {
			wanted[r.gitPath("config")] = []byte(gitConfig)
		}
		for file, content := range files {
			path := filepath.Join(r.dir, file)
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
			if err := r.write(path, wanted[path]); err != nil {
				return err
			}
			written = append(written, path)
		}
		if len(files) > 0 && !r.indexReads() {
			if err := r.writeIndex(files); err != nil {
				return err
			}
			written = append(written, r.gitPath("index"))
		}
		if err := r.setModes(files, nil); err != nil {
			return err
		}
		return r.stamp(main)
	})
	return written, err
}

func (r *repo) indexReads() bool {
	data, err := os.ReadFile(r.gitPath("index"))
	return err == nil && index.NewDecoder(bytes.NewReader(data)).Decode(&index.Index{}) == nil
}
