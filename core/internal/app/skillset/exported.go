package skillset

import (
	"maps"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/repo/repotext"
)

// ForRepo returns a version as a repository is to hold it, and its rules. Both lack any lesson about this machine.
func (v Version) ForRepo(name string) (s repotext.Skill, rules []repotext.Rule) {
	s = repotext.Skill{Name: name, Files: maps.Clone(v.Files), Executable: v.Executable, Lessons: map[string]domain.Lesson{}}
	if v.IsImported() {
		s.Arrived = v.Imported.Files
	}
	for _, l := range v.Lessons {
		switch _, line := LineOf(v.Revision, l); {
		case line == "":
		case l.Personal:
			s.Files = WithLine(s.Files, line, "")
			delete(s.Files, l.File.Path)
		default:
			if s.Lessons[line] = l; l.Kind == domain.Rule {
				rules = append(rules, repotext.Rule{Text: bullet.Whole(string(v.Files[domain.SkillFile]), line), Lesson: l})
			}
		}
	}
	for _, l := range v.HandWrittenRules() {
		rules = append(rules, repotext.Rule{Text: l.Text, Lesson: l})
	}
	return s, rules
}
