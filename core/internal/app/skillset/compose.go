package skillset

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/merge"
	"github.com/knack/knack/core/internal/skillmd"
)

// WrittenFiles returns the files of a revision as knack wrote them.
func WrittenFiles(p domain.Provenance) map[string][]byte {
	if p.Upstream != nil {
		return p.Upstream.Files
	}
	files := map[string][]byte{domain.SkillFile: []byte(p.Written)}
	for _, l := range p.Lessons {
		if l.File.Path != "" {
			files[l.File.Path] = []byte(l.File.Content)
		}
	}
	return files
}

// Edited reports whether a version differs from what knack wrote.
func (v Version) Edited() bool {
	return (v.Written != "" || v.Upstream != nil) && !maps.EqualFunc(v.Files, WrittenFiles(v.Provenance), bytes.Equal)
}

// WrittenDescription returns the description as knack wrote it, before any hand edit.
func (v Version) WrittenDescription() string {
	doc, _ := skillmd.Parse([]byte(v.Written)) // a file that does not parse has none
	return doc.Description
}

// Compose writes a draft, and carries over the person's edits to an earlier
// version. In a conflict their text stays, unless overrule is set.
func Compose(d Draft, earlier Version, overrule bool) (rev domain.Revision, conflicts int, err error) {
	if earlier.Edited() {
		// A new count in a line that the person has edited is not worth a conflict.
		d.Lessons = slices.Clone(d.Lessons)
		for i, l := range d.Lessons {
			if j := slices.IndexFunc(earlier.Lessons, l.Says); j >= 0 {
				d.Lessons[i].Sessions, d.Lessons[i].Last = earlier.Lessons[j].Sessions, earlier.Lessons[j].Last
			}
		}
	}
	file, err := skillmd.Render(distill.Write(d.Skill, d.Project.Name, d.Topic))
	rev.Provenance = domain.Provenance{Project: d.Project.ID, Topic: d.Key, Lessons: d.Lessons, Written: string(file), Imported: earlier.Imported}
	if rev.Files = WrittenFiles(rev.Provenance); earlier.Edited() {
		rev.Files, conflicts = MergeFiles(WrittenFiles(earlier.Provenance), earlier.Files, rev.Files, overrule)
	}
	rev.Executable = earlier.Executable.In(rev.Files)
	return rev, conflicts, err
}

// MergeFiles merges the person's and knack's changes to base, file by file.
func MergeFiles(base, persons, knacks map[string][]byte, overrule bool) (files map[string][]byte, conflicts int) {
	files = map[string][]byte{}
	for path := range domain.Union(persons, knacks) {
		merged := mergeFile(base[path], persons[path], knacks[path])
		text := merged.Ours
		if conflicts += merged.Conflicts; overrule {
			text = merged.Theirs
		}
		// A file that both sides have, or that one has added, stays even if it is empty.
		_, was := base[path]
		_, inPersons := persons[path]
		if _, inKnacks := knacks[path]; text != "" || !was || (inPersons && inKnacks) {
			files[path] = []byte(text)
		}
	}
	return files, conflicts
}

// mergeFile merges text by lines. A binary file that both sides have changed is one conflict.
func mergeFile(base, ours, theirs []byte) merge.Result {
	differ := !bytes.Equal(base, ours) && !bytes.Equal(base, theirs) && !bytes.Equal(ours, theirs)
	if differ && (!domain.IsText(base) || !domain.IsText(ours) || !domain.IsText(theirs)) {
		return merge.Result{Ours: string(ours), Theirs: string(theirs), Conflicts: 1}
	}
	return merge.Three(string(base), string(ours), string(theirs))
}

// DescribeChange returns a commit message that lists the lessons added and dropped. A note goes into its subject.
func DescribeChange(note string, before, after []domain.Lesson) string {
	added, dropped := Missing(after, before), Missing(before, after)
	if note != "" {
		note = " (" + note + ")"
	}
	var message strings.Builder
	fmt.Fprintf(&message, "Lessons: %d added, %d dropped%s\n\n", len(added), len(dropped), note)
	for _, line := range added {
		message.WriteString("+ " + line + "\n")
	}
	for _, line := range dropped {
		message.WriteString("- " + line + "\n")
	}
	return message.String()
}

// SameFiles reports whether two sets of files have the same paths and contents.
func SameFiles(a, b map[string][]byte) bool { return maps.EqualFunc(a, b, bytes.Equal) }
