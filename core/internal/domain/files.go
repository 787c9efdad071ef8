package domain

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"unicode/utf8"
)

// IsText reports whether a file is UTF-8 with no zero byte.
func IsText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }

// Recorded returns a file as [Imported] records it: text as it is, and any other content as its hash.
func Recorded(content []byte) string {
	if IsText(content) {
		return string(content)
	}
	return fmt.Sprintf("\x00sha256:%x", sha256.Sum256(content))
}

// RecordedFiles applies [Recorded] to each file.
func RecordedFiles(files map[string][]byte) map[string]string {
	recorded := map[string]string{}
	for path, content := range files {
		recorded[path] = Recorded(content)
	}
	return recorded
}

// Executables are the sorted paths of the files of a skill that have the executable bit.
type Executables []string

// Has reports whether a file is executable.
func (e Executables) Has(path string) bool { return slices.Contains(e, path) }

// Mode returns the permissions that a file is written with.
func (e Executables) Mode(path string) fs.FileMode {
	if e.Has(path) {
		return 0o755
	}
	return 0o644
}

// In returns the paths that files has, sorted. It returns nil if there are none.
func (e Executables) In(files map[string][]byte) (kept Executables) {
	for _, path := range e {
		if _, ok := files[path]; ok {
			kept = append(kept, path)
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// Credible is [Executables.In] for modes that were read from a disk or an archive. Some file systems call every file
// executable. In that case only the files that start with "#!" count.
func (e Executables) Credible(files map[string][]byte) (kept Executables) {
	all := e.In(files)
	for _, path := range all {
		if len(all) < len(files) || bytes.HasPrefix(files[path], []byte("#!")) {
			kept = append(kept, path)
		}
	}
	return kept
}

// MergeExecutables merges the bits that two sides have set and cleared since base, for the files that remain.
func MergeExecutables(base, ours, theirs Executables, files map[string][]byte) Executables {
	return slices.DeleteFunc(slices.Concat(ours, theirs), func(path string) bool {
		return base.Has(path) && (!ours.Has(path) || !theirs.Has(path))
	}).In(files)
}
