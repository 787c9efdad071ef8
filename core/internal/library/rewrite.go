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
	"reflect"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/domain"
)

// Edit says how to change a skill's history. Its functions must not change their arguments, and must be idempotent, since a
// rewrite that was killed is run again.
type Edit struct {
	// Revision changes each version.
	Revision func(domain.Revision) domain.Revision
	// File changes a text file that is in no version, such as one that was edited and not committed.
	File func(string) string
	// Message changes the message of each commit and tag.
	Message func(string) string
}

// TextEdit returns the edit that applies change to all the text in a history.
func TextEdit(change func(string) string) Edit {
	return Edit{Revision: func(rev domain.Revision) domain.Revision { return rev.MapText(change) }, File: change, Message: change}
}

// Rewrite applies an edit to every commit of a skill, including those on no branch, and to its work tree. It deletes the old
// objects and the reflogs. A commit keeps its ID unless it or an ancestor changes. It returns [Library.Moved], so a caller that
// was killed gets the full result from its next call.
func (l *Library) Rewrite(name string, edit Edit) (map[string]string, error) {
	if err := l.update(name, func(r *repo) error { return r.rewrite(edit) }); err != nil {
		return nil, err
	}
	return l.Moved(name)
}

// Moved returns the present ID of each commit that any rewrite has replaced, by its old ID.
func (l *Library) Moved(name string) (moved map[string]string, err error) {
	err = l.view(name, func(r *repo) error {
		moved, err = r.readMoves(movedFile)
		return err
	})
	return moved, err
}

// Revisions returns every version of a skill, also those on no branch, in no order.
func (l *Library) Revisions(name string) (all []domain.Revision, err error) {
	err = l.view(name, func(r *repo) error {
		commits, err := r.list(plumbing.CommitObject)
		for _, commit := range commits {
			files, err := r.files(commit)
			if err != nil {
				return err
			}
			if rev, err := decodeRevision(files); err == nil { // a person may have committed something else
				all = append(all, rev)
			}
		}
		return err
	})
	return all, err
}

// Delete removes a skill with all its history.
func (l *Library) Delete(name string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.snapshots.expire(name)
	return l.with(name, func(r *repo) error {
		doomed := filepath.Join(l.dir, draftPrefix+name) // which Open removes
		if err := os.Rename(r.dir, doomed); err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(doomed), atomicfile.SyncDir(l.dir))
	})
}

// rewriter writes the new objects of one rewrite.
type rewriter struct {
	*repo
	edit Edit
	// done holds the new ID of each commit and tag that has been visited.
	done map[plumbing.Hash]plumbing.Hash
}

// rewrite writes the new objects and the work tree, and then the list of moves from which [repo.finishRewrite] does the rest.
func (r *repo) rewrite(edit Edit) error {
	w := rewriter{r, edit, map[plumbing.Hash]plumbing.Hash{}}
	roots, err := r.list(plumbing.CommitObject, plumbing.TagObject)
	if err != nil {
		return err
	}
	moves := map[string]string{}
	for _, old := range roots {
		if id, err := w.object(old); err != nil {
			return err
		} else if id != old {
			moves[old.String()] = id.String()
		}
	}
	if err := w.workTree(); err != nil {
		return err
	}
	if len(moves) == 0 {
		// A killed commit, or `git add`, can leave text in an object that no commit holds.
		kept, err := r.reachable(roots)
		all, unlisted := r.list(plumbing.AnyObject)
		if err = errors.Join(err, unlisted); err != nil || len(all) == len(kept) {
			return err
		}
	}
	if err := atomicfile.SyncDir(r.gitPath("objects")); err != nil {
		return err
	}
	if err := r.writeMoves(movingFile, moves); err != nil {
		return err
	}
	return r.finishRewrite()
}

func (w rewriter) object(old plumbing.Hash) (plumbing.Hash, error) {
	if id, done := w.done[old]; done {
		return id, nil
	}
	id := old
	o, err := object.GetObject(w.objects, old)
	switch o := o.(type) {
	case *object.Commit:
		id, err = w.commit(o)
	case *object.Tag:
		id, err = w.tag(o)
	}
	if err != nil {
		return old, fmt.Errorf("rewrite %s: %w", old, err)
	}
	w.done[old] = id
	return id, nil
}

func (w rewriter) commit(old *object.Commit) (plumbing.Hash, error) {
	next := &object.Commit{Author: old.Author, Committer: old.Committer, TreeHash: old.TreeHash, Message: w.edit.Message(old.Message)}
	changed := next.Message != old.Message
	for _, parent := range old.ParentHashes {
		id, err := w.object(parent)
		if err != nil {
			return id, err
		}
		next.ParentHashes, changed = append(next.ParentHashes, id), changed || id != parent
	}
	before, err := w.files(old.Hash)
	if err != nil {
		return old.Hash, err
	}
	after, err := w.edited(before)
	if err == nil && !maps.EqualFunc(before, after, bytes.Equal) {
		changed = true
		next.TreeHash, err = w.writeTree(after)
	}
	if err != nil || !changed {
		return old.Hash, err
	}
	return w.encode(next)
}

func (w rewriter) tag(old *object.Tag) (plumbing.Hash, error) {
	target, err := w.object(old.Target)
	message := w.edit.Message(old.Message)
	if err != nil || (target == old.Target && message == old.Message) {
		return old.Hash, err
	}
	return w.encode(&object.Tag{Name: old.Name, Tagger: old.Tagger, Message: message, TargetType: old.TargetType, Target: target})
}

func (w rewriter) edited(files map[string][]byte) (map[string][]byte, error) {
	if !json.Valid(files[provenanceFile]) {
		return domain.MapFiles(files, w.edit.File), nil // a commit by the person that is not a skill version
	}
	before, err := decodeRevision(maps.Clone(files))
	if err != nil {
		return nil, err
	}
	after := w.edit.Revision(before)
	if reflect.DeepEqual(before, after) {
		return files, nil // encoding it again could change the bytes that an earlier build wrote
	}
	return encodeRevision(after)
}

// workTree rewrites the work tree. An unmodified file gets its rewritten content, and any other is passed through Edit.File.
func (w rewriter) workTree() error {
	before, err := w.files(w.checkedOut())
	if err != nil {
		return err
	}
	after, err := w.edited(before)
	if err != nil {
		return err
	}
	if !maps.EqualFunc(before, after, bytes.Equal) {
		if err := w.replaceFiles(before, after); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(w.dir, name)
		if name == ".git" {
			return fs.SkipDir
		} else if err != nil || !entry.Type().IsRegular() || holds(path, after[name]) {
			return err
		}
		content, err := os.ReadFile(path)
		if edited := domain.MapFiles(map[string][]byte{name: content}, w.edit.File)[name]; err == nil && !bytes.Equal(edited, content) {
			return w.write(path, edited)
		}
		return err
	})
}
