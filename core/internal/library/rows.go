package library

import (
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/knack/knack/core/internal/domain"
)

// rows is a repository in a [Database], as one operation sees it. It is go-git's storer of objects, which reads them into memory
// as they are asked for. What the operation writes stays in memory too, until all of it is stored as one [Change].
type rows struct {
	*memory.ObjectStorage
	db   Database
	name string

	was, now State
	added    map[plumbing.Hash]Object
	removed  []string

	// The history is the commits, tags and trees. They are small, so one query reads them all.
	hasHistory, hasBlobs bool
	// missed says that an object was asked for that the database does not have.
	missed bool
}

var historyKinds = []string{plumbing.CommitObject.String(), plumbing.TagObject.String(), plumbing.TreeObject.String()}

func openRows(db Database, name string, state State) *rows {
	isNew := state.Stamp == ""
	r := &rows{
		ObjectStorage: &memory.NewStorage().ObjectStorage, db: db, name: name, was: state,
		now: State{Refs: map[string]string{}, Moved: state.Moved}, added: map[plumbing.Hash]Object{}, hasHistory: isNew, hasBlobs: isNew,
	}
	maps.Copy(r.now.Refs, state.Refs)
	return r
}

// load reads the objects of some kinds, and the one with an ID if that is given.
func (r *rows) load(kinds []string, id string) error {
	objects, err := r.db.Objects(r.name, kinds, id)
	if err != nil {
		return databaseError{err}
	}
	for _, o := range objects {
		kind, err := plumbing.ParseObjectType(o.Kind)
		if err == nil {
			// An object is filed under the hash of its content, so one that is damaged counts as missing.
			_, err = r.ObjectStorage.SetEncodedObject(inMemory(kind, o.Content))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func inMemory(kind plumbing.ObjectType, content []byte) plumbing.EncodedObject {
	o := &plumbing.MemoryObject{}
	o.SetType(kind)
	_, _ = o.Write(content) // it only appends
	return o
}

// loadKind reads all objects of a kind, unless that has been done.
func (r *rows) loadKind(kind plumbing.ObjectType) (err error) {
	if !r.hasHistory && kind != plumbing.BlobObject {
		err = r.load(historyKinds, "")
		r.hasHistory = err == nil
	}
	if err == nil && !r.hasBlobs && (kind == plumbing.BlobObject || kind == plumbing.AnyObject) {
		err = r.load([]string{plumbing.BlobObject.String()}, "")
		r.hasBlobs = err == nil
	}
	return err
}

// EncodedObject implements [storer.EncodedObjectStorer].
func (r *rows) EncodedObject(kind plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	err := r.loadKind(plumbing.CommitObject)
	if err == nil && r.Objects[id] == nil && !r.hasBlobs && (kind == plumbing.BlobObject || kind == plumbing.AnyObject) {
		err = r.load(nil, id.String())
	}
	if err != nil {
		return nil, err
	}
	r.missed = r.missed || r.Objects[id] == nil
	return r.ObjectStorage.EncodedObject(kind, id)
}

// HasEncodedObject implements [storer.EncodedObjectStorer].
func (r *rows) HasEncodedObject(id plumbing.Hash) error {
	_, err := r.EncodedObject(plumbing.AnyObject, id)
	return err
}

// EncodedObjectSize implements [storer.EncodedObjectStorer].
func (r *rows) EncodedObjectSize(id plumbing.Hash) (int64, error) {
	o, err := r.EncodedObject(plumbing.AnyObject, id)
	if err != nil {
		return 0, err
	}
	return o.Size(), nil
}

// IterEncodedObjects implements [storer.EncodedObjectStorer]. It reads all objects, since a caller that lists goes on to read them.
func (r *rows) IterEncodedObjects(kind plumbing.ObjectType) (storer.EncodedObjectIter, error) {
	if err := r.loadKind(plumbing.AnyObject); err != nil {
		return nil, err
	}
	return r.ObjectStorage.IterEncodedObjects(kind)
}

// SetEncodedObject implements [storer.EncodedObjectStorer].
func (r *rows) SetEncodedObject(o plumbing.EncodedObject) (plumbing.Hash, error) {
	if r.Objects[o.Hash()] != nil {
		return o.Hash(), nil
	}
	content, err := contentOf(o)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	r.added[o.Hash()] = Object{ID: o.Hash().String(), Kind: o.Type().String(), Content: content}
	return r.ObjectStorage.SetEncodedObject(o)
}

func (r *rows) writeObject(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error) {
	return r.SetEncodedObject(inMemory(kind, content))
}

func branchRef(branch domain.Branch) string {
	return plumbing.NewBranchReferenceName(string(branch)).String()
}

func (s State) hasBranch() bool {
	return slices.ContainsFunc(branches, func(branch domain.Branch) bool { return s.Refs[branchRef(branch)] != "" })
}

// IterReferences is that of [storer.ReferenceStorer].
func (r *rows) IterReferences() (storer.ReferenceIter, error) {
	var refs []*plumbing.Reference
	for name, id := range r.now.Refs {
		refs = append(refs, plumbing.NewHashReference(plumbing.ReferenceName(name), plumbing.NewHash(id)))
	}
	return storer.NewReferenceSliceIter(refs), nil
}

func (r *rows) head(branch domain.Branch) (plumbing.Hash, error) {
	if id, found := r.now.Refs[branchRef(branch)]; found {
		return plumbing.NewHash(id), nil
	}
	return plumbing.ZeroHash, noBranch(branch)
}

func (r *rows) setHead(branch domain.Branch, commit plumbing.Hash) error {
	r.now.Refs[branchRef(branch)] = commit.String()
	return nil
}

func (r *rows) moveHead(from, to domain.Branch, commit plumbing.Hash) error {
	delete(r.now.Refs, branchRef(from))
	return r.setHead(to, commit)
}

func (r *rows) dropHead(branch domain.Branch) error {
	delete(r.now.Refs, branchRef(branch))
	return nil
}

func (r *rows) keep(commit plumbing.Hash) error {
	r.now.Refs[discardedRefs+commit.String()] = commit.String()
	return nil
}

func (r *rows) moved() (map[string]string, error) { return r.now.Moved, nil }

// editUncommitted does nothing, since there is no work tree.
func (*rows) editUncommitted(Edit) error { return nil }

func (r *rows) replace(moves map[string]string) error {
	kept, err := repo{r}.survivors(moves)
	if err != nil {
		return err
	}
	for id := range r.Objects {
		if !kept[id] {
			delete(r.added, id)
			r.removed = append(r.removed, id.String())
		}
	}
	r.now.Moved = joinMoves(r.now.Moved, moves)
	refs := map[string]string{}
	for name, old := range r.now.Refs {
		renamed, id := movedRef(r.now.Moved, name, old)
		refs[renamed] = id
	}
	r.now.Refs = refs
	return nil
}
