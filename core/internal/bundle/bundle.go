// Package bundle reads and writes the archives in which skills travel. The
// format is specified in docs/bundles.md. It does no I/O.
package bundle

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// Format is the number of the bundle format. A bundle with a greater one is refused.
const Format = 1

const (
	manifestFile  = "manifest.json"
	signatureFile = manifestFile + ".minisig"
)

// ErrNoManifest reports a valid archive that is not a bundle. It may be a .skill file, for [Unzip].
var ErrNoManifest = errors.New("it is not a bundle: it has no " + manifestFile)

// Bundle is what an archive held.
type Bundle struct {
	Skills []Skill
	// Signature is the minisign signature of the manifest, or nil. Only [Bundle.Verify] checks it.
	Signature []byte
	manifest  []byte
}

// Skill is the live version of a skill.
type Skill struct {
	Name string `json:"name"`
	// Project is its project's git remote. If the project has none, Project is empty and Folder is the base name of its folder,
	// since the full path is private. With neither, the skill is for every project.
	Project string `json:"project,omitempty"`
	Folder  string `json:"folder,omitempty"`
	// Personal marks a skill about its author's own machine.
	Personal bool `json:"personal,omitempty"`
	// Topic is the task that it covers within its project.
	Topic   string                  `json:"topic,omitempty"`
	Lessons []client.PortableLesson `json:"lessons"`
	// History is empty, or holds the commits of main, oldest first. The last is the live version.
	History []Commit `json:"history,omitempty"`
	Files   Files    `json:"-"`
	// Executable names the files that have the executable bit.
	Executable []string `json:"executable,omitempty"`
}

// Commit is a version in a skill's history.
type Commit struct {
	// ID is its commit in the library that it came from.
	ID         string                  `json:"id"`
	Time       time.Time               `json:"time"`
	Message    string                  `json:"message"`
	Lessons    []client.PortableLesson `json:"lessons"`
	Files      Files                   `json:"-"`
	Executable []string                `json:"executable,omitempty"`
}

type manifest struct {
	Format int     `json:"format"`
	Skills []Skill `json:"skills"`
	// Files holds the digest of every file but the manifest and its signature.
	Files map[string]string `json:"files"`
}

// Digest returns the SHA-256 of content, as "sha256:" and hex.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func skillFolder(name string) string { return "skills/" + name + "/" }

func commitFolder(name string, i int) string { return fmt.Sprintf("history/%s/%d/", name, i+1) }

// Write returns an unsigned bundle. The same skills give the same bytes, and
// what [Read] would refuse is an error.
func Write(skills []Skill) ([]byte, error) {
	m := manifest{Format: Format, Skills: append([]Skill{}, skills...), Files: map[string]string{}}
	slices.SortFunc(m.Skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	files := Files{}
	add := func(folder string, own Files) {
		for path, content := range own {
			files[folder+path], m.Files[folder+path] = content, Digest(content)
		}
	}
	for _, s := range m.Skills {
		add(skillFolder(s.Name), s.Files)
		for i, commit := range s.History {
			add(commitFolder(s.Name, i), commit.Files)
		}
	}
	var err error
	if files[manifestFile], err = encodeJSON(m); err != nil {
		return nil, err
	}
	if _, err := decode(files); err != nil {
		return nil, err
	}
	return seal(files)
}

func encodeJSON(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

// seal zips the files, and sets the archive's comment to the hash of everything before it, so that damage to zip's own records
// is detected too.
func seal(files Files) ([]byte, error) {
	var m manifest
	if err := json.Unmarshal(files[manifestFile], &m); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", manifestFile, err)
	}
	var executable []string
	for _, s := range m.Skills {
		for _, path := range s.Executable {
			executable = append(executable, skillFolder(s.Name)+path)
		}
	}
	blank := Digest(nil)
	data, err := zipWith(files, executable, blank)
	if err != nil {
		return nil, err
	}
	body := data[:len(data)-len(blank)]
	return append(body, Digest(body)...), nil
}

// Read returns a bundle's skills once the archive has passed [Unzip]'s checks
// and every file matches the manifest. What the skills say is not checked.
func Read(data []byte) (*Bundle, error) {
	files, comment, err := unzip(data)
	if err != nil {
		return nil, err
	}
	b, err := decode(files)
	if err != nil {
		return nil, err
	}
	if body, atEnd := bytes.CutSuffix(data, []byte(comment)); comment != "" && (!atEnd || Digest(body) != comment) {
		return nil, errors.New("the archive was changed: it does not match the checksum in its comment")
	}
	return b, nil
}

func decode(files Files) (*Bundle, error) {
	b := &Bundle{manifest: files[manifestFile], Signature: files[signatureFile]}
	if b.manifest == nil {
		return nil, ErrNoManifest
	}
	var m manifest
	// A field of the wrong type does not stop the format from being read.
	switch err := json.Unmarshal(b.manifest, &m); {
	case m.Format > Format:
		return nil, fmt.Errorf("the bundle has format %d and this build reads format %d: upgrade knack", m.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", manifestFile, err)
	case m.Format < 1:
		return nil, fmt.Errorf("%s has no format number", manifestFile)
	}
	folders, err := checkFiles(m.Files, files)
	if err != nil {
		return nil, err
	}
	take := func(folder string) (Files, error) {
		own := folders[folder]
		if delete(folders, folder); own[domain.SkillFile] == nil {
			return nil, fmt.Errorf("%q is missing, or its skill is listed twice", folder+domain.SkillFile)
		}
		return own, nil
	}
	for _, s := range m.Skills {
		if s.Files, err = take(skillFolder(s.Name)); err != nil {
			return nil, err
		}
		s.History = slices.Clone(s.History)
		for i := range s.History {
			if s.History[i].Files, err = take(commitFolder(s.Name, i)); err != nil {
				return nil, err
			}
		}
		b.Skills = append(b.Skills, s)
	}
	if len(folders) > 0 {
		return nil, fmt.Errorf("%q belongs to no skill in the manifest", slices.Min(slices.Collect(maps.Keys(folders))))
	}
	return b, nil
}

// checkFiles checks that the files match the manifest's list exactly, and returns them grouped by the folder of their version.
func checkFiles(listed map[string]string, files Files) (map[string]Files, error) {
	for _, path := range slices.Sorted(maps.Keys(listed)) {
		if _, ok := files[path]; !ok {
			return nil, fmt.Errorf("%q is in the manifest but missing from the archive", path)
		}
	}
	folders := map[string]Files{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		switch digest, ok := listed[path]; {
		case path == manifestFile || path == signatureFile:
			continue
		case !ok:
			return nil, fmt.Errorf("%q was added: it is not in the manifest", path)
		case digest != Digest(files[path]):
			return nil, fmt.Errorf("%q was changed: it does not match its hash in the manifest", path)
		}
		depth := 2
		if strings.HasPrefix(path, "history/") {
			depth = 3
		}
		parts := strings.SplitN(path, "/", depth+1)
		rest := parts[len(parts)-1]
		folder := strings.TrimSuffix(path, rest)
		if folders[folder] == nil {
			folders[folder] = Files{}
		}
		folders[folder][rest] = files[path]
	}
	return folders, nil
}
