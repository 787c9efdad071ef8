package library

import (
	"bytes"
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
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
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

// folder is a repository on disk, with its work tree. It reads through go-git but writes files
// itself, since go-git syncs nothing and overwrites refs in place.
type folder struct {
	dir string
	*filesystem.Storage
}

func openFolder(dir string) *folder {
	return &folder{dir: dir, Storage: filesystem.NewStorage(osfs.New(filepath.Join(dir, ".git")), cache.NewObjectLRUDefault())}
}

func initFolder(dir string) (*folder, error) {
	f := openFolder(dir)
	if err := os.MkdirAll(f.gitPath("refs", "heads"), 0o700); err != nil {
		return nil, err
	}
	return f, errors.Join(
		f.write(f.gitPath("HEAD"), []byte(headOnMain)),
		f.write(f.gitPath("config"), []byte(gitConfig)),
		f.stamp(plumbing.ZeroHash),
		atomicfile.SyncDir(f.gitPath("refs")),
		atomicfile.SyncDir(dir),
	)
}

func (f *folder) gitPath(parts ...string) string {
	return filepath.Join(f.dir, ".git", filepath.Join(parts...))
}

func (f *folder) stamped() bool { return exists(f.gitPath(stampFile)) }

// ours reports whether knack made the repository. It also recognises a clone of one, which has no stamp. An unreadable folder
// counts as ours, so that it is reported and its skill is not written a second time.
func (f *folder) ours() bool {
	if _, err := os.Lstat(f.gitPath(stampFile)); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return true
	}
	heads, _ := repo{f}.heads()
	for _, head := range heads {
		if tree, err := (repo{f}).tree(head); err == nil {
			if _, err := tree.FindEntry(provenanceFile); err == nil {
				return true
			}
		}
	}
	return false
}

func (f *folder) head(branch domain.Branch) (plumbing.Hash, error) {
	// go-git would take a damaged ref for a missing one.
	path := f.refPath(branch)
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
	if exists(f.gitPath("packed-refs")) {
		ref, err := f.Reference(plumbing.NewBranchReferenceName(string(branch)))
		if err == nil {
			return ref.Hash(), nil
		}
		if !errors.Is(err, plumbing.ErrReferenceNotFound) {
			return plumbing.ZeroHash, err
		}
	}
	return plumbing.ZeroHash, noBranch(branch)
}

func (f *folder) refPath(branch domain.Branch) string {
	return f.gitPath("refs", "heads", string(branch))
}

func (f *folder) setHead(branch domain.Branch, commit plumbing.Hash) error {
	if err := atomicfile.SyncDir(f.gitPath("objects")); err != nil {
		return err
	}
	path := f.refPath(branch)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteVia(path+".lock", path, []byte(commit.String()+"\n"), 0o644)
}

func (f *folder) moveHead(from, to domain.Branch, commit plumbing.Hash) error {
	// A rename is atomic, so both branches never exist at once. A ref that git has packed has no file to rename.
	err := os.Rename(f.refPath(from), f.refPath(to))
	if errors.Is(err, fs.ErrNotExist) {
		err = f.setHead(to, commit)
	}
	if err != nil {
		return err
	}
	return f.dropHead(from)
}

func (f *folder) keep(commit plumbing.Hash) error {
	return f.write(f.gitPath(discardedRefs+commit.String()), []byte(commit.String()+"\n"))
}

func (f *folder) dropHead(branch domain.Branch) error {
	if err := f.RemoveReference(plumbing.NewBranchReferenceName(string(branch))); err != nil {
		return err
	}
	return atomicfile.SyncDir(filepath.Dir(f.refPath(branch)))
}

func (f *folder) update(change func(repo) error) error {
	if err := f.repair(); err != nil {
		return err
	}
	if err := change(repo{f}); err != nil {
		return err
	}
	return f.showMain()
}

// repair removes what a killed process left and brings the work tree up to date.
func (f *folder) repair() error {
	leftovers := []string{f.gitPath(tempFile)}
	for _, branch := range branches {
		leftovers = append(leftovers, f.refPath(branch)+".lock")
	}
	for _, path := range leftovers {
		if exists(path) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	if err := f.finishRewrite(); err != nil {
		return err
	}
	return f.showMain()
}

// write writes a file atomically, through a temporary file that git status and git fsck do not see.
func (f *folder) write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteVia(f.gitPath(tempFile), path, data, 0o644)
}

func (f *folder) writeObject(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error) {
	hash := plumbing.ComputeHash(kind, content)
	path := f.gitPath(loosePath(hash.String()))
	if exists(path) {
		return hash, nil
	}
	loose, err := encodeLoose(kind, content)
	if err != nil {
		return hash, err
	}
	return hash, f.write(path, loose)
}

// loosePath returns the path, in .git, of an object that is in no pack.
func loosePath(id string) string { return "objects/" + id[:2] + "/" + id[2:] }

func encodeLoose(kind plumbing.ObjectType, content []byte) ([]byte, error) {
	var loose bytes.Buffer
	w := objfile.NewWriter(&loose)
	if err := w.WriteHeader(kind, int64(len(content))); err != nil {
		return nil, err
	}
	_, err := w.Write(content)
	err = errors.Join(err, w.Close())
	return loose.Bytes(), err
}
