// Package library keeps each skill in a git repository of its own, which plain
// git can read: HEAD is main, and the work tree shows main's files.
//
// A change is written as objects, then the ref, then the work tree, each synced
// before the next. [Open] finishes what a killed process left half done.
package library

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/domain"
)

// ErrNotFound reports a skill, branch or commit that the library does not have.
var ErrNotFound = errors.New("not found")

// draftPrefix starts the name under which a repository is built.
const draftPrefix = ".knack-new-"

var (
	branches    = []domain.Branch{domain.Baby, domain.Main, domain.Staging, domain.Review, domain.Retired}
	namePattern = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{Nd}][\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Nd}-]*$`)
)

// Library is a folder of skill repositories. It is safe for concurrent use, by
// one process. It never changes a folder that it did not make.
type Library struct {
	dir string
	mu  sync.RWMutex

	snapshots snapshotCache
}

// Entry is one commit in a skill's history.
type Entry struct {
	Commit, Message string
	Time            time.Time
}

// Open opens the library in dir, which it creates if need be.
func Open(dir string) (*Library, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the skill library: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("open the skill library: %w", err)
	}
	// A failed repair must not block the other skills. It is tried again, and reported, when that skill is next written.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.RemoveAll(path)
		} else if r := openRepo(path); r.stamped() {
			_ = r.repair()
		}
	}
	return &Library{dir: dir}, nil
}

// Names returns the sorted names of the skills that have a branch.
func (l *Library) Names() ([]string, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	names, err := l.folders(func(name string) bool {
		r, err := l.repo(name)
		return err == nil && !r.empty()
	})
	if err == nil {
		l.snapshots.sawNames(names)
	}
	return names, err
}

// Strays returns the sorted names of the folders that hold a skill's file, but no repository of ours.
func (l *Library) Strays() ([]string, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.folders(func(name string) bool {
		_, err := l.repo(name)
		return err != nil && validName(name) && exists(filepath.Join(l.Path(name), domain.SkillFile))
	})
}

// folders returns the sorted names in the library's folder that keep accepts.
func (l *Library) folders(keep func(name string) bool) ([]string, error) {
	entries, err := os.ReadDir(l.dir)
	if err != nil {
		return nil, fmt.Errorf("list skills: %w", err)
	}
	var names []string
	for _, entry := range entries {
		if keep(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Path returns the folder of a skill's repository.
func (l *Library) Path(name string) string { return filepath.Join(l.dir, name) }

// Has reports whether the name is taken, by a skill or by someone else's folder.
func (l *Library) Has(name string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if r, err := l.repo(name); err == nil {
		return !r.empty()
	}
	return validName(name) && exists(filepath.Join(l.dir, name))
}

// Heads returns the commit of each branch that the skill has.
func (l *Library) Heads(name string) (map[domain.Branch]string, error) {
	commits := map[domain.Branch]string{}
	err := l.view(name, func(r *repo) error {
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
	err = l.view(name, func(r *repo) error {
		if !plumbing.IsHash(commit) || errors.Is(r.objects.HasEncodedObject(plumbing.NewHash(commit)), plumbing.ErrObjectNotFound) {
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
	err = l.view(name, func(r *repo) error {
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
		return "", fmt.Errorf("skill %s: %w", name, err)
	}
	var head plumbing.Hash
	commit := func(r *repo) (err error) {
		head, err = r.commit(branch, files, message, when)
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.snapshots.expire(name)
	if err := l.updateOrCreate(name, commit); err != nil {
		return "", fmt.Errorf("skill %s: %w", name, err)
	}
	return head.String(), nil
}

// Move renames the branch from to the branch to, replacing it. If from is gone and to exists, the move counts as done.
func (l *Library) Move(name string, from, to domain.Branch) error {
	if err := errors.Join(checkBranch(from), checkBranch(to)); err != nil {
		return err
	}
	return l.update(name, func(r *repo) error {
		head, err := r.head(from)
		if errors.Is(err, ErrNotFound) {
			if _, missing := r.head(to); missing == nil {
				return nil
			}
		}
		if err != nil || from == to {
			return err
		}
		// A rename is atomic, so both branches never exist at once. A ref that git has packed has no file to rename.
		if err = os.Rename(r.refPath(from), r.refPath(to)); errors.Is(err, fs.ErrNotExist) {
			err = r.setHead(to, head)
		}
		if err != nil {
			return err
		}
		return r.dropHead(from)
	})
}

// Drop deletes a branch, if the skill has it. Its commits can still be read.
func (l *Library) Drop(name string, branch domain.Branch) error {
	if err := checkBranch(branch); err != nil {
		return err
	}
	return l.update(name, func(r *repo) error { return r.dropHead(branch) })
}

// Keep gives a commit a ref below refs/discarded, so that git never prunes it.
func (l *Library) Keep(name, commit string) error {
	if !plumbing.IsHash(commit) {
		return fmt.Errorf("commit %q: %w", commit, ErrNotFound)
	}
	return l.update(name, func(r *repo) error { return r.write(r.gitPath("refs", "discarded", commit), []byte(commit+"\n")) })
}

func (l *Library) view(name string, read func(*repo) error) error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.with(name, read)
}

func (l *Library) update(name string, change func(*repo) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.snapshots.expire(name)
	return l.with(name, func(r *repo) error { return r.update(change) })
}

func (l *Library) with(name string, use func(*repo) error) error {
	r, err := l.repo(name)
	if err == nil {
		err = use(r)
	}
	if err != nil {
		return fmt.Errorf("skill %s: %w", name, err)
	}
	return nil
}

// updateOrCreate gives a new repository its name only once it holds the change.
func (l *Library) updateOrCreate(name string, change func(*repo) error) error {
	if r, err := l.repo(name); err == nil {
		return r.update(change)
	}
	path, draft := filepath.Join(l.dir, name), filepath.Join(l.dir, draftPrefix+name)
	if exists(path) {
		return fmt.Errorf("%s was not made by knack: move it away, or choose another name", path)
	}
	r, err := initRepo(draft)
	if err == nil {
		err = r.update(change)
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return atomicfile.SyncDir(l.dir)
}

func (l *Library) repo(name string) (*repo, error) {
	if validName(name) {
		if r := openRepo(filepath.Join(l.dir, name)); r.ours() {
			return r, nil
		}
	}
	return nil, ErrNotFound
}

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
