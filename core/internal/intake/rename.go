package intake

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// Numbered returns the name of the nth skill that is called name. The first keeps it.
func Numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	suffix := fmt.Sprint("-", n)
	return strings.TrimRight(name[:min(len(name), longestName-len(suffix))], "-") + suffix
}

// Renamed returns the skill under another name, in all its versions.
func (s Skill) Renamed(name string) Skill {
	s.Notes = append(slices.Clip(s.Notes), fmt.Sprintf("its name was %q, which a different skill has", s.Name))
	s.Files, s.Past = withName(s.Files, name), slices.Clone(s.Past)
	for i, v := range s.Past {
		s.Past[i].Files = withName(v.Files, name)
	}
	if s.Trial != nil && s.Trial.Name == s.Name && s.Trial.Err == nil {
		s.Trial = new(s.Trial.Renamed(name))
	}
	s.Scores = maps.Clone(s.Scores)
	for key, use := range s.Scores {
		use.Skill = name
		s.Scores[key] = use
	}
	s.Name = name
	return s
}

var nameLine = lazy.MustCompile(`(?m)^name:.*$`)

// withName changes only the line with the name, if the frontmatter is written in a way that allows it.
func withName(files map[string][]byte, name string) map[string][]byte {
	file := string(files[domain.SkillFile])
	renamed := []byte(file)
	if at := nameLine.FindStringSubmatchIndex(file); at != nil {
		renamed = []byte(file[:at[0]] + "name: " + name + file[at[1]:])
	}
	if doc, err := skillmd.Parse(renamed); err != nil || doc.Name != name {
		doc, _ = skillmd.Parse([]byte(file)) // it has been tidied, and verify refuses what is left if either step fails
		doc.Name = name
		renamed, _ = skillmd.Render(doc)
	}
	files = maps.Clone(files)
	files[domain.SkillFile] = renamed
	return files
}
