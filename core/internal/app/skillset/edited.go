package skillset

import (
	"bytes"
	"cmp"
	"maps"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knack/knack/core/internal/bullet"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/adapter"
)

// AsCommitted returns an edited SKILL.md with plain line ends and no marker, and the marker.
func AsCommitted(file []byte) ([]byte, adapter.Marker) {
	file, marker := skillmd.CutMarker(WithoutBOM(file))
	return bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")), marker
}

// WithoutBOM returns a file that starts with a byte order mark as UTF-8 with none, and any other as it is.
func WithoutBOM(file []byte) []byte {
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file); err == nil {
		return text
	}
	return file
}

// CheckText refuses a revision of the person's making that does not pass verify.
func CheckText(name string, rev, live domain.Revision) error {
	if findings := verify.Revised(name, rev, live); findings.Refused() {
		return fault.Invalid("agents must not be given this text, so nothing was changed: %s\nhint: mend that, and save the edit again", findings)
	}
	return nil
}

// LineOf returns a lesson's line as the version's writer gave it, and as agents get it. The second is "" if the person deleted it.
func LineOf(rev domain.Revision, l domain.Lesson) (was, is string) {
	file := string(rev.Files[domain.SkillFile])
	written := string(WrittenFiles(rev.Provenance)[domain.SkillFile])
	if written == "" && rev.Imported != nil {
		written = rev.Imported.Files[domain.SkillFile]
	}
	return bullet.Follow(cmp.Or(written, file), file, l)
}

// EditedText returns the person's wording of a lesson, or "" if they have not reworded it.
func (v Version) EditedText(l domain.Lesson) string {
	if !v.Edited() && !v.IsImported() {
		return ""
	}
	if was, is := LineOf(v.Revision, l); bullet.Text(is) != bullet.Text(was) {
		return bullet.Text(is)
	}
	return ""
}

// Rewords reports whether the person has changed a lesson's line in this version, if only by adding to it.
func (v Version) Rewords(l domain.Lesson) bool { return v.EditedText(l) != "" }

// WithLine returns files whose SKILL.md has another line in the place of one, or lacks it if the other is "".
func WithLine(files map[string][]byte, line, other string) map[string][]byte {
	files = maps.Clone(files)
	files[domain.SkillFile] = []byte(bullet.Replace(string(files[domain.SkillFile]), line, other))
	return files
}

// WithoutLine returns files that nobody has edited without a lesson's line.
func WithoutLine(files map[string][]byte, l domain.Lesson) map[string][]byte {
	return WithLine(files, bullet.Find(string(files[domain.SkillFile]), l), "")
}

// Reworded returns a revision in which a lesson's line says text, as after a hand edit.
func Reworded(rev domain.Revision, l domain.Lesson, text string) domain.Revision {
	_, line := LineOf(rev, l)
	rev.Files = WithLine(rev.Files, line, bullet.Reword(line, text))
	return rev
}
