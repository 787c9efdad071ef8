package repotext

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/sdk/adapter"
)

// SkillFolders are where a repository holds its skills. They are the same on every machine, whichever agents it has.
var SkillFolders = []string{".agents/skills", ".claude/skills"}

// An exported skill's marker names no commit, since its lines may come from several libraries. It has this prefix in that
// place, and then two seals: one of the frame, which is SKILL.md without its list items, and one of the other files.
const exportedPrefix = "repo-"

// Files maps slash-separated paths in a skill's folder to their content.
type Files = map[string][]byte

// Skill is a live skill of the library.
type Skill struct {
	Name string
	Files
	Executable domain.Executables
	// Lessons holds its lessons by their lines in SKILL.md.
	Lessons map[string]domain.Lesson
	// Arrived is the skill as it was imported, if it was. The library may replace that version too.
	Arrived map[string]string
}

// IsExportedVersion reports whether the commit in a marker is that of an exported skill.
func IsExportedVersion(sha string) bool { return strings.HasPrefix(sha, exportedPrefix) }

// IsExported reports whether a SKILL.md was exported to a repository.
func IsExported(file []byte) bool {
	_, marker := skillmd.CutMarker(file)
	return IsExportedVersion(marker.SHA)
}

// document returns the skill's SKILL.md, in which each list item has its claim.
func (s Skill) document() document {
	d := parse(string(s.Files[domain.SkillFile]))
	for i, l := range d {
		if l.isItem() {
			d[i] = l.standingFor(s.Lessons[l.raw])
		}
	}
	return d
}

// folder is a skill's folder in a repository.
type folder struct {
	doc                  document
	others               Files
	frameSeal, filesSeal string
}

func readFolder(files Files) folder {
	file, marker := skillmd.CutMarker(files[domain.SkillFile])
	f := folder{doc: parse(string(file)), others: withoutSkillFile(files), frameSeal: "000000", filesSeal: "000000"}
	if seals, ok := strings.CutPrefix(marker.SHA, exportedPrefix); ok && len(seals) == 12 {
		f.frameSeal, f.filesSeal = seals[:6], seals[6:]
	}
	return f
}

func withoutSkillFile[T any](files map[string]T) map[string]T {
	others := map[string]T{}
	maps.Copy(others, files)
	delete(others, domain.SkillFile)
	return others
}

// frame returns the text of a document that is not merged line by line. If listed is false, that is all of it.
func (d document) frame(listed bool) string {
	kept := d.where(func(l line) bool { return !l.isBlank() && (!listed || !l.isItem() && !l.isSection()) })
	return strings.Join(strings.Fields(kept.String()), " ")
}

// describe returns a text that is the same for the same files, whatever git has made of their line ends.
func describe(recorded map[string]string) string {
	return strings.ReplaceAll(fmt.Sprintf("%q", recorded), `\r\n`, `\n`)
}

// SkillMerge merges a library's skills into a repository's.
type SkillMerge struct {
	Key Key
	// There holds the copies of each skill that the repository has, by its name.
	There map[string][]Files
}

// Merged is what one folder of a skill is to hold.
type Merged struct {
	// Files is nil if the folder is to go.
	Files
	// LeftOut says that text or a file of the library's skill is not in it, since someone else's is.
	LeftOut bool
}

// Into merges a skill into one of its copies, which is nil if there is none. A skill with no files has been withdrawn.
func (m SkillMerge) Into(there Files, s Skill) Merged {
	f, mine := readFolder(there), s.document()
	listed := len(s.Lessons) > 0 || f.doc.has(line.isTagged)
	if listed {
		mine, f.doc = m.Key.taggedAll(mine), m.withHandWritten(f.doc, s.Name)
	}
	frame := f.doc.frame(listed)
	ownsFrame := there == nil || f.frameSeal == m.Key.seal(frame) || s.Arrived != nil && frame == parse(s.Arrived[domain.SkillFile]).frame(listed)
	if s.Files == nil && !listed && !ownsFrame {
		return Merged{Files: there} // its text may need its other files, whoever wrote those
	}
	if ownsFrame && s.Files != nil && frame != mine.frame(listed) {
		f.doc, f.frameSeal = m.reframed(f.doc, mine, listed), m.Key.seal(mine.frame(listed))
	}
	var changed bool
	f.doc, changed = lineMerge{key: m.Key, wanted: mine, elsewhere: m.linesOutside(s.Name)}.into(f.doc)
	ownsFiles, filesLeftOut := m.mergeFiles(&f, s)

	withdrawn, emptied := s.Files == nil && ownsFrame, listed && len(f.doc.prose()) == 0 && (changed || ownsFrame)
	if hasLines := listed && f.doc.has(line.isItem); ownsFiles && !hasLines && (withdrawn || emptied) {
		return Merged{}
	}
	f.others[domain.SkillFile] = f.skillFile(s.Name, there[domain.SkillFile])
	return Merged{Files: f.others, LeftOut: filesLeftOut || lacksText(f.doc, mine, listed)}
}

// skillFile returns the folder's SKILL.md with the line ends of the one that was there, or that very one if it says the same.
// A new one has no byte order mark, since some agents refuse that.
func (f folder) skillFile(name string, was []byte) []byte {
	marker := adapter.Marker{Name: name, Side: string(domain.Main), SHA: exportedPrefix + f.frameSeal + f.filesSeal}
	if text, old := skillmd.CutMarker(was); old == marker && parse(string(text)).String() == f.doc.String() {
		return was
	}
	return bytes.ReplaceAll(skillmd.WithMarker([]byte(f.doc.String()), marker), []byte("\n"), []byte(lineEndOf(string(was))))
}

// lacksText reports whether a merged document lacks text of the library's, other than list items that are merged one by one.
func lacksText(merged, mine document, listed bool) bool {
	if listed {
		mine = mine.prose()
	}
	return mine.has(func(l line) bool {
		return !l.isBlank() && !merged.has(func(other line) bool { return strings.TrimSpace(other.raw) == strings.TrimSpace(l.raw) })
	})
}

// withHandWritten adds to one copy of a skill the list items that someone wrote in the others only.
func (m SkillMerge) withHandWritten(d document, name string) document {
	for _, files := range m.There[name] {
		other := readFolder(files).doc
		for i, l := range other {
			if l.isItem() && !l.isTagged() && !d.has(l.sameWords) {
				d = d.with(other, i)
			}
		}
	}
	return d
}

// reframed returns the library's document, with the list items that others added to the repository's.
func (m SkillMerge) reframed(there, mine document, listed bool) document {
	for i, l := range there {
		if listed && l.isItem() && !m.Key.wrote(l) {
			mine = mine.with(there, i)
		}
	}
	return mine
}

// linesOutside returns what other libraries exported to the repository's other skills.
func (m SkillMerge) linesOutside(name string) (lines document) {
	for other, copies := range m.There {
		for _, files := range copies {
			if other != name {
				lines = append(lines, readFolder(files).doc.where(func(l line) bool { return l.isTagged() && !m.Key.wrote(l) })...)
			}
		}
	}
	return lines
}

// mergeFiles replaces the files beside SKILL.md if they are as the library left them. Otherwise it only adds those that are missing.
func (m SkillMerge) mergeFiles(f *folder, s Skill) (owned, leftOut bool) {
	mine, theirs := withoutSkillFile(s.Files), describe(domain.RecordedFiles(f.others))
	owned = len(f.others) == 0 || f.filesSeal == m.Key.seal(theirs) || theirs == describe(withoutSkillFile(s.Arrived))
	if wanted := describe(domain.RecordedFiles(mine)); wanted == theirs {
		return owned, false
	} else if owned {
		f.others, f.filesSeal = mine, m.Key.seal(wanted)
		return true, false
	}
	for path, content := range mine {
		if has, ok := f.others[path]; !ok {
			f.others[path] = content
		} else if !SameText(has, content) {
			leftOut = true
		}
	}
	return false, leftOut
}

// SameText reports whether two files differ at most in their line ends.
func SameText(a, b []byte) bool {
	plain := func(content []byte) string { return strings.ReplaceAll(domain.Recorded(content), "\r\n", "\n") }
	return plain(a) == plain(b)
}

// Arrivals finds the lines that others added to a repository's copies of a skill, or reworded there.
type Arrivals struct {
	Key Key
	// Known are the lessons that the library has in other skills, or has rejected.
	Known []domain.Lesson
	// Accept is asked about each line's text, with the SKILL.md that would hold it.
	Accept func(text string, file []byte) bool
}

// In returns the skill's SKILL.md with the lines of the copies that it lacks, and the texts of those. It takes no line out.
func (a Arrivals) In(s Skill, copies [][]byte) (file []byte, texts []string) {
	mine := s.document()
	for _, file := range copies {
		if Mergeable(string(file)) != nil {
			continue
		}
		theirs := parse(string(file))
		for i, l := range theirs {
			if !l.isItem() || a.Key.wrote(l) || mine.has(l.sameWords) ||
				slices.ContainsFunc(a.Known, func(known domain.Lesson) bool { return lineOf(known).repeats(l) }) {
				continue
			}
			theirs[i] = parseLine(l.indent + "- " + l.text)
			next := mine.with(theirs, i)
			if at := slices.IndexFunc(mine, func(own line) bool { return own.claim != "" && own.repeats(l) }); at >= 0 {
				next = slices.Clone(mine)
				next[at] = parseLine(mine[at].indent + "- " + l.text)
			}
			if a.Accept(l.text, []byte(next.String())) {
				mine, texts = next, append(texts, l.text)
			}
		}
	}
	return []byte(mine.String()), texts
}
