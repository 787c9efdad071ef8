package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

const renderedFolder = "rendered"

// rendered is a skill as agents see it.
type rendered struct {
	adapter.Skill
	marker     string
	files      content
	executable domain.Executables
	// dir is the folder in knack's home that links point at.
	dir string
	// committed says that dir is the skill's folder in a checkout instead.
	committed bool
	adopted   *domain.Adopted
}

// hasResources reports whether a skill has files for an agent to open after loading it. Such a skill is copied: agents
// resolve a link before they open a file, and refuse one that leads out of the project.
func (r *rendered) hasResources() bool {
	for name := range r.files {
		if name != domain.SkillFile && !strings.HasPrefix(name, ".") {
			return true
		}
	}
	return false
}

func (o Options) renderedDir() string { return disk.RealPath(filepath.Join(o.Dir, renderedFolder)) }

func render(s Skill, renderedDir string) (*rendered, error) {
	if !isLocal(s.Name) || strings.Contains(s.Name, "/") {
		return nil, errors.New("its name is not that of a folder")
	}
	if s.Adopted != nil && (!isLocal(s.Adopted.Name) || strings.Contains(s.Adopted.Name, "/")) {
		return nil, errors.New("the name that it was adopted by is not that of a folder")
	}
	for name := range s.Files {
		if !isLocal(name) {
			return nil, fmt.Errorf("path %q is outside its folder", name)
		}
	}
	if _, ok := s.Files[domain.SkillFile]; !ok {
		return nil, errors.New("it has no " + domain.SkillFile)
	}
	marker := adapter.Marker{Name: s.Name, Side: string(s.Side), SHA: s.Commit}
	files := maps.Clone(s.Files)
	files[domain.SkillFile] = skillmd.WithMarker(files[domain.SkillFile], marker)
	doc, err := skillmd.Parse(files[domain.SkillFile])
	if err != nil {
		return nil, err
	}
	return &rendered{
		Skill:      adapter.Skill{Name: s.Name, Description: doc.Description, Body: doc.Body, Side: marker.Side, SHA: marker.SHA},
		marker:     marker.String(),
		files:      files,
		executable: s.Executable.In(files),
		dir:        filepath.Join(renderedDir, s.Name),
		adopted:    s.Adopted,
	}, nil
}

// addedByAdapter returns a proposed file without the skills' own text, which has been verified or approved already.
func addedByAdapter(file string, skills []*rendered) string {
	for _, s := range skills {
		body, _ := skillmd.CutMarker([]byte(s.Body))
		for _, own := range []string{strings.TrimSpace(string(body)), strings.TrimSpace(s.Description)} {
			if own != "" {
				file = strings.ReplaceAll(file, own+"\n", "\n")
			}
		}
	}
	return file
}

// isLocal reports whether a slash-separated path stays below a folder on every system.
func isLocal(name string) bool {
	return name != itself && fs.ValidPath(name) && filepath.IsLocal(name) &&
		!strings.ContainsAny(name, "\\:\x00\r\n") && !strings.HasSuffix(name, disk.TempSuffix) && !inGitFolder(name)
}

func inGitFolder(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}
