package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/core/internal/skillmd"
)

// place is where one copy of a skill is, or would be.
type place struct {
	path string
	// files is nil if there is no copy yet.
	files map[string]disk.SharedFile
	// installed says that knack's own link or copy is in the way.
	installed bool
}

func (pl place) contents() repotext.Files {
	if pl.files == nil {
		return nil
	}
	contents := repotext.Files{}
	for name, file := range pl.files {
		contents[name] = file.Text
	}
	return contents
}

func (p *planner) planSkills() error {
	var dirs []string
	for _, rel := range repotext.SkillFolders {
		// One folder is often a link to the other.
		if dir, ok := p.resolve(rel); ok && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	skills := map[string]repotext.Skill{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // a folder that cannot be read fails when it is written
		for _, entry := range entries {
			if IsExported(filepath.Join(dir, entry.Name())) {
				skills[entry.Name()] = repotext.Skill{Name: entry.Name()}
			}
		}
	}
	for _, s := range p.Export.Skills {
		skills[s.Name] = s
	}
	merge, places := repotext.SkillMerge{Key: p.Key, There: map[string][]repotext.Files{}}, map[string][]place{}
	for _, name := range lists.SortedKeys(skills) {
		found, err := p.placesOf(skills[name], dirs)
		if err != nil {
			return err
		}
		for _, pl := range found {
			if pl.files != nil {
				merge.There[name] = append(merge.There[name], pl.contents())
			}
		}
		places[name] = found
	}
	for _, name := range lists.SortedKeys(skills) {
		if _, held := p.Held[name]; skills[name].Files != nil || !held && !p.HoldAll {
			p.planSkill(merge, skills[name], places[name])
		}
	}
	return nil
}

// placesOf returns the places of a skill. There are none if the person has another skill of its name in either folder,
// since an agent that reads both would pick one at random.
func (p *planner) placesOf(s repotext.Skill, dirs []string) (places []place, _ error) {
	for _, dir := range dirs {
		pl := place{path: filepath.Join(dir, s.Name)}
		resolved := disk.RealPath(pl.path)
		var err error
		switch {
		case disk.Absent(pl.path):
		case p.Installed(pl.path):
			pl.installed = true
		case resolved != pl.path && filepath.Base(resolved) == s.Name && slices.Contains(dirs, filepath.Dir(resolved)):
			continue // the person's link to the other copy
		default:
			pl.files, err = readSkill(pl.path)
		}
		if errors.Is(err, errNotOurs) {
			if s.Files != nil {
				p.warn(pl.path, "%v, so knack's skill of that name is not exported; rename or remove it to export knack's", err)
			}
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		places = append(places, pl)
	}
	return places, nil
}

var errNotOurs = errors.New("this is not a folder of plain files that knack wrote")

// readSkill reads a folder whose SKILL.md has knack's marker. It returns nil for an empty folder.
func readSkill(dir string) (map[string]disk.SharedFile, error) {
	file := readSkillFile(dir)
	_, marker := skillmd.CutMarker(file)
	files := map[string]disk.SharedFile{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"__pycache__", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), entry.Name() == ".DS_Store", strings.HasSuffix(path, disk.TempSuffix):
			return nil
		case marker.Name == "" || !entry.Type().IsRegular():
			return errNotOurs
		}
		files[filepath.ToSlash(path[len(dir)+1:])], err = disk.ReadShared(path)
		return err
	})
	if err != nil || len(files) == 0 {
		return nil, err
	}
	if err := repotext.Mergeable(string(file)); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, domain.SkillFile), err)
	}
	return files, nil
}

func (p *planner) planSkill(merge repotext.SkillMerge, s repotext.Skill, places []place) {
	var results []repotext.Files
	leftOut := ""
	for _, pl := range places {
		there := pl.contents()
		if there == nil && s.Files == nil {
			continue
		} else if others := merge.There[s.Name]; there == nil && len(others) > 0 {
			there = others[0] // a new copy starts as the one that the checkout has
		}
		merged := merge.Into(there, s)
		p.setFolder(pl, merged.Files, s)
		if merged.LeftOut {
			leftOut = pl.path
		}
		if merged.Files != nil && s.Files != nil {
			results, p.kept = append(results, merged.Files), append(p.kept, filepath.Join(pl.path, domain.SkillFile))
		}
	}
	if len(results) == 0 {
		return
	}
	p.Plan.Skills = append(p.Plan.Skills, s.Name)
	if leftOut != "" {
		p.warn(leftOut, "someone else wrote or changed this, so it lacks some of your skill's text or files; `knack import` it to review their version")
	}
	if !maps.EqualFunc(results[0], results[len(results)-1], repotext.SameText) {
		p.warn(places[0].path, "this differs from %s, so agents get different text; make the two agree, or delete one and export again", places[len(places)-1].path)
	}
}

// setFolder adds the changes that make a place hold the files. SKILL.md is written first and removed last, so that a
// folder in which an export was cut short is still known by its marker.
func (p *planner) setFolder(pl place, files repotext.Files, s repotext.Skill) {
	if pl.installed && files != nil {
		p.Replaced = append(p.Replaced, pl.path)
	}
	others := slices.DeleteFunc(lists.Union(lists.SortedKeys(files), lists.SortedKeys(pl.files)), func(name string) bool { return name == domain.SkillFile })
	names := append([]string{domain.SkillFile}, others...)
	if files == nil {
		slices.Reverse(names)
	}
	for _, name := range names {
		path, was := filepath.Join(pl.path, filepath.FromSlash(name)), pl.files[name]
		content, stays := files[name]
		mode := was.Perm
		if !was.Exists || s.Executable.Has(name) && mode&0o100 == 0 && runtime.GOOS != "windows" {
			mode = s.Executable.Mode(name)
		}
		if stays {
			p.setFile(path, was, content, mode)
		} else if was.Exists {
			p.Changes = append(p.Changes, Change{Path: path, Remove: true})
		}
	}
}
