package library

import (
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/knack/knack/core/internal/domain"
)

// Export returns the change that makes a copy of a skill's repository in a [Database], with all its objects and refs.
func (l *Library) Export(name string) (whole Change, err error) {
	err = l.view(name, func(r repo) error {
		whole, err = r.export()
		return err
	})
	return whole, err
}

func (r repo) export() (Change, error) {
	whole := Change{Now: State{Stamp: rand.Text(), Refs: map[string]string{}}}
	if _, err := r.heads(); err != nil { // go-git would pass over a damaged one
		return whole, err
	}
	refs, err := r.IterReferences()
	if err != nil {
		return whole, err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() == plumbing.HashReference && !ref.Hash().IsZero() && validRef(ref.Name()) {
			whole.Now.Refs[ref.Name().String()] = ref.Hash().String()
		}
		return nil
	})
	if err != nil {
		return whole, err
	}
	if whole.Now.Moved, err = r.moved(); err != nil {
		return whole, err
	}
	objects, err := r.IterEncodedObjects(plumbing.AnyObject)
	if err != nil {
		return whole, err
	}
	byID := map[string]Object{} // one may be both loose and in a pack
	err = objects.ForEach(func(o plumbing.EncodedObject) error {
		content, err := contentOf(o)
		id := plumbing.ComputeHash(o.Type(), content).String()
		byID[id] = Object{ID: id, Kind: o.Type().String(), Content: content}
		return err
	})
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		whole.Added = append(whole.Added, byID[id])
	}
	return whole, err
}

// validRef reports whether git would accept a ref, which can then be a file in .git/refs.
func validRef(name plumbing.ReferenceName) bool {
	return strings.HasPrefix(name.String(), "refs/") && utf8.ValidString(name.String()) && name.Validate() == nil
}

// EachFile visits the files of a folder that would hold a skill's repository, with main checked out. [Open] and plain git accept
// such a folder. Paths are below it, and have slashes.
func (l *Library) EachFile(name string, visit func(path string, content []byte, mode fs.FileMode) error) error {
	var files map[string][]byte
	err := l.view(name, func(r repo) (err error) {
		files, err = r.asFolder()
		return err
	})
	executable := executablesOf(files)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err == nil {
			err = visit(path, files[path], executable.Mode(path))
		}
	}
	return err
}

func (r repo) asFolder() (map[string][]byte, error) {
	whole, err := r.export()
	if err != nil {
		return nil, err
	}
	shown := plumbing.NewHash(whole.Now.Refs[branchRef(domain.Main)])
	files, err := r.files(shown)
	if isOfDatabase(err) {
		return nil, err
	} else if err != nil { // what is left of a damaged skill is still worth keeping
		files, shown = map[string][]byte{}, plumbing.ZeroHash
	}
	inGit := map[string][]byte{"HEAD": []byte(headOnMain), "config": []byte(gitConfig), stampFile: []byte(shown.String() + "\n")}
	if inGit["index"], err = encodeIndex(files); err != nil {
		return nil, err
	}
	if len(whole.Now.Moved) > 0 {
		if inGit[movedFile], err = json.Marshal(whole.Now.Moved); err != nil {
			return nil, err
		}
	}
	for ref, id := range whole.Now.Refs {
		inGit[ref] = []byte(id + "\n")
	}
	for _, o := range whole.Added {
		kind, _ := plumbing.ParseObjectType(o.Kind) // export wrote it
		if inGit[loosePath(o.ID)], err = encodeLoose(kind, o.Content); err != nil {
			return nil, err
		}
	}
	for path, content := range inGit {
		files[".git/"+path] = content
	}
	return files, nil
}
