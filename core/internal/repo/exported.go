package repo

import (
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/repo/repotext"
)

// IsExported reports whether a folder is an exported skill, and not a link to one.
func IsExported(dir string) bool { return repotext.IsExported(readSkillFile(dir)) }

// ExportedBeside reports whether another worktree of a checkout has an exported skill at the place of path.
func ExportedBeside(c checkout.Checkout, path string) bool {
	rel, err := filepath.Rel(c.Root, path)
	if c.Root == "" || err != nil || disk.Absent(filepath.Join(c.CommonDir, "worktrees")) {
		return false
	}
	return slices.ContainsFunc(c.Worktrees(), func(root string) bool { return root != c.Root && IsExported(filepath.Join(root, rel)) })
}

// readSkillFile returns the SKILL.md in a folder, unless either is a link.
func readSkillFile(dir string) []byte {
	if disk.RealPath(dir) != dir {
		return nil
	}
	file, _ := disk.ReadShared(filepath.Join(dir, domain.SkillFile)) // what cannot be read has no marker
	return file.Text
}

// ExportedCopies returns each exported SKILL.md that a checkout has for a skill.
func ExportedCopies(root, name string) (files [][]byte) {
	for _, rel := range repotext.SkillFolders {
		dir := filepath.Join(root, filepath.FromSlash(rel), name)
		if disk.Absent(dir) {
			continue
		}
		if dir = disk.RealParent(dir); isInWorkTree(root, dir) {
			if file := readSkillFile(dir); repotext.IsExported(file) {
				files = append(files, file)
			}
		}
	}
	return files
}
