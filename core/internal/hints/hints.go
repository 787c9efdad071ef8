// Package hints keeps the live fixes in one file, which a hook can read while
// another process holds the store. Each pass writes it afresh.
package hints

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/atomicfile"
)

// The file has a line for each [Scope]. A change to its form changes its name.
const fileName = "hints.jsonl"

// Path returns where the file of a home is.
func Path(dir string) string { return filepath.Join(dir, fileName) }

// Anywhere is the place of the fixes that hold in every project.
const Anywhere = "*"

// Scope is the fixes that hold in some places.
type Scope struct {
	// Places are a project's ID, name, remotes and folders.
	Places []string `json:"places"`
	Fixes  []Fix    `json:"fixes"`
}

// Fix is what a hint needs of a live lesson.
type Fix struct {
	Skill  string `json:"skill"`
	Side   string `json:"side"`
	SHA    string `json:"sha"`
	Lesson string `json:"lesson"`
	// Line is the lesson as the skill has it, the person's edits included.
	Line     string `json:"line"`
	Sessions int    `json:"sessions"`

	Cause    string   `json:"cause"`
	Subject  string   `json:"subject,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Paths, if there are any, are the only files or folders that the fix is right for.
	Paths []string `json:"paths,omitempty"`
}

// Write replaces the file in dir, unless it is up to date.
func Write(dir string, scopes []Scope) error {
	var text bytes.Buffer
	for _, s := range scopes {
		if err := json.NewEncoder(&text).Encode(s); err != nil {
			return err
		}
	}
	path := Path(dir)
	if old, _ := os.ReadFile(path); bytes.Equal(old, text.Bytes()) {
		return nil
	}
	temp := path + ".tmp"
	_ = os.Remove(temp) // a kill may have left it
	return atomicfile.WriteVia(temp, path, text.Bytes(), 0o600)
}

// File is the content of the file.
type File []byte

// Read returns the file in dir, which is empty if no pass has written one.
func Read(dir string) (File, error) {
	data, err := os.ReadFile(Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// IsWhole reports whether the file is one that [Write] could have made.
func (f File) IsWhole() bool {
	for line := range bytes.Lines(f) {
		if json.Unmarshal(line, new(Scope)) != nil {
			return false
		}
	}
	return len(f) > 0
}

// In returns the fixes of a place, and whether it is known. It decodes only the lines that name the place.
func (f File) In(place string) (fixes []Fix, known bool, err error) {
	quoted, _ := json.Marshal(place) // a string always encodes
	for line := range bytes.Lines(f) {
		if !bytes.Contains(line, quoted) {
			continue
		}
		var s Scope
		if err := json.Unmarshal(line, &s); err != nil {
			return nil, false, errors.New(fileName + " is damaged\nhint: `knack learn` writes it again")
		}
		if slices.Contains(s.Places, place) {
			fixes, known = append(fixes, s.Fixes...), true
		}
	}
	return fixes, known, nil
}
