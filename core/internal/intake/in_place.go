package intake

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// SkillFolders returns dir if it is a skill's folder, and else the skills' folders below it.
// As agents do, it follows links to folders, and leaves hidden ones out.
func SkillFolders(dir string) []string {
	const deepest = 4
	return skillFolders(dir, deepest)
}

func skillFolders(dir string, depth int) (folders []string) {
	if exists(dir, domain.SkillFile) {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir) // a file, or a folder that cannot be read, has no skill for an agent either
	for _, entry := range entries {
		if name := entry.Name(); depth > 0 && !entry.Type().IsRegular() && !strings.HasPrefix(name, ".") && !isLitter(name) {
			folders = append(folders, skillFolders(filepath.Join(dir, name), depth-1)...)
		}
	}
	return folders
}

// ReadFolder returns the one skill in a folder, which may be a link.
func ReadFolder(dir string) Skill {
	files, _, err := Folder(dir)
	if err != nil {
		return Skill{Name: slug(filepath.Base(dir)), Err: err}
	}
	return Read(filepath.Base(dir), files)
}

// Stamp returns a text that changes when a file of the skill in dir does. It is empty if no skill is there.
func Stamp(dir string) string {
	if _, err := os.Lstat(filepath.Join(dir, domain.SkillFile)); err != nil && !errors.Is(err, fs.ErrPermission) {
		return ""
	}
	sum, files := sha256.New(), 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // errors go into the stamp
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case files > mostFiles:
			return fs.SkipAll
		case err != nil:
			fmt.Fprintln(sum, name, err)
		case entry.IsDir() && isLitter(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && !isLitter(entry.Name()):
			files++
			fmt.Fprintln(sum, name, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

// Start returns as much of the start of a folder's SKILL.md as can be read.
func Start(dir string) []byte {
	const most = 64 << 10
	path := filepath.Join(dir, domain.SkillFile)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	start, _ := io.ReadAll(io.LimitReader(file, most))
	return start
}
