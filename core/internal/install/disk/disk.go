// Package disk holds the file operations that installing and setup share. Each is safe to kill and to repeat.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/knack/knack/core/internal/atomicfile"
)

// TempSuffix is fixed, so that the ledger accounts for a file that a kill leaves.
const TempSuffix = ".knack-tmp"

// WriteFile replaces a file in one step, and makes its folder if need be.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := RemoveIfThere(path + TempSuffix); err != nil {
		return err
	}
	return atomicfile.WriteVia(path+TempSuffix, path, data, perm)
}

// RemoveFile removes a file, and the temporary file that a killed [WriteFile] may have left.
func RemoveFile(path string) error {
	return errors.Join(RemoveIfThere(path+TempSuffix), RemoveIfThere(path))
}

// RemoveIfThere removes path, unless it is absent already.
func RemoveIfThere(path string) error {
	if Absent(path) {
		return nil
	}
	return os.Remove(path)
}

// RemoveEmptyFolder reports whether there is no folder at path any more.
func RemoveEmptyFolder(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return true
	}
	return os.Remove(path) == nil
}

// Absent is false for a dangling link, and for a path that cannot be examined.
func Absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// IsFolder reports whether path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// SharedFile is a file of the person's in which knack has a few lines.
type SharedFile struct {
	Text   []byte
	Perm   fs.FileMode
	Exists bool
}

// ReadShared reads a file of the person's, which may be absent. It refuses anything but a regular file.
func ReadShared(path string) (SharedFile, error) {
	if Absent(path) {
		return SharedFile{Perm: 0o644}, nil
	}
	info, err := os.Lstat(path)
	if err != nil {
		return SharedFile{}, err
	}
	if !info.Mode().IsRegular() {
		return SharedFile{}, fmt.Errorf("%s is not a regular file", path)
	}
	text, err := os.ReadFile(path)
	return SharedFile{Text: text, Perm: info.Mode().Perm(), Exists: true}, err
}

// RealPath resolves the links in an absolute path that need not exist, dangling
// ones too. A loop stays unresolved, for the write to fail on.
func RealPath(path string) string {
	const maxLinks = 40
	rest := ""
	for links := 0; links < maxLinks; {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		}
		parent := filepath.Dir(path)
		if target, err := os.Readlink(path); err == nil {
			links++
			if path = filepath.Clean(target); !filepath.IsAbs(target) {
				parent, _ = filepath.EvalSymlinks(parent)
				path = filepath.Join(parent, target)
			}
			continue
		}
		if parent == path {
			break
		}
		path, rest = parent, filepath.Join(filepath.Base(path), rest)
	}
	return filepath.Join(path, rest)
}

// RealParent resolves all of path but its last name.
func RealParent(path string) string {
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether path is dir or below it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
