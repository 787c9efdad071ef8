package domain

import (
	"maps"
	"slices"
	"time"
)

// Imported says what a revision took from another library.
type Imported struct {
	// Source names the file, folder or URL, and Signer the trusted key that signed it, if one did.
	Source string `json:"source"`
	Signer string `json:"signer,omitempty"`
	// Origin is a hash of the folder or URL that the skill was read from. It is empty for an archive.
	Origin string `json:"origin,omitempty"`
	// Files, Executable and Lessons are the skill as it arrived, which is the ancestor in the next import's merge. See [Recorded].
	Files      map[string]string `json:"files"`
	Executable Executables       `json:"executable,omitempty"`
	Lessons    []Lesson          `json:"lessons,omitempty"`
	// Examples names the files that arrived with what may be a secret or a private path. Approval says that it is neither.
	Examples []string `json:"examples,omitempty"`
	// Adopted is set if the skill stays where the person keeps it, and the library follows it there.
	Adopted *Adopted `json:"adopted,omitempty"`
	// Past marks a version from the source's history, which nobody here has approved.
	Past bool `json:"past,omitempty"`
	// FromCheckout marks lines that were found in an exported copy of the skill. Files then holds only those lines.
	FromCheckout bool `json:"from_checkout,omitempty"`
}

// SameVersion reports whether two imports brought the same files and modes. Either may be nil.
func (i *Imported) SameVersion(other *Imported) bool {
	return i != nil && other != nil && maps.Equal(i.Files, other.Files) && slices.Equal(i.Executable, other.Executable)
}

// Listed is a file in a folder, an archive or a commit that is not knack's own.
type Listed struct {
	// Path is relative, and separated by slashes.
	Path string
	Size int64
	// Irregular marks a link, a device or the like, which is never read.
	Irregular  bool
	Executable bool
	Read       func() ([]byte, error)
}

// Snapshot is a commit of a repository that is not knack's own.
type Snapshot struct {
	Message string
	Time    time.Time
	Files   []Listed
}
