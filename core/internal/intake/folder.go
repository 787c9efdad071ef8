package intake

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knack/knack/core/internal/domain"
)

const mostListed = 200_000

// Folder lists the files below dir. It follows no link, since one in a clone
// may point at anything. It returns apart the links to skills, and the folders that it could not read.
func Folder(dir string) (files []domain.Listed, passed []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil && name == ".":
			return err
		case err != nil:
			passed = append(passed, path+" cannot be read")
			// The skill that it is in, if any, is not whole.
			files = append(files, domain.Listed{Path: name, Read: func() ([]byte, error) { return nil, err }})
			return nil //nolint:nilerr // it holds up no other skill
		case entry.IsDir() && isLitter(entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case len(files) == mostListed:
			return fmt.Errorf("it has more than %d files", mostListed)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if entry.Type() == fs.ModeSymlink && exists(path, domain.SkillFile) {
			if target, err := filepath.EvalSymlinks(path); err == nil && !domain.Within(dir, target) {
				passed = append(passed, path+" is a link, and is not followed; to import it, name "+target)
			}
		}
		files = append(files, domain.Listed{
			Path: name, Size: info.Size(), Irregular: !info.Mode().IsRegular(), Executable: info.Mode()&0o100 != 0,
			Read: func() ([]byte, error) { return os.ReadFile(path) },
		})
		return nil
	})
	return files, passed, err
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}
