package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
)

// RewriteEdits applies change to the text of a skill where installing would not replace it:
// in the folders that the person has edited, and in those that were kept aside for them.
func (in *Installer) RewriteEdits(skill string, change func(string) string) error {
	var folders []string
	for _, e := range in.Edits() {
		if e.Skill == skill {
			folders = append(folders, e.Path)
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	aside := filepath.Join(in.opts.Dir, "edited")
	entries, err := os.ReadDir(aside)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	numbered := regexp.MustCompile(`^` + regexp.QuoteMeta(skill) + `(?:-\d+)?$`)
	for _, entry := range entries {
		if entry.IsDir() && numbered.MatchString(entry.Name()) {
			folders = append(folders, filepath.Join(aside, entry.Name()))
		}
	}
	for _, folder := range folders {
		err = errors.Join(err, rewriteFolder(folder, change))
	}
	return err
}

func rewriteFolder(folder string, change func(string) string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || inGitFolder(name) {
			return err
		}
		path := filepath.Join(folder, name)
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(path)
		changed := domain.MapFiles(map[string][]byte{name: content}, change)[name]
		if err != nil || bytes.Equal(changed, content) {
			return err
		}
		if err := disk.WriteFile(path, changed, info.Mode().Perm()); err != nil {
			return err
		}
		return os.Chtimes(path, info.ModTime(), info.ModTime()) // an edit that had settled still has
	})
}
