// Package library keeps each skill in a git repository of its own: in a folder that plain git can read, or in the tables of a
// [Database] that several processes share. The same change gives the same commit in both.
package library

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/knack/knack/core/internal/domain"
)

// ErrNotFound reports a skill, branch or commit that the library does not have.
var ErrNotFound = errors.New("not found")

var (
	branches    = []domain.Branch{domain.Baby, domain.Main, domain.Staging, domain.Review, domain.Retired}
	namePattern = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{Nd}][\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Nd}-]*$`)
)

// Library is a tenant's skill repositories. It is safe for concurrent use.
type Library struct {
	storage   storage
	snapshots snapshotCache
}

// storage is where the repositories are kept: [disk] or [shared].
type storage interface {
	// catchUp finds out what other processes have reported writing.
	catchUp() error
	// names lists the repositories that have a branch, or those that have none.
	names(withBranch bool) ([]string, error)
	has(name string) bool
	moved(name string) (map[string]string, error)
	// view may call read again, if another process changed the repository meanwhile.
	view(name string, read func(repo) error) error
	// update makes a change durable. With create, it makes the repository if there is none.
	update(name string, create bool, change func(repo) error) error
	remove(name string) error
}

// Entry is one commit in a skill's history.
type Entry struct {
	Commit, Message string
	Time            time.Time
}

// Names returns the sorted names of the skills that have a branch.
func (l *Library) Names() ([]string, error) {
	names, err := l.storage.names(true)
	if err != nil {
		return nil, fmt.Errorf("list skills: %w", err)
	}
	l.snapshots.sawNames(names)
	return names, nil
}

// Branchless returns the sorted names of the repositories that have lost their last branch. They still hold their commits.
func (l *Library) Branchless() ([]string, error) {
	names, err := l.storage.names(false)
	if err != nil {
		return nil, fmt.Errorf("list skills: %w", err)
	}
	return names, nil
}

// Has reports whether the name is taken, by a skill or by someone else's folder. A library in a database answers from what it
// last read and wrote, which is exact during a pass. Until it has read anything, every name counts as taken.
func (l *Library) Has(name string) bool { return l.storage.has(name) }

// Heads returns the commit of each branch that the skill has.
func (l *Library) Heads(name string) (map[domain.Branch]string, error) {
	commits := map[domain.Branch]string{}
	err := l.view(name, func(r repo) error {
		clear(commits)
		heads, err := r.heads()
		if err == nil && len(heads) == 0 {
			return ErrNotFound
		}
		for branch, hash := range heads {
			commits[branch] = hash.String()
		}
		return err
	})
	l.snapshots.expireIf(name, func(v Versions) bool { return v.Err != nil || !maps.Equal(v.Heads, commits) })
	return commits, err
}

// Read returns the revision at a commit, which is given by its full id.
func (l *Library) Read(name, commit string) (rev domain.Revision, err error) {
	err = l.view(name, func(r repo) error {
		if !plumbing.IsHash(commit) || errors.Is(r.HasEncodedObject(plumbing.NewHash(commit)), plumbing.ErrObjectNotFound) {
			return fmt.Errorf("commit %q: %w", commit, ErrNotFound)
		}
		rev, err = r.revision(plumbing.NewHash(commit))
		return err
	})
	if err != nil {
		l.snapshots.expireIf(name, func(v Versions) bool { return slices.Contains(slices.Collect(maps.Values(v.Heads)), commit) })
	}
	return rev, err
}

// Log returns a branch's history along first parents, newest first.
func (l *Library) Log(name string, branch domain.Branch) (entries []Entry, err error) {
	if err := checkBranch(branch); err != nil {
		return nil, ofSkill(name, err)
	}
	err = l.view(name, func(r repo) error {
		head, err := r.head(branch)
		if err != nil {
			return err
		}
		entries, err = r.log(head)
		return err
	})
	return entries, err
}

// Commit makes rev the head of branch, in a new repository if need be. The
// parent is the branch's head, else main's, retired's or baby's. If rev is
// what the parent holds, the parent becomes the head and is returned.
func (l *Library) Commit(name string, branch domain.Branch, rev domain.Revision, message string, when time.Time) (string, error) {
	if !validName(name) {
		return "", fmt.Errorf("skill name %q: use up to 64 lower-case letters, digits and hyphens", name)
	}
	files, err := encodeRevision(rev)
	if err = errors.Join(err, checkBranch(branch)); err != nil {
		return "", ofSkill(name, err)
	}
	var head plumbing.Hash
	commit := func(r repo) (err error) {
		head, err = r.commit(branch, files, message, when)
		return err
	}
	defer l.snapshots.expire(name)
	if err := l.storage.update(name, true, commit); err != nil {
		return "", ofSkill(name, err)
	}
	return head.String(), nil
}

// Move renames the branch from to the branch to, replacing it. If from is gone and to exists, the move counts as done.
func (l *Library) Move(name string, from, to domain.Branch) error {
	if err := errors.Join(checkBranch(from), checkBranch(to)); err != nil {
		return err
	}
	return l.update(name, func(r repo) error {
		head, err := r.head(from)
		if errors.Is(err, ErrNotFound) {
			if _, missing := r.head(to); missing == nil {
				return nil
			}
		}
		if err != nil || from == to {
			return err
		}
		return r.moveHead(from, to, head)
	})
}

// Drop deletes a branch, if the skill has it. Its commits can still be read.
func (l *Library) Drop(name string, branch domain.Branch) error {
	if err := checkBranch(branch); err != nil {
		return err
	}
	return l.update(name, func(r repo) error { return r.dropHead(branch) })
}

// Keep gives a commit a ref below refs/discarded, so that git never prunes it.
func (l *Library) Keep(name, commit string) error {
	if !plumbing.IsHash(commit) {
		return fmt.Errorf("commit %q: %w", commit, ErrNotFound)
	}
	return l.update(name, func(r repo) error { return r.keep(plumbing.NewHash(commit)) })
}

// Delete removes a skill with all its history.
func (l *Library) Delete(name string) error {
	defer l.snapshots.expire(name)
	return ofSkill(name, l.storage.remove(name))
}

func (l *Library) view(name string, read func(repo) error) error {
	return ofSkill(name, l.storage.view(name, read))
}

func (l *Library) update(name string, change func(repo) error) error {
	defer l.snapshots.expire(name)
	return ofSkill(name, l.storage.update(name, false, change))
}

// ofSkill adds a skill's name to an error, if there is one.
func ofSkill(name string, err error) error {
	if err != nil {
		return fmt.Errorf("skill %s: %w", name, err)
	}
	return nil
}

func noBranch(branch domain.Branch) error { return fmt.Errorf("branch %s: %w", branch, ErrNotFound) }

func validName(name string) bool {
	return namePattern.MatchString(name) && utf8.RuneCountInString(name) <= 64 && filepath.IsLocal(name)
}

func checkBranch(branch domain.Branch) error {
	if !slices.Contains(branches, branch) {
		return fmt.Errorf("branch %q: %w", branch, ErrNotFound)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
