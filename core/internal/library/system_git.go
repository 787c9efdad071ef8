package library

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// fetchWithGit is [Fetch] through the git program. The clone is bare, so no hook or filter of the repository runs.
func fetchWithGit(ctx context.Context, url, ref string) ([]domain.Listed, error) {
	dir, err := os.MkdirTemp("", "knack-import-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"clone", "--quiet", "--bare", "--template=", "--single-branch", "--no-tags", "--depth=1"}
	if ref != "" {
		args = append(args, "--branch="+ref)
	}
	if _, err := runGit(ctx, dir, "", append(args, "--", url, ".")...); err != nil {
		return nil, err
	}
	listing, err := runGit(ctx, dir, "", "--git-dir=.", "ls-tree", "-r", "-z", "--long", "HEAD")
	if err != nil {
		return nil, err
	}
	files, blobs, err := parseListing(string(listing))
	if err != nil {
		return nil, err
	}
	batch, err := runGit(ctx, dir, blobs, "--git-dir=.", "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	// Each blob comes as a header line, its content and a line end.
	r := bufio.NewReader(bytes.NewReader(batch))
	for i, file := range files {
		if file.Irregular {
			continue
		}
		content := make([]byte, file.Size+1)
		if _, err = r.ReadString('\n'); err == nil {
			_, err = io.ReadFull(r, content)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file.Path, err)
		}
		files[i].Read = func() ([]byte, error) { return content[:file.Size], nil }
	}
	return files, nil
}

// parseListing reads the output of `git ls-tree`. Blobs has the ID of each regular file on a line.
func parseListing(listing string) (files []domain.Listed, blobs string, err error) {
	var ids strings.Builder
	var total int64
	for entry := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		head, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head) // mode, type, ID and size
		if len(fields) != 4 || !fs.ValidPath(path) {
			return nil, "", fmt.Errorf("the path %q leaves its folder", path)
		}
		file := domain.Listed{Path: path, Irregular: !strings.HasPrefix(fields[0], "100"), Executable: fields[0] == "100755"}
		if !file.Irregular {
			if file.Size, err = strconv.ParseInt(fields[3], 10, 64); err != nil {
				return nil, "", fmt.Errorf("read %s: %w", path, err)
			}
			ids.WriteString(fields[2] + "\n")
		}
		if total += file.Size; total > mostFetchedBytes || len(files) == mostTreeEntries {
			return nil, "", errTooLarge
		}
		files = append(files, file)
	}
	return files, ids.String(), nil
}

// otherRepository holds the variables that would point git at another repository, as they do when knack runs in a git hook.
var otherRepository = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}

// runGit runs git in dir. It allows no transport that runs a program named in the URL, and asks for no password.
func runGit(ctx context.Context, dir, input string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, strings.NewReader(input), time.Second
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(otherRepository, name)
	}), "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh", "GIT_TERMINAL_PROMPT=0")
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("it is not installed, and some repositories need it, such as those on Azure DevOps or with SHA-256")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	return out, err
}
