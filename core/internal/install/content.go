package install

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
)

// content maps slash-separated paths below a folder to their bytes. A single
// file is the one path [itself].
type content map[string][]byte

const itself = "."

// sums holds, for each path of a content, the hashes of what knack may have
// written there: two while it is being replaced.
type sums map[string][]string

func sum(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:])
}

func (c content) sums() sums {
	s := sums{}
	for name, data := range c {
		s[name] = []string{sum(data)}
	}
	return s
}

func (s sums) or(other sums) sums {
	both := sums{}
	for _, name := range lists.Union(lists.SortedKeys(s), lists.SortedKeys(other)) {
		both[name] = lists.Union(s[name], other[name])
	}
	return both
}

// holdsBelow reports whether a folder of that name holds any of the files.
func (s sums) holdsBelow(folder string) bool {
	return slices.ContainsFunc(lists.SortedKeys(s), func(name string) bool {
		return folder == itself || strings.HasPrefix(name, folder+"/")
	})
}

// survey sorts what lies at a path by who wrote it.
type survey struct {
	root string
	// ours has the hash of each file that is as knack wrote it.
	ours map[string]string
	// edited are in the way of knack's files, and added lie beside them.
	edited, added []string
	// litter is nobody's work.
	litter []string
}

func surveyPath(root string, known sums) (survey, error) {
	s := survey{root: root, ours: map[string]string{}}
	if disk.Absent(root) {
		return s, nil
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, err := filepath.Rel(root, path)
		if err != nil {
			return err
		}
		name := filepath.ToSlash(rel)
		switch {
		case entry.IsDir() && name == itself && known[itself] != nil:
			s.edited = append(s.edited, name)
			return fs.SkipDir
		case entry.IsDir():
		case known[name] != nil && entry.Type().IsRegular():
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			if hash := sum(data); slices.Contains(known[name], hash) {
				s.ours[name] = hash
			} else {
				s.edited = append(s.edited, name)
			}
		case known[name] != nil || known.holdsBelow(name):
			s.edited = append(s.edited, name)
		case strings.HasSuffix(name, disk.TempSuffix) || entry.Name() == ".DS_Store":
			s.litter = append(s.litter, name)
		default:
			s.added = append(s.added, name)
		}
		return nil
	})
	return s, err
}

func (s survey) path(name string) string { return filepath.Join(s.root, name) }

func (s survey) untouched() bool { return len(s.edited) == 0 && len(s.added) == 0 }

// shows reports whether knack's files there are exactly c.
func (s survey) shows(c content) bool {
	for name, data := range c {
		if s.ours[name] != sum(data) {
			return false
		}
	}
	return len(s.ours) == len(c)
}

// lacksExecutableBit is false on Windows, which has no such bit.
func (s survey) lacksExecutableBit(name string) bool {
	info, err := os.Lstat(s.path(name))
	return err == nil && info.Mode()&0o100 == 0 && runtime.GOOS != "windows"
}

// replace turns knack's files into c, and with no c removes them. Each file
// changes atomically, so an agent never finds the skill missing.
func (s survey) replace(c content, executable ...string) error {
	for _, name := range slices.Concat(s.litter, lists.SortedKeys(s.ours)) {
		if _, stays := c[name]; !stays {
			if err := disk.RemoveFile(s.path(name)); err != nil {
				return err
			}
		}
	}
	s.removeEmptyFolders()
	for _, name := range lists.SortedKeys(c) {
		if s.ours[name] != sum(c[name]) || slices.Contains(executable, name) && s.lacksExecutableBit(name) {
			if err := disk.WriteFile(s.path(name), c[name], domain.Executables(executable).Mode(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s survey) removeEmptyFolders() {
	var folders []string
	_ = filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		disk.RemoveEmptyFolder(folder)
	}
}
