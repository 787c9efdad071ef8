package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/knack/knack/core/internal/atomicfile"
	"github.com/knack/knack/core/internal/domain"
)

const (
	// stampFile, in .git, marks a repository as ours and names the commit that
	// its work tree shows.
	stampFile = "knack"
	tempFile  = "knack.tmp"

	headOnMain = "ref: refs/heads/main\n"
	gitConfig  = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tfilemode = false\n\tautocrlf = false\n"
)

// repo is one skill's repository. It reads through go-git but writes files
// itself, since go-git syncs nothing and overwrites refs in place.
type repo struct {
	dir     string
	objects *filesystem.Storage
}

func openRepo(dir string) *repo {
	return &repo{dir: dir, objects: filesystem.NewStorage(osfs.New(filepath.Join(dir, ".git")), cache.NewObjectLRUDefault())}
}

func initRepo(dir string) (*repo, error) {
	r := openRepo(dir)
	if err := os.MkdirAll(r.gitPath("refs", "heads"), 0o700); err != nil {
		return nil, err
	}
	return r, errors.Join(
		r.write(r.gitPath("HEAD"), []byte(headOnMain)),
		r.write(r.gitPath("config"), []byte(gitConfig)),
		r.stamp(plumbing.ZeroHash),
		atomicfile.SyncDir(r.gitPath("refs")),
		atomicfile.SyncDir(dir),
	)
}

func (r *repo) gitPath(parts ...string) string {
	return filepath.Join(r.dir, ".git", filepath.Join(parts...))
}

func (r *repo) stamped() bool { return exists(r.gitPath(stampFile)) }

// ours reports whether knack made the repository. It also recognises a clone of one, which has no stamp. An unreadable folder
// counts as ours, so that it is reported and its skill is not written a second time.
func (r *repo) ours() bool {
	if _, err := os.Lstat(r.gitPath(stampFile)); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return true
	}
	heads, _ := r.heads()
	for _, head := range heads {
		if tree, err := r.tree(head); err == nil {
			if _, err := tree.FindEntry(provenanceFile); err == nil {
				return true
			}
		}
	}
	return false
}

// empty reports that there is no branch. A damaged repository is not empty.
func (r *repo) empty() bool {
	heads, err := r.heads()
	return err == nil && len(heads) == 0
}

func (r *repo) heads() (map[domain.Branch]plumbing.Hash, error) {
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

func (r *repo) head(branch domain.Branch) (plumbing.Hash, error) {
	if err := checkBranch(branch); err != nil {
		return plumbing.ZeroHash, err
	}
	// go-git would take a damaged ref for a missing one.
	path := r.refPath(branch)
	text, err := os.ReadFile(path)
	if id := strings.TrimSpace(string(text)); plumbing.IsHash(id) {
		return plumbing.NewHash(id), nil
	}
	if err == nil {
		err = fmt.Errorf("%s holds no commit id: find the commit with git fsck --lost-found", path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return plumbing.ZeroHash, err
	}
	if exists(r.gitPath("packed-refs")) {
		ref, err := r.objects.Reference(plumbing.NewBranchReferenceName(string(branch)))
		if err == nil {
			return ref.Hash(), nil
		}
		if !errors.Is(err, plumbing.ErrReferenceNotFound) {
			return plumbing.ZeroHash, err
		}
	}
	return plumbing.ZeroHash, fmt.Errorf("branch %s: %w", branch, ErrNotFound)
}

func (r *repo) refPath(branch domain.Branch) string {
	return r.gitPath("refs", "heads", string(branch))
}

func (r *repo) setHead(branch domain.Branch, commit plumbing.Hash) error {
	path := r.refPath(branch)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteVia(path+".lock", path, []byte(commit.String()+"\n"), 0o644)
}

func (r *repo) dropHead(branch domain.Branch) error {
	if err := r.objects.RemoveReference(plumbing.NewBranchReferenceName(string(branch))); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(r.refPath(branch)))
}

func (r *repo) update(change func(*repo) error) error {
	if err := r.repair(); err != nil {
		return err
	}
	if err := change(r); err != nil {
		return err
	}
	return r.showMain()
}

// repair removes what a killed process left and brings the work tree up to date.
func (r *repo) repair() error {
	leftovers := []string{r.gitPath(tempFile)}
	for _, branch := range branches {
		leftovers = append(leftovers, r.refPath(branch)+".lock")
	}
	for _, path := range leftovers {
		if exists(path) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	if err := r.finishRewrite(); err != nil {
		return err
	}
	return r.showMain()
}

// write writes a file atomically, through a temporary file that git status and git fsck do not see.
func (r *repo) write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteVia(r.gitPath(tempFile), path, data, 0o644)
}
