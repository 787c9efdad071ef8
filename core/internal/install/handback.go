package install

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/skillmd"
)

// OwnSkill is a skill that the person had before they imported it.
type OwnSkill struct {
	Name string
	// Files is nil if the library cannot be read.
	Files      map[string][]byte
	Executable domain.Executables
	// Folder is where they kept it, or empty if that is not known.
	Folder string
}

// handBack adds the steps that leave a plain copy of a skill, unless the person still has the original.
// The copy goes where the original was if agents read that folder, and else wherever the skill was installed.
func (r *reconciler) handBack(s OwnSkill) {
	removed := func(path string) bool {
		return slices.ContainsFunc(r.steps, func(s step) bool { return s.Action == Remove && s.Path == path })
	}
	var paths []string
	if s.Folder != "" {
		folder := disk.RealParent(s.Folder)
		switch skills := filepath.Dir(s.Folder); {
		case !removed(folder) && !disk.Absent(filepath.Join(folder, domain.SkillFile)):
			return
		case removed(folder), disk.Absent(folder) && filepath.Base(skills) == "skills" && disk.IsFolder(filepath.Dir(skills)):
			paths = []string{folder}
		}
	}
	if paths == nil {
		paths = slices.DeleteFunc(lists.SortedKeys(r.old), func(path string) bool {
			return r.old[path].Kind != skillKind || r.old[path].skill() != s.Name || !removed(path)
		})
	}
	if s.Files = r.latestFiles(s); s.Files == nil {
		return
	}
	for _, path := range paths {
		during := r.old[path]
		during.Skills = []string{s.Name}
		r.addStep(Copy, path, during, func() error { return writePlainCopy(path, s.Files, s.Executable) })
	}
}

// latestFiles returns a skill as agents have it, if that was edited or the library cannot give it.
func (r *reconciler) latestFiles(s OwnSkill) map[string][]byte {
	for _, path := range lists.SortedKeys(r.old) {
		rec := r.old[path]
		if rec.Kind != renderedKind && rec.Kind != skillKind || rec.skill() != s.Name || len(rec.Sums) == 0 {
			continue
		}
		found, err := surveyPath(path, rec.Sums)
		if err != nil {
			continue // taking it back reports that
		}
		if e, changed, err := found.edit(s.Name); err == nil && (changed || s.Files == nil) && e.Files[domain.SkillFile] != nil {
			files := map[string][]byte{}
			maps.Copy(files, s.Files)
			maps.Copy(files, e.Files)
			files[domain.SkillFile], _ = skillmd.CutMarker(files[domain.SkillFile])
			return files
		}
	}
	return s.Files
}

// writePlainCopy writes the files that a folder lacks. SKILL.md comes last, so that a copy which was cut short is made again.
func writePlainCopy(dir string, files map[string][]byte, executable domain.Executables) error {
	others := slices.DeleteFunc(lists.SortedKeys(files), func(name string) bool { return name == domain.SkillFile || !isLocal(name) })
	for _, name := range append(others, domain.SkillFile) {
		perm := executable.Mode(name)
		if len(executable) == 0 && bytes.HasPrefix(files[name], []byte("#!")) { // the modes may not be on record
			perm = 0o755
		}
		if path := filepath.Join(dir, filepath.FromSlash(name)); disk.Absent(path) {
			if err := disk.WriteFile(path, files[name], perm); err != nil {
				return err
			}
		}
	}
	return nil
}
