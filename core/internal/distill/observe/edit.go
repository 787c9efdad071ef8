package observe

import (
	"path"
	"strings"
)

// Edit is a change to a file, whose path is relative to the project if it can be.
type Edit struct {
	Moment
	Path string
}

// Added returns the lines that a diff adds, trimmed.
func Added(diff string) []string {
	var added []string
	for line := range strings.Lines(diff) {
		if rest, ok := strings.CutPrefix(line, "+"); ok && !strings.HasPrefix(rest, "++") {
			added = append(added, strings.TrimSpace(rest))
		}
	}
	return added
}

// Removes reports whether a line that a diff removes holds the text.
func Removes(diff, text string) bool {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "-") && strings.Contains(line, text) {
			return true
		}
	}
	return false
}

// kindsOf returns the patterns that a file could stand for.
func kindsOf(file string) []string {
	if ext := path.Ext(file); ext != "" && !path.IsAbs(file) {
		return []string{file, path.Join(path.Dir(file), "*"+ext), "*" + ext}
	}
	return nil
}

// AddKinds notes each pattern that the edits' files could stand for.
func (t Tally) AddKinds(edits []Edit) {
	for _, edit := range edits {
		for _, kind := range kindsOf(edit.Path) {
			t.Add(kind, edit.Moment)
		}
	}
}

// Edited returns the kinds of file that were edited, and the number of roots that edited any file.
func (p *Project) Edited() (kinds Tally, roots int) { return p.edited() }

func (p *Project) countEdits() (Tally, int) {
	kinds, editing := Tally{}, Roots{}
	for _, s := range p.Sessions {
		if kinds.AddKinds(s.Edits); len(s.Edits) > 0 {
			editing[s.family] = true
		}
	}
	return kinds, len(editing)
}
