package library

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/knack/knack/core/internal/domain"
)

// The limits on a repository that is not ours.
const (
	mostFetchedBytes = 256 << 20
	mostTreeEntries  = 200_000
	mostPastCommits  = 200
)

var errTooLarge = fmt.Errorf("it holds more than %d MiB or %d files", mostFetchedBytes>>20, mostTreeEntries)

// Fetch returns the files at a branch or a tag of the repository at url, or at its HEAD if ref is empty.
// If go-git cannot read the repository, it tries the system's git. The error is one line, and gives both causes.
func Fetch(ctx context.Context, url, ref string) ([]domain.Listed, error) {
	files, err := fetchInMemory(ctx, url, ref)
	if err == nil || errors.Is(err, errTooLarge) || ctx.Err() != nil {
		return files, err
	}
	files, gitErr := fetchWithGit(ctx, url, ref)
	if gitErr != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // a server may answer with a page
		return nil, fmt.Errorf("%s; the system's git failed too: %w", strings.TrimSpace(cause), gitErr)
	}
	return files, nil
}

func fetchInMemory(ctx context.Context, url, ref string) ([]domain.Listed, error) {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil {
		return nil, errors.New("it is not a valid URL") // the error may quote a password
	}
	names := []plumbing.ReferenceName{plumbing.HEAD}
	if ref != "" {
		names = []plumbing.ReferenceName{plumbing.NewBranchReferenceName(ref), plumbing.NewTagReferenceName(ref)}
	}
	for _, name := range names {
		var r *gogit.Repository
		if endpoint.Protocol == "file" {
			r, err = gogit.Open(storageOf(endpoint.Path), nil)
		} else {
			r, err = gogit.CloneContext(ctx, &boundedStorage{Storage: memory.NewStorage()}, nil, &gogit.CloneOptions{
				URL: url, ReferenceName: name, SingleBranch: true, Depth: 1, Tags: gogit.NoTags,
			})
		}
		var head *plumbing.Hash
		if err == nil {
			head, err = r.ResolveRevision(plumbing.Revision(name))
		}
		if errors.Is(err, gogit.NoMatchingRefSpecError{}) || errors.Is(err, plumbing.ErrReferenceNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		commit, err := r.CommitObject(*head)
		if err != nil {
			return nil, err
		}
		return listTree(r.Storer, commit.TreeHash, "", nil, new(int))
	}
	return nil, fmt.Errorf("it has no branch or tag %q", names[0].Short())
}

// storageOf opens the repository of a checkout, or a bare one.
func storageOf(dir string) *filesystem.Storage {
	if exists(filepath.Join(dir, ".git")) {
		dir = filepath.Join(dir, ".git")
	}
	return filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRUDefault())
}

// boundedStorage ends a clone that outgrows the limit.
type boundedStorage struct {
	*memory.Storage
	size int64
}

func (s *boundedStorage) SetEncodedObject(o plumbing.EncodedObject) (plumbing.Hash, error) {
	if s.size += o.Size(); s.size > mostFetchedBytes {
		return plumbing.ZeroHash, errTooLarge
	}
	return s.Storage.SetEncodedObject(o)
}

// History returns the latest commits, oldest first, of each named branch that the repository in dir has. It also returns the
// branch that is checked out.
func History(dir string, branches ...string) (commits map[string][]domain.Snapshot, shown string, err error) {
	objects := storageOf(dir)
	head, err := objects.Reference(plumbing.HEAD)
	if err != nil {
		return nil, "", err
	}
	commits = map[string][]domain.Snapshot{}
	for _, branch := range branches {
		ref, err := objects.Reference(plumbing.NewBranchReferenceName(branch))
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			continue
		}
		if err == nil {
			commits[branch], err = snapshots(objects, ref.Hash())
		}
		if err != nil {
			return nil, "", fmt.Errorf("branch %s: %w", branch, err)
		}
	}
	return commits, head.Target().Short(), nil
}

func snapshots(objects storer.EncodedObjectStorer, head plumbing.Hash) ([]domain.Snapshot, error) {
	var all []domain.Snapshot
	for next := []plumbing.Hash{head}; len(next) > 0 && len(all) < mostPastCommits; {
		c, err := object.GetCommit(objects, next[0])
		if err != nil {
			return nil, err
		}
		files, err := listTree(objects, c.TreeHash, "", nil, new(int))
		if err != nil {
			return nil, err
		}
		all = append(all, domain.Snapshot{Message: strings.TrimSpace(c.Message), Time: c.Committer.When, Files: files})
		next = c.ParentHashes
	}
	slices.Reverse(all)
	return all, nil
}

// listTree appends a tree's files. It counts the entries that it has seen, since a few trees can name each other many times.
func listTree(objects storer.EncodedObjectStorer, hash plumbing.Hash, prefix string, files []domain.Listed, seen *int) ([]domain.Listed, error) {
	tree, err := object.GetTree(objects, hash)
	if err != nil {
		return nil, err
	}
	for _, entry := range tree.Entries {
		file := domain.Listed{Path: prefix + entry.Name, Executable: entry.Mode == filemode.Executable}
		switch *seen++; {
		case *seen > mostTreeEntries:
			return nil, errTooLarge
		case entry.Name == "" || entry.Name == "." || entry.Name == ".." || strings.Contains(entry.Name, "/"):
			return nil, fmt.Errorf("the path %q leaves its folder", file.Path)
		case entry.Mode == filemode.Dir:
			if files, err = listTree(objects, entry.Hash, file.Path+"/", files, seen); err != nil {
				return nil, err
			}
			continue
		case entry.Mode.IsRegular() || entry.Mode == filemode.Executable:
			if file.Size, err = objects.EncodedObjectSize(entry.Hash); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
			file.Read = func() ([]byte, error) { return readBlob(objects, entry.Hash) }
		default:
			file.Irregular = true
		}
		files = append(files, file)
	}
	return files, nil
}
