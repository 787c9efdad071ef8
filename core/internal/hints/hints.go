// Package hints keeps what hooks tell agents in one file, which a hook can read while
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
	"github.com/knack/knack/sdk/adapter"
)

// The file has a line for each [Scope]. A change to its form changes its name.
const fileName = "hints.jsonl"

// Path returns where the file of a home is.
func Path(dir string) string { return filepath.Join(dir, fileName) }

// Anywhere is the place of what holds in every project.
const Anywhere = "*"

// Scope is what holds in some places.
type Scope struct {
	// Places are a project's ID, name, remotes and folders.
	Places []string `json:"places"`
	Fixes  []Fix    `json:"fixes"`
	// Rules and Pitfalls are for the brief, the most important first. Skills are the names of those that are live.
	Rules    []Line   `json:"rules,omitempty"`
	Pitfalls []Line   `json:"pitfalls,omitempty"`
	Skills   []string `json:"skills,omitempty"`
}

// And returns what holds in either scope, with that of s first.
func (s Scope) And(other Scope) Scope {
	return Scope{
		Fixes: slices.Concat(s.Fixes, other.Fixes), Rules: slices.Concat(s.Rules, other.Rules),
		Pitfalls: slices.Concat(s.Pitfalls, other.Pitfalls), Skills: slices.Concat(s.Skills, other.Skills),
	}
}

// Origin is the version of a skill that a line is from.
type Origin struct {
	Skill string `json:"skill"`
	Side  string `json:"side"`
	SHA   string `json:"sha"`
}

// Marker returns the comment by which a log shows that the version was used.
func (o Origin) Marker() adapter.Marker {
	return adapter.Marker{Name: o.Skill, Side: o.Side, SHA: o.SHA}
}

// Line is a live lesson in the words that its skill has.
type Line struct {
	Origin
	Text string `json:"text"`
	// Blocks are the commands that a rule stops.
	Blocks []string `json:"blocks,omitempty"`
}

// Fix is what a hint needs of a live lesson.
type Fix struct {
	Origin
	Lesson string `json:"lesson"`
	// Line is the lesson as the skill has it, the person's edits included.
	Line     string `json:"line"`
	Sessions int    `json:"sessions"`

	Cause    string   `json:"cause"`
	Subject  string   `json:"subject,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Paths, if there are any, are the only files or folders that the fix is right for.
	Paths []string `json:"paths,omitempty"`
	// Failed and Remedy are set if the failure can be told before the command runs.
	Failed string `json:"failed,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// Encode returns the file that holds some scopes.
func Encode(scopes []Scope) (File, error) {
	var text bytes.Buffer
	for _, s := range scopes {
		if err := json.NewEncoder(&text).Encode(s); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// Write replaces the file in dir, unless it is up to date.
func Write(dir string, scopes []Scope) error {
	text, err := Encode(scopes)
	if err != nil {
		return err
	}
	path := Path(dir)
	if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
		return nil
	}
	temp := path + ".tmp"
	_ = os.Remove(temp) // a kill may have left it
	return atomicfile.WriteVia(temp, path, text, 0o600)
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

// In returns what holds in a place, and whether it is known. It decodes only the lines that name the place.
func (f File) In(place string) (all Scope, known bool, err error) {
	quoted, _ := json.Marshal(place) // a string always encodes
	for line := range bytes.Lines(f) {
		if !bytes.Contains(line, quoted) {
			continue
		}
		var s Scope
		if err := json.Unmarshal(line, &s); err != nil {
			return Scope{}, false, errors.New(fileName + " is damaged\nhint: `knack learn` writes it again")
		}
		if slices.Contains(s.Places, place) {
			all, known = all.And(s), true
		}
	}
	return all, known, nil
}
