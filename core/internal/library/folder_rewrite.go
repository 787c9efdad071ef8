package library

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/domain"
)

// These files, in .git, map old commit IDs to new ones.
const (
	// movingFile is there while a rewrite has written its objects and is not finished.
	movingFile = "knack-moving"
	// movedFile holds the moves of all finished rewrites, since agents' logs still name the old commits.
	movedFile = "knack-moved"
)

func (f *folder) moved() (map[string]string, error) { return f.readMoves(movedFile) }

// editUncommitted rewrites the work tree. An unmodified file gets its rewritten content, and any other is passed through Edit.File.
func (f *folder) editUncommitted(edit Edit) error {
	before, err := repo{f}.files(f.checkedOut())
	if err != nil {
		return err
	}
	after, err := edit.applyTo(before)
	if err != nil {
		return err
	}
	if !maps.EqualFunc(before, after, bytes.Equal) {
		if err := f.replaceFiles(before, after); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(f.dir, name)
		if name == ".git" {
			return fs.SkipDir
		} else if err != nil || !entry.Type().IsRegular() || holds(path, after[name]) {
			return err
		}
		content, err := os.ReadFile(path)
		if edited := domain.MapFiles(map[string][]byte{name: content}, edit.File)[name]; err == nil && !bytes.Equal(edited, content) {
			return f.write(path, edited)
		}
		return err
	})
}

// replace writes the list of moves, from which [folder.finishRewrite] does the rest, even after a kill.
func (f *folder) replace(moves map[string]string) error {
	if err := atomicfile.SyncDir(f.gitPath("objects")); err != nil {
		return err
	}
	if err := f.writeMoves(movingFile, moves); err != nil {
		return err
	}
	return f.finishRewrite()
}

// finishRewrite moves the refs and deletes the old objects, if a rewrite is under way.
func (f *folder) finishRewrite() error {
	if !exists(f.gitPath(movingFile)) {
		return nil
	}
	moves, err := f.readMoves(movingFile)
	earlier, unread := f.readMoves(movedFile)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	f.Storage = openFolder(f.dir).Storage
	if earlier = joinMoves(earlier, moves); len(earlier) > 0 {
		if err := f.writeMoves(movedFile, earlier); err != nil {
			return err
		}
	}
	if err := f.moveRefs(earlier); err != nil {
		return err
	}
	files, err := repo{f}.files(f.checkedOut())
	if err == nil {
		err = f.writeIndex(files)
	}
	if err == nil {
		err = f.sweep(moves)
	}
	if err != nil {
		return err
	}
	f.Storage = openFolder(f.dir).Storage // the old storage remembers packs and objects
	return os.Remove(f.gitPath(movingFile))
}

func (f *folder) readMoves(file string) (map[string]string, error) {
	moves := map[string]string{}
	data, err := os.ReadFile(f.gitPath(file))
	if err == nil {
		err = json.Unmarshal(data, &moves)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s: %w", f.gitPath(file), err)
	}
	return moves, nil
}

func (f *folder) writeMoves(file string, moves map[string]string) error {
	data, err := json.Marshal(moves)
	if err != nil {
		return err
	}
	return f.write(f.gitPath(file), data)
}

// checkedOut returns the commit at HEAD, or the zero hash if there is none.
func (f *folder) checkedOut() plumbing.Hash {
	ref, err := storer.ResolveReference(f.Storage, plumbing.HEAD)
	if err != nil {
		return plumbing.ZeroHash
	}
	return ref.Hash()
}

// moveRefs writes each ref as a loose one with its new commit, and moves the stamp too.
func (f *folder) moveRefs(moves map[string]string) error {
	refs, err := f.IterReferences()
	if err != nil {
		return err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() != plumbing.HashReference || !filepath.IsLocal(ref.Name().String()) {
			return nil
		}
		name := ref.Name().String()
		renamed, id := movedRef(moves, name, ref.Hash().String())
		path := f.gitPath(renamed)
		if err := f.write(path, []byte(id+"\n")); err != nil || path == f.gitPath(name) {
			return err
		}
		return os.RemoveAll(f.gitPath(name))
	})
	if err != nil {
		return err
	}
	if stamp, err := os.ReadFile(f.gitPath(stampFile)); err == nil {
		return f.stamp(plumbing.NewHash(follow(moves, strings.TrimSpace(string(stamp)))))
	}
	return nil
}

// sweep leaves only loose objects, and only those of the commits and tags that have not been replaced.
func (f *folder) sweep(replaced map[string]string) error {
	kept, err := repo{f}.survivors(replaced)
	if err != nil {
		return err
	}
	for id := range kept {
		if err := f.unpack(id); err != nil {
			return err
		}
	}
	if err := atomicfile.SyncDir(f.gitPath("objects")); err != nil {
		return err
	}
	// The packs leave in one step, since half a pack cannot be read.
	const oldPacks = "knack-packs"
	if err := os.Rename(f.gitPath("objects", "pack"), f.gitPath(oldPacks)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range []string{oldPacks, "objects/info", "packed-refs", "info/refs", "logs", "lost-found", "rr-cache", "ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG"} {
		if err := os.RemoveAll(f.gitPath(name)); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(f.gitPath("objects")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || kept[plumbing.NewHash(strings.Replace(name, "/", "", 1))] {
			return err
		}
		return os.Remove(f.gitPath("objects", name))
	})
}

func (f *folder) unpack(id plumbing.Hash) error {
	o, err := f.EncodedObject(plumbing.AnyObject, id)
	if err != nil {
		return err
	}
	content, err := contentOf(o)
	if err == nil {
		_, err = f.writeObject(o.Type(), content)
	}
	return err
}
