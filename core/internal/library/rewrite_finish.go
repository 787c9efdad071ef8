package library

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/knack/knack/core/internal/atomicfile"
)

// These files, in .git, map old commit IDs to new ones.
const (
	// movingFile is there while a rewrite has written its objects and is not finished.
	movingFile = "knack-moving"
	// movedFile holds the moves of all finished rewrites, since agents' logs still name the old commits.
	movedFile = "knack-moved"
)

// finishRewrite moves the refs and deletes the old objects, if a rewrite is under way.
func (r *repo) finishRewrite() error {
	if !exists(r.gitPath(movingFile)) {
		return nil
	}
	moves, err := r.readMoves(movingFile)
	earlier, unread := r.readMoves(movedFile)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	r.objects = openRepo(r.dir).objects
	maps.Copy(earlier, moves)
	for old := range earlier {
		earlier[old] = follow(moves, earlier[old])
	}
	if len(earlier) > 0 {
		if err := r.writeMoves(movedFile, earlier); err != nil {
			return err
		}
	}
	if err := r.moveRefs(earlier); err != nil {
		return err
	}
	files, err := r.files(r.checkedOut())
	if err == nil {
		err = r.writeIndex(files)
	}
	if err == nil {
		err = r.sweep(moves)
	}
	if err != nil {
		return err
	}
	r.objects = openRepo(r.dir).objects // the old storage remembers packs and objects
	return os.Remove(r.gitPath(movingFile))
}

// follow returns where a chain of moves from id ends.
func follow(moves map[string]string, id string) string {
	for range len(moves) {
		next, moved := moves[id]
		if !moved {
			break
		}
		id = next
	}
	return id
}

func (r *repo) readMoves(file string) (map[string]string, error) {
	moves := map[string]string{}
	data, err := os.ReadFile(r.gitPath(file))
	if err == nil {
		err = json.Unmarshal(data, &moves)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s: %w", r.gitPath(file), err)
	}
	return moves, nil
}

func (r *repo) writeMoves(file string, moves map[string]string) error {
	data, err := json.Marshal(moves)
	if err != nil {
		return err
	}
	return r.write(r.gitPath(file), data)
}

// checkedOut returns the commit at HEAD, or the zero hash if there is none.
func (r *repo) checkedOut() plumbing.Hash {
	ref, err := storer.ResolveReference(r.objects, plumbing.HEAD)
	if err != nil {
		return plumbing.ZeroHash
	}
	return ref.Hash()
}

// moveRefs writes each ref as a loose one with its new commit, and moves the stamp too.
func (r *repo) moveRefs(moves map[string]string) error {
	refs, err := r.objects.IterReferences()
	if err != nil {
		return err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() != plumbing.HashReference || !filepath.IsLocal(ref.Name().String()) {
			return nil
		}
		old, name := ref.Hash().String(), ref.Name().String()
		id := follow(moves, old)
		path := r.gitPath(strings.Replace(name, old, id, 1)) // a discarded commit's ref is named after it
		if err := r.write(path, []byte(id+"\n")); err != nil || path == r.gitPath(name) {
			return err
		}
		return os.RemoveAll(r.gitPath(name))
	})
	if err != nil {
		return err
	}
	if stamp, err := os.ReadFile(r.gitPath(stampFile)); err == nil {
		return r.stamp(plumbing.NewHash(follow(moves, strings.TrimSpace(string(stamp)))))
	}
	return nil
}

// sweep leaves only loose objects, and only those of the commits and tags that have not been replaced.
func (r *repo) sweep(replaced map[string]string) error {
	roots, err := r.list(plumbing.CommitObject, plumbing.TagObject)
	if err != nil {
		return err
	}
	kept, err := r.reachable(slices.DeleteFunc(roots, func(id plumbing.Hash) bool { return replaced[id.String()] != "" }))
	if err != nil {
		return err
	}
	for id := range kept {
		if err := r.unpack(id); err != nil {
			return err
		}
	}
	if err := atomicfile.SyncDir(r.gitPath("objects")); err != nil {
		return err
	}
	// The packs leave in one step, since half a pack cannot be read.
	const oldPacks = "knack-packs"
	if err := os.Rename(r.gitPath("objects", "pack"), r.gitPath(oldPacks)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range []string{oldPacks, "objects/info", "packed-refs", "info/refs", "logs", "lost-found", "rr-cache", "ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG"} {
		if err := os.RemoveAll(r.gitPath(name)); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(r.gitPath("objects")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || kept[plumbing.NewHash(strings.Replace(name, "/", "", 1))] {
			return err
		}
		return os.Remove(r.gitPath("objects", name))
	})
}

func (r *repo) unpack(id plumbing.Hash) error {
	o, err := r.objects.EncodedObject(plumbing.AnyObject, id)
	if err != nil {
		return err
	}
	reader, err := o.Reader()
	if err != nil {
		return err
	}
	content, err := io.ReadAll(reader)
	if err = errors.Join(err, reader.Close()); err == nil {
		_, err = r.writeObject(o.Type(), content)
	}
	return err
}

// list returns the IDs of all objects of some kinds, each once.
func (r *repo) list(kinds ...plumbing.ObjectType) ([]plumbing.Hash, error) {
	ids := map[plumbing.Hash]bool{}
	for _, kind := range kinds {
		objects, err := r.objects.IterEncodedObjects(kind)
		if err == nil {
			err = objects.ForEach(func(o plumbing.EncodedObject) error {
				ids[o.Hash()] = true
				return nil
			})
		}
		if err != nil {
			return nil, fmt.Errorf("list its objects: %w", err)
		}
	}
	return slices.Collect(maps.Keys(ids)), nil
}

func (r *repo) reachable(roots []plumbing.Hash) (map[plumbing.Hash]bool, error) {
	ids, err := revlist.Objects(r.objects, roots, nil)
	reached := make(map[plumbing.Hash]bool, len(ids))
	for _, id := range ids {
		reached[id] = true
	}
	return reached, err
}
