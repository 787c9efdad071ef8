package bundle

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Folders returns each skill's files below prefix and its name. Those of one skill make a .skill file.
func Folders(prefix string, skills []Skill) Files {
	files := Files{}
	for _, s := range skills {
		for path, content := range s.Files {
			files[prefix+s.Name+"/"+path] = content
		}
	}
	return files
}

// Executables returns the paths of the skills' executable files in a layout that gives each skill a folder of its name.
func Executables(layout Files, skills []Skill) (paths []string) {
	for _, s := range skills {
		for _, own := range s.Executable {
			for path := range layout {
				if strings.HasSuffix("/"+path, "/"+s.Name+"/"+own) && bytes.Equal(layout[path], s.Files[own]) {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

type marketplace struct {
	Name  string `json:"name"`
	Owner struct {
		Name string `json:"name"`
	} `json:"owner"`
	Metadata struct {
		Description string `json:"description"`
	} `json:"metadata"`
	Plugins []plugin `json:"plugins"`
}

type plugin struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Source      string `json:"source"`
	Strict      bool   `json:"strict"`
}

// Marketplace returns the files of a plugin marketplace. Each project is a
// plugin with a folder of its own, so that installing one brings no other's skills.
func Marketplace(skills []Skill) (Files, error) {
	byProject := map[string][]Skill{}
	for _, s := range skills {
		project := cmp.Or(s.Project, s.Folder, "any project")
		byProject[project] = append(byProject[project], s)
	}
	m, files := marketplace{Name: "knack"}, Files{}
	m.Owner.Name, m.Metadata.Description = "knack", "Skills learnt from the logs of coding agents"
	for _, project := range slices.Sorted(maps.Keys(byProject)) {
		name := pluginName(project)
		if name == "" || slices.ContainsFunc(m.Plugins, func(p plugin) bool { return p.Name == name }) {
			name = cmp.Or(name, "project") + "-" + strings.TrimPrefix(Digest([]byte(project)), "sha256:")[:8]
		}
		m.Plugins = append(m.Plugins, plugin{Name: name, Description: "Skills for " + project, Source: "./plugins/" + name})
		maps.Copy(files, Folders("plugins/"+name+"/skills/", byProject[project]))
	}
	var err error
	files[".claude-plugin/marketplace.json"], err = encodeJSON(m)
	return files, err
}

// pluginName returns a project's ID without its host, in kebab case.
func pluginName(project string) string {
	_, rest, _ := strings.Cut(project, "/")
	return strings.Join(strings.FieldsFunc(strings.ToLower(cmp.Or(rest, project)), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
}
