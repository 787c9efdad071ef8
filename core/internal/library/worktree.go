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
func (f *folder) showMain() error {
	main, err := f.head(domain.Main)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	stamp, err := os.ReadFile(f.gitPath(stampFile))
	if err != nil {
		return f.stamp(main) // a clone, which git has checked out
	}
	shown := plumbing.NewHash(strings.TrimSpace(string(stamp)))
	if shown == main {
		return nil
	}
	if head, err := os.ReadFile(f.gitPath("HEAD")); err != nil || string(head) != headOnMain {
		return err
	}
	// If git has pruned the old commit, every file counts as changed by the person.
	old, _ := repo{f}.files(shown)
	files, err := repo{f}.files(main)
	if err != nil {
		return err
	}
	if err := f.replaceFiles(old, files); err != nil {
		return err
	}
	if err := f.writeIndex(files); err != nil {
		return err
	}
	return f.stamp(main)
}

func (f *folder) stamp(shown plumbing.Hash) error {
	return f.write(f.gitPath(stampFile), []byte(shown.String()+"\n"))
}

func (f *folder) replaceFiles(old, files map[string][]byte) error {
	for name, content := range old {
		path := filepath.Join(f.dir, name)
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
		path := filepath.Join(f.dir, name)
		if !exists(path) || holds(path, old[name]) && !bytes.Equal(old[name], content) {
			if err := f.write(path, content); err != nil {
				return err
			}
		}
	}
	return f.setModes(files, executablesOf(old))
}

// setModes gives the files in the work tree their commit's modes, if they are executable there or were before.
func (f *folder) setModes(files map[string][]byte, before domain.Executables) error {
	executable := executablesOf(files)
	for _, name := range append(before, executable...).In(files) {
		path := filepath.Join(f.dir, name)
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

func (f *folder) writeIndex(files map[string][]byte) error {
	encoded, err := encodeIndex(files)
	if err != nil {
		return err
	}
	return f.write(f.gitPath("index"), encoded)
}

// encodeIndex returns git's index. It records no sizes or times, which makes git compare content.
func encodeIndex(files map[string][]byte) ([]byte, error) {
	idx, executable := index.Index{Version: 2}, executablesOf(files)
	for name, content := range files {
		idx.Entries = append(idx.Entries, &index.Entry{
			Name: name, Mode: gitMode(executable, name), Hash: plumbing.ComputeHash(plumbing.BlobObject, content),
		})
	}
	var encoded bytes.Buffer
	err := index.NewEncoder(&encoded).Encode(&idx)
	return encoded.Bytes(), err
}
