package library

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/knack/knack/core/internal/domain"
)

// repo is one skill's repository, wherever it is kept. It has the logic of commits, logs and rewrites.
type repo struct{ gitStore }

// gitStore holds the objects and refs of one repository.
type gitStore interface {
	storer.EncodedObjectStorer
	writeObject(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error)

	// head returns [ErrNotFound] if there is no such branch.
	head(domain.Branch) (plumbing.Hash, error)
	setHead(domain.Branch, plumbing.Hash) error
	// moveHead renames a branch, whose commit is given, in one step.
	moveHead(from, to domain.Branch, commit plumbing.Hash) error
	dropHead(domain.Branch) error
	// keep gives a commit a ref below [discardedRefs].
	keep(commit plumbing.Hash) error
	IterReferences() (storer.ReferenceIter, error)

	// moved returns the moves of all finished rewrites.
	moved() (map[string]string, error)
	// editUncommitted applies an edit to the files that are in no commit.
	editUncommitted(Edit) error
	// replace ends a rewrite whose new objects are written. It moves the refs, and leaves only [repo.survivors].
	replace(moves map[string]string) error
}

// discardedRefs starts the name of a discarded commit's ref, which ends with the commit's ID.
const discardedRefs = "refs/discarded/"

func (r repo) heads() (map[domain.Branch]plumbing.Hash, error) {
	heads := map[domain.Branch]plumbing.Hash{}
	for _, branch := range branches {
		if head, err := r.head(branch); err == nil {
			heads[branch] = head
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return heads, nil
}

// empty reports that there is no branch. A damaged repository is not empty.
func (r repo) empty() bool {
	heads, err := r.heads()
	return err == nil && len(heads) == 0
}

func (r repo) tree(commit plumbing.Hash) (*object.Tree, error) {
	c, err := object.GetCommit(r, commit)
	if err != nil {
		return nil, err
	}
	return c.Tree()
}

// files returns the regular files of a commit, and none for the zero hash.
func (r repo) files(commit plumbing.Hash) (map[string][]byte, error) {
	files := map[string][]byte{}
	if commit.IsZero() {
		return files, nil
	}
	tree, err := r.tree(commit)
	if err == nil {
		err = r.readTree(tree, "", files)
	}
	if err != nil {
		return nil, fmt.Errorf("commit %s: %w", commit, err)
	}
	return files, nil
}

// readTree walks by itself because go-git's walker ends quietly at a missing subtree.
func (r repo) readTree(tree *object.Tree, prefix string, files map[string][]byte) error {
	for _, entry := range tree.Entries {
		path := prefix + entry.Name
		if err := checkPath(path); err != nil {
			return err
		}
		switch {
		case entry.Mode == filemode.Dir:
			subtree, err := object.GetTree(r, entry.Hash)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if err := r.readTree(subtree, path+"/", files); err != nil {
				return err
			}
		case entry.Mode.IsRegular() || entry.Mode == filemode.Executable:
			content, err := readBlob(r, entry.Hash)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			files[path] = content
		}
	}
	return nil
}

func readBlob(objects storer.EncodedObjectStorer, hash plumbing.Hash) ([]byte, error) {
	blob, err := object.GetBlob(objects, hash)
	if err != nil {
		return nil, err
	}
	content, err := (&object.File{Blob: *blob}).Contents()
	return []byte(content), err
}

func (r repo) revision(commit plumbing.Hash) (domain.Revision, error) {
	files, err := r.files(commit)
	if err != nil {
		return domain.Revision{}, err
	}
	return decodeRevision(files)
}

func (r repo) log(head plumbing.Hash) ([]Entry, error) {
	var entries []Entry
	for {
		c, err := object.GetCommit(r, head)
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", head, err)
		}
		entries = append(entries, Entry{Commit: head.String(), Message: strings.TrimSpace(c.Message), Time: c.Committer.When.UTC()})
		if len(c.ParentHashes) == 0 {
			return entries, nil
		}
		head = c.ParentHashes[0]
	}
}

func (r repo) commit(branch domain.Branch, files map[string][]byte, message string, when time.Time) (plumbing.Hash, error) {
	parent, err := r.parent(branch)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	tree, err := r.writeTree(files)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	author := object.Signature{Name: "knack", Email: "knack@localhost", When: when.UTC()}
	commit := &object.Commit{
		Author: author, Committer: author, TreeHash: tree,
		Message: strings.TrimSpace(strings.ReplaceAll(message, "\x00", "")) + "\n",
	}
	if parent != nil {
		commit.ParentHashes = []plumbing.Hash{parent.Hash}
	}
	var head plumbing.Hash
	if parent != nil && parent.TreeHash == tree {
		head = parent.Hash
	} else if head, err = r.encode(commit); err != nil {
		return plumbing.ZeroHash, err
	}
	if current, _ := r.head(branch); current == head {
		return head, nil
	}
	return head, r.setHead(branch, head)
}

// parent returns the commit that a new one on branch follows, or nil.
func (r repo) parent(branch domain.Branch) (*object.Commit, error) {
	heads, err := r.heads()
	for _, candidate := range []domain.Branch{branch, domain.Main, domain.Retired, domain.Baby} {
		if head, ok := heads[candidate]; ok {
			return object.GetCommit(r, head)
		}
	}
	return nil, err
}

func (r repo) writeTree(files map[string][]byte) (plumbing.Hash, error) {
	return r.writeFolder("", files, executablesOf(files))
}

// writeFolder writes the tree of the files below prefix, whose paths start after it.
func (r repo) writeFolder(prefix string, files map[string][]byte, executable domain.Executables) (plumbing.Hash, error) {
	var tree object.Tree
	folders := map[string]map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if folder, rest, nested := strings.Cut(path, "/"); nested {
			if folders[folder] == nil {
				folders[folder] = map[string][]byte{}
			}
			folders[folder][rest] = files[path]
			continue
		}
		hash, err := r.writeObject(plumbing.BlobObject, files[path])
		if err != nil {
			return plumbing.ZeroHash, err
		}
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: path, Mode: gitMode(executable, prefix+path), Hash: hash})
	}
	for name, folder := range folders {
		if _, clash := files[name]; clash {
			return plumbing.ZeroHash, fmt.Errorf("%q is both a file and a folder", name)
		}
		hash, err := r.writeFolder(prefix+name+"/", folder, executable)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: hash})
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return r.encode(&tree)
}

func (r repo) encode(o object.Object) (plumbing.Hash, error) {
	var encoded plumbing.MemoryObject
	if err := o.Encode(&encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	content, err := contentOf(&encoded)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return r.writeObject(o.Type(), content)
}

// list returns the IDs of all objects of some kinds, each once.
func (r repo) list(kinds ...plumbing.ObjectType) ([]plumbing.Hash, error) {
	ids := map[plumbing.Hash]bool{}
	for _, kind := range kinds {
		objects, err := r.IterEncodedObjects(kind)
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

func (r repo) reachable(roots []plumbing.Hash) (map[plumbing.Hash]bool, error) {
	ids, err := revlist.Objects(r, roots, nil)
	reached := make(map[plumbing.Hash]bool, len(ids))
	for _, id := range ids {
		reached[id] = true
	}
	return reached, err
}

func contentOf(o plumbing.EncodedObject) ([]byte, error) {
	reader, err := o.Reader()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(reader)
	return content, errors.Join(err, reader.Close())
}
