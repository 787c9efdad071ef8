package skillset

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/merge"
	"github.com/knack/knack/core/internal/skillmd"
)

// PresentCommit returns the ID that a commit has now, since cleaning may have rewritten the skill's history.
func (s *Shelf) PresentCommit(name, commit string) string {
	moved, _ := s.library.Moved(name) // a log may name a skill that is not here
	return MovedTo(moved, commit)
}

// MovedTo looks a commit up in a map from old IDs to new ones. The start of an ID will do, since a log may hold no more.
func MovedTo(moved map[string]string, commit string) string {
	const shortest = 7
	for old, id := range moved {
		if len(commit) >= shortest && strings.HasPrefix(old, commit) {
			return id
		}
	}
	return commit
}

// ViewShelf returns the library as it was last seen, which is cheap. Its revisions are shared, and must not be changed.
func (svc *Service) ViewShelf() (*Shelf, error) {
	snapshot, err := svc.library.Snapshot()
	if err != nil {
		return &Shelf{}, err
	}
	return ShelfOf(svc.library, snapshot), nil
}

// Skill reads the versions of one skill from its repository.
func (svc *Service) Skill(name string) (Skill, error) {
	if _, err := svc.library.Heads(name); errors.Is(err, library.ErrNotFound) {
		return nil, NoSuchSkill(name)
	}
	return ReadSkill(svc.library, name)
}

// Resolve returns the version that a side or the start of a commit names. With no name it is the one before the current.
func (svc *Service) Resolve(name string, s Skill, ref string) (Version, error) {
	if v, ok := s[domain.Branch(ref)]; ok {
		return v, nil
	}
	history, err := svc.library.Log(name, s.Current().Branch)
	if err != nil {
		return Version{}, err
	}
	life, _, err := svc.store.Lives.Get(name)
	if err != nil {
		return Version{}, err
	}
	var commits []string
	for _, entry := range history {
		commits = append(commits, entry.Commit)
	}
	if ref == "" {
		if len(commits) < 2 {
			return Version{}, fault.Invalid("%s has no earlier version", name)
		}
		ref = commits[1]
	}
	for _, t := range life.Past {
		commits = append(commits, t.Staging...)
	}
	for _, d := range life.Discards {
		commits = append(commits, d.Commit)
	}
	commits = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(commits))), func(commit string) bool { return !strings.HasPrefix(commit, ref) })
	if len(commits) != 1 {
		return Version{}, fault.NotFound("%q names no one version of %s\nhint: `knack skill log %[2]s` and `knack skill trials %[2]s` show its commits", ref, name)
	}
	rev, err := svc.library.Read(name, commits[0])
	return Version{Commit: commits[0], Revision: rev}, err
}

// DiffFiles returns a unified diff of two sets of files.
func DiffFiles(older, newer map[string][]byte) string {
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(domain.Union(older, newer))) {
		text.WriteString(merge.Diff("a/"+path, "b/"+path, displayed(older[path]), displayed(newer[path])))
	}
	return text.String()
}

// displayed returns a file as a diff shows it: a binary one as its size and hash, and text with its invisible characters spelt out.
func displayed(content []byte) string {
	if !domain.IsText(content) {
		return fmt.Sprintf("(binary, %d bytes, sha256:%x)\n", len(content), sha256.Sum256(content))
	}
	var shown strings.Builder
	for i, r := range string(content) {
		drawsEmoji := r == '\ufe0f' || r == '\u200d'
		overwritesLine := r == '\r' && (i+1 == len(content) || content[i+1] != '\n')
		if skillmd.Invisible(r) && !drawsEmoji || overwritesLine {
			fmt.Fprintf(&shown, "<%U>", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// DigestOfChange returns a hash of the lines that an edit adds and removes, or "" if there are none.
// The same edit to another version has the same hash.
func DigestOfChange(before, after map[string][]byte) string {
	lines := slices.DeleteFunc(strings.Split(DiffFiles(before, after), "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "-")
	})
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}
