package cleaning

import (
	"reflect"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/redact"
)

// SkillText returns what applies a redactor to a text of a skill. It spares the line that names the skill, which must agree with its folder.
func SkillText(name string, r *redact.Redactor) func(string) string {
	nameLine := "\nname: " + name + "\n"
	return func(text string) string {
		if before, after, found := strings.Cut(text, nameLine); found && strings.HasPrefix(text, "---") {
			return "---" + r.InSkill(before[len("---"):]) + nameLine + r.InSkill(after)
		}
		return r.InSkill(text)
	}
}

// SkillEdit returns the edit that cleans a skill with these revisions, and whether it changes any of them.
// Everywhere applies to all its text. Distilled applies only to the lines that knack wrote: a rule
// that guesses must not alter what a person wrote or imported, which may be its only copy.
func SkillEdit(name string, revisions []domain.Revision, everywhere, distilled *redact.Redactor) (edit library.Edit, changes bool) {
	cleaned := map[string]string{}
	note := func(text string) string {
		for line := range strings.SplitSeq(text, "\n") {
			if _, seen := cleaned[line]; !seen && line != "name: "+name && line != "---" {
				cleaned[line] = distilled.InSkill(line)
			}
		}
		return text
	}
	for _, rev := range revisions {
		if rev.Topic == domain.RulesTopic {
			continue
		}
		if note(rev.Written); rev.Upstream != nil {
			domain.MapFiles(rev.Upstream.Files, note)
		}
		for _, l := range rev.Lessons {
			if rev.Topic != domain.OwnTopic {
				l.MapText(note)
			}
		}
	}
	all := SkillText(name, everywhere)
	edit = library.TextEdit(func(text string) string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if clean, written := cleaned[line]; written {
				lines[i] = clean
			}
		}
		return all(strings.Join(lines, "\n"))
	})
	edit.Message = func(message string) string { return everywhere.InSkill(distilled.InSkill(message)) }
	return edit, slices.ContainsFunc(revisions, func(rev domain.Revision) bool { return !reflect.DeepEqual(rev, edit.Revision(rev)) })
}
