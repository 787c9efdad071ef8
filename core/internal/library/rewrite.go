package library

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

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
	if err := l.update(name, func(r repo) error { return r.rewrite(edit) }); err != nil {
		return nil, err
	}
	return l.Moved(name)
}

// Moved returns the present ID of each commit that any rewrite has replaced, by its old ID. The map must not be changed.
// A library in a database answers from what it last read and wrote, so during a pass this cannot fail.
func (l *Library) Moved(name string) (map[string]string, error) {
	moved, err := l.storage.moved(name)
	return moved, ofSkill(name, err)
}

// Revisions returns every version of a skill, also those on no branch, in no order.
func (l *Library) Revisions(name string) (all []domain.Revision, err error) {
	err = l.view(name, func(r repo) error {
		all = nil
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

// rewriter writes the new objects of one rewrite.
type rewriter struct {
	repo
	edit Edit
	// done holds the new ID of each commit and tag that has been visited.
	done map[plumbing.Hash]plumbing.Hash
}

// rewrite writes the new objects and the work tree, and then has the old ones replaced.
func (r repo) rewrite(edit Edit) error {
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
	if err := r.editUncommitted(edit); err != nil {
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
	return r.replace(moves)
}

// survivors returns the objects of the commits and tags that have not been replaced.
func (r repo) survivors(replaced map[string]string) (map[plumbing.Hash]bool, error) {
	roots, err := r.list(plumbing.CommitObject, plumbing.TagObject)
	if err != nil {
		return nil, err
	}
	return r.reachable(slices.DeleteFunc(roots, func(id plumbing.Hash) bool { return replaced[id.String()] != "" }))
}

// joinMoves returns the moves of earlier rewrites and of the latest one, each leading to a present ID.
func joinMoves(earlier, latest map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, earlier)
	maps.Copy(all, latest)
	for old := range all {
		all[old] = follow(latest, all[old])
	}
	return all
}

// movedRef returns the name and the ID that a ref has after some moves. A discarded commit's ref is named after it.
func movedRef(moves map[string]string, name, old string) (_, id string) {
	id = follow(moves, old)
	return strings.Replace(name, old, id, 1), id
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

func (w rewriter) object(old plumbing.Hash) (plumbing.Hash, error) {
	if id, done := w.done[old]; done {
		return id, nil
	}
	id := old
	o, err := object.GetObject(w, old)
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
	after, err := w.edit.applyTo(before)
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

// applyTo returns the files of a commit as the edit leaves them.
func (e Edit) applyTo(files map[string][]byte) (map[string][]byte, error) {
	if !json.Valid(files[provenanceFile]) {
		return domain.MapFiles(files, e.File), nil // a commit by the person that is not a skill version
	}
	before, err := decodeRevision(maps.Clone(files))
	if err != nil {
		return nil, err
	}
	after := e.Revision(before)
	if reflect.DeepEqual(before, after) {
		return files, nil // encoding it again could change the bytes that an earlier build wrote
	}
	return encodeRevision(after)
}
