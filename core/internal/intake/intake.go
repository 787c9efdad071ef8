// Package intake finds the skills in a folder, an archive or a commit, and
// brings each into the form that the library keeps. It judges none of them.
package intake

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
)

// The limits on one skill, and on all of a source's.
const (
	mostFiles       = 1000
	mostSkillBytes  = 8 << 20
	mostSourceBytes = 128 << 20
)

// Skill is a skill on its way in.
type Skill struct {
	Name string
	// Path is its folder in the source.
	Path       string
	Files      map[string][]byte
	Executable domain.Executables
	Project    string
	Lessons    []domain.Lesson
	// Notes say what was changed or left out, and Holds why it must wait for a person.
	Notes, Holds []string
	// Exported says that knack exported it to a repository, whose project it belongs to.
	Exported bool
	// Err says why it cannot be imported.
	Err error

	// Past holds its earlier versions, oldest first, and Trial the version that was on trial.
	Past       []Version
	Trial      *Skill
	Frozen     bool
	Candidates domain.Buffer
	// Scores holds its uses, by a key that is the same at each import.
	Scores map[string]domain.Use
}

// Version is an earlier version of a skill.
type Version struct {
	Files      map[string][]byte
	Executable domain.Executables
	Lessons    []domain.Lesson
	Message    string
	Time       time.Time
}

// Find returns the skills among files, by name: each folder that has a SKILL.md,
// at any depth, unless it is a part of another skill. One at the top that gives no name is called top. Different skills may share a name.
func Find(top string, files []domain.Listed) ([]Skill, error) {
	folders := foldersOfSkills(files)
	var total int64
	for _, f := range files {
		if dir, ok := nearest(folders, f.Path); ok {
			f.Path = strings.TrimPrefix(f.Path, dir+"/")
			folders[dir] = append(folders[dir], f)
		}
	}
	var skills []Skill
	for _, dir := range slices.SortedFunc(maps.Keys(folders), byProminence) {
		s := Read(path.Base(path.Join(top, dir)), folders[dir])
		s.Path = dir
		for _, content := range s.Files {
			total += int64(len(content))
		}
		if total > mostSourceBytes {
			return nil, fmt.Errorf("its skills hold more than %d MiB", mostSourceBytes>>20)
		}
		// A repository often has a copy of each skill for each agent.
		if s.Err != nil || !slices.ContainsFunc(skills, func(other Skill) bool { return maps.EqualFunc(s.Files, other.Files, slices.Equal) }) {
			skills = append(skills, s)
		}
	}
	slices.SortStableFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return skills, nil
}

// foldersOfSkills returns a map with an empty entry for each skill's folder. A SKILL.md inside another skill, such as a
// template, is one of that skill's files.
func foldersOfSkills(files []domain.Listed) map[string][]domain.Listed {
	skillFiles := map[string]domain.Listed{}
	for _, f := range files {
		if dir := path.Dir(f.Path); isSkillFile(path.Base(f.Path)) && !slices.ContainsFunc(strings.Split(dir, "/"), isLitter) {
			f.Path = path.Base(f.Path)
			skillFiles[dir] = f
		}
	}
	depth := func(dir string) int { return strings.Count(path.Join("top", dir), "/") }
	folders := map[string][]domain.Listed{}
	// A file that is only called skill.md, such as a page of notes, must not take in the skills below it.
	isSkill := map[string]bool{}
	for _, dir := range slices.SortedFunc(maps.Keys(skillFiles), func(a, b string) int { return depth(a) - depth(b) }) {
		outer, nested := nearest(folders, dir)
		if _, read := isSkill[outer]; nested && !read {
			isSkill[outer] = Read("outer", []domain.Listed{skillFiles[outer]}).Err == nil
		}
		if !nested || !isSkill[outer] || holdsCollection(strings.TrimPrefix(dir, outer+"/")) {
			folders[dir] = nil
		}
	}
	return folders
}

// holdsCollection reports whether a path within a skill leads to where a repository keeps its other skills.
func holdsCollection(dir string) bool {
	first, _, _ := strings.Cut(dir, "/")
	return first == "skills" || first == "plugins" || strings.HasPrefix(first, ".")
}

// nearest returns the innermost of the folders that holds a file.
func nearest(folders map[string][]domain.Listed, file string) (string, bool) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if _, ok := folders[dir]; ok || dir == path.Dir(dir) {
			return dir, ok
		}
	}
}

// byProminence puts hidden folders last, and deep ones late.
func byProminence(a, b string) int {
	hidden := func(dir string) int { return strings.Count("/"+dir, "/.") }
	return cmp.Or(cmp.Compare(hidden(a), hidden(b)), cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
}

func isSkillFile(file string) bool { return strings.EqualFold(file, domain.SkillFile) }

// isLitter reports whether a file or folder is one that tools leave behind.
func isLitter(name string) bool {
	return slices.Contains([]string{".git", "node_modules", "__pycache__", "__MACOSX", "Thumbs.db", ".DS_Store", ".canary", ".knack"}, name) ||
		strings.HasPrefix(name, "._") || strings.HasSuffix(name, ".pyc")
}

// Read returns the skill that files make up. It is called folder unless it gives a name.
func Read(folder string, files []domain.Listed) Skill {
	s := Skill{Name: slug(folder), Files: map[string][]byte{}}
	files = s.ownFiles(files)
	if s.Err = checkListing(files); s.Err != nil {
		return s
	}
	for _, f := range files {
		content, err := f.Read()
		if err != nil {
			s.Err = fmt.Errorf("read %s: %w", f.Path, err)
			return s
		}
		if isSkillFile(f.Path) && s.Files[domain.SkillFile] == nil {
			text, ok := decode(content)
			if !ok {
				s.Err = fmt.Errorf("%s is not UTF-8 text; save it as that", f.Path)
				return s
			}
			f.Path, content = domain.SkillFile, text
		}
		if s.Files[f.Path] = content; f.Executable {
			s.Executable = append(s.Executable, f.Path)
		}
	}
	s.Executable = s.Executable.Credible(s.Files)
	s.Err = s.tidy()
	return s
}

// ownFiles returns the files that belong to the skill, and notes any others that the person might miss.
func (s *Skill) ownFiles(files []domain.Listed) []domain.Listed {
	inXskill := slices.ContainsFunc(files, func(f domain.Listed) bool { return f.Path == candidatesFile || f.Path == scoresFile })
	return slices.DeleteFunc(slices.Clone(files), func(f domain.Listed) bool {
		top, _, nested := strings.Cut(f.Path, "/")
		var note string
		switch {
		case slices.ContainsFunc(strings.Split(f.Path, "/"), isLitter), strings.HasPrefix(top, ".git"), inXskill && strings.HasPrefix(top, "."):
			return true
		case nested && strings.HasPrefix(top, "."):
			note = top + " is left out: agents look for settings and plugins in a hidden folder"
		case path.Base(f.Path) == ".env":
			note = f.Path + " is left out: such a file holds its author's secrets"
		default:
			return false
		}
		if !slices.Contains(s.Notes, note) {
			s.Notes = append(s.Notes, note)
		}
		return true
	})
}

func checkListing(files []domain.Listed) error {
	var size int64
	for _, f := range files {
		if size += f.Size; f.Irregular {
			return fmt.Errorf("%s is a link or a special file; put a plain copy in its place", f.Path)
		}
	}
	if len(files) > mostFiles || size > mostSkillBytes {
		return fmt.Errorf("it has %d files of %d bytes, and a skill may have %d files of %d MiB", len(files), size, mostFiles, mostSkillBytes>>20)
	}
	return nil
}

// List lists files that are in memory.
func List(files map[string][]byte, executable ...string) []domain.Listed {
	var listed []domain.Listed
	for _, name := range slices.Sorted(maps.Keys(files)) {
		listed = append(listed, domain.Listed{
			Path: name, Size: int64(len(files[name])), Executable: slices.Contains(executable, name),
			Read: func() ([]byte, error) { return files[name], nil },
		})
	}
	return listed
}
