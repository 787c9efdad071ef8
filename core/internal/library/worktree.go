package library

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/knack/knack/core/internal/domain"
)

// showMain makes the work tree and the index show main, or nothing if there is
// no main. It leaves a file that the person has changed, and leaves everything
// while they have another branch checked out.
func (r *repo) showMain() error {
	main, err := r.head(domain.Main)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	stamp, err := os.ReadFile(r.gitPath(stampFile))
	if err != nil {
		return r.stamp(main) // a clone, which git has checked out
	}
	shown := plumbing.NewHash(strings.TrimSpace(string(stamp)))
	if shown == main {
		return nil
	}
	if head, err := os.ReadFile(r.gitPath("HEAD")); err != nil || string(head) != headOnMain {
		return err
	}
	// If git has pruned the old commit, every file counts as changed by the person.
	old, _ := r.files(shown)
	files, err := r.files(main)
	if err != nil {
		return err
	}
	if err := r.replaceFiles(old, files); err != nil {
		return err
	}
	if err := r.writeIndex(files); err != nil {
		return err
	}
	return r.stamp(main)
}

func (r *repo) stamp(shown plumbing.Hash) error {
	return r.write(r.gitPath(stampFile), []byte(shown.String()+"\n"))
}

func (r *repo) replaceFiles(old, files map[string][]byte) error {
	for name, content := range old {
		path := filepath.Join(r.dir, name)
		if _, stays := files[name]; stays || !holds(path, content) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		// This stops at the first folder that is not empty, at the latest beside .git.
		for dir := filepath.Dir(path); os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	for name, content := range files {
		path := filepath.Join(r.dir, name)
		if !exists(path) || holds(path, old[name]) && !bytes.Equal(old[name], content) {
			if err := r.write(path, content); err != nil {
				return err
			}
		}
	}
	return r.setModes(files, executablesOf(old))
}

// setModes gives the files in the work tree their commit's modes, if they are executable there or were before.
func (r *repo) setModes(files map[string][]byte, before domain.Executables) error {
	executable := executablesOf(files)
	for _, name := range append(before, executable...).In(files) {
		path := filepath.Join(r.dir, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			if err := os.Chmod(path, executable.Mode(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func holds(path string, content []byte) bool {
	found, err := os.ReadFile(path)
	return err == nil && bytes.Equal(found, content)
}

// writeIndex writes git's index. It records no sizes or times, which makes git compare content.
func (r *repo) writeIndex(files map[string][]byte) error {
	idx, executable := index.Index{Version: 2}, executablesOf(files)
	for name, content := range files {
		idx.Entries = append(idx.Entries, &index.Entry{
			Name: name, Mode: gitMode(executable, name), Hash: plumbing.ComputeHash(plumbing.BlobObject, content),
		})
	}
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(&idx); err != nil {
		return err
	}
	return r.write(r.gitPath("index"), encoded.Bytes())
}
