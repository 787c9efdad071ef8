package verify

import (
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

// Private finds what must not leave the machine in any file: a secret, or a path in someone's home folder.
func Private(text string) Findings {
	fs := secrets(text)
	if at := personalPath(text); at >= 0 {
		fs.Refuse(rulePersonalPath, onLine(text, at, "a path in someone's home folder"))
	}
	return fs
}

// PrivateIn is [Private] for a file of a revision. It passes the imported lines that the person approved as examples.
func PrivateIn(rev domain.Revision, file string) Findings {
	if isMedia(file, rev.Files[file]) {
		return nil
	}
	text, isText := readable(rev.Files[file])
	switch {
	case rev.Imported == nil:
	case !isText:
		return credentialIn(text)
	case slices.Contains(rev.Imported.Examples, file):
		if domain.Recorded(rev.Files[file]) == rev.Imported.Files[file] {
			return nil
		}
		text = withoutLines(text, rev.Imported.Files[file])
	}
	return Private(text)
}
