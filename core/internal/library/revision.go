package library

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/knack/knack/core/internal/domain"
)

const (
	ownFolder        = ".knack"
	provenanceFile   = ownFolder + "/provenance.json"
	provenanceFormat = 1
)

type storedProvenance struct {
	Format int `json:"format"`
	domain.Provenance
}

// encodeRevision returns the files of rev's commit.
func encodeRevision(rev domain.Revision) (map[string][]byte, error) {
	rev.Executable = rev.Executable.In(rev.Files)
	var provenance bytes.Buffer
	encoder := json.NewEncoder(&provenance)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(storedProvenance{provenanceFormat, rev.Provenance}); err != nil {
		return nil, err
	}
	files := map[string][]byte{provenanceFile: provenance.Bytes()}
	for path, content := range rev.Files {
		if err := checkPath(path); err != nil {
			return nil, err
		}
		if isOwn(path) {
			return nil, fmt.Errorf("path %q is reserved for knack", path)
		}
		files[path] = content
	}
	return files, nil
}

func decodeRevision(files map[string][]byte) (domain.Revision, error) {
	var stored storedProvenance
	// A field of the wrong type does not stop the format from being read.
	err := json.Unmarshal(files[provenanceFile], &stored)
	if stored.Format > provenanceFormat {
		return domain.Revision{}, fmt.Errorf("%s has format %d and this build reads format %d: upgrade knack",
			provenanceFile, stored.Format, provenanceFormat)
	}
	if err != nil {
		return domain.Revision{}, fmt.Errorf("%s is missing or damaged: %w", provenanceFile, err)
	}
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return isOwn(path) })
	return domain.Revision{Files: files, Provenance: stored.Provenance}, nil
}

// executablesOf returns which of a commit's files are executable. The provenance says so, and git's modes follow it.
func executablesOf(files map[string][]byte) domain.Executables {
	var stored struct {
		Executable domain.Executables `json:"executable"`
	}
	_ = json.Unmarshal(files[provenanceFile], &stored) // a commit that is not a skill version has none
	return stored.Executable
}

func gitMode(executable domain.Executables, path string) filemode.FileMode {
	if executable.Has(path) {
		return filemode.Executable
	}
	return filemode.Regular
}

func isOwn(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	return strings.EqualFold(top, ownFolder)
}

func checkPath(path string) error {
	if path == "." || !fs.ValidPath(path) || !filepath.IsLocal(path) || strings.ContainsAny(path, "\\:\x00") ||
		slices.ContainsFunc(strings.Split(path, "/"), isGitFolder) {
		return fmt.Errorf("path %q is not inside the skill's folder", path)
	}
	return nil
}

// isGitFolder reports whether some file system would treat name as ".git".
func isGitFolder(name string) bool {
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, strings.TrimRight(name, ". "))
	return name == ".git" || name == "git~1"
}
