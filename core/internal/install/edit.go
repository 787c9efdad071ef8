package install

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/install/disk"
	"github.com/knack/knack/core/internal/lists"
)

// Edit is an installed skill that the person has changed.
type Edit struct {
	Skill, Path string
	// Files are all that the folder holds, and Modified is when the last of them changed.
	Files      map[string][]byte
	Executable domain.Executables
	Modified   time.Time
}

// editorsOwn matches the files that editors keep beside an open one.
var editorsOwn = regexp.MustCompile(`(?:\.sw[a-p]|~|#|\.tmp|\.bak|\.orig)$|(?:^|/)\.`)

const largestEdit = 1 << 20

// Edits returns the rendered folders and the copies that differ from what knack wrote.
func (in *Installer) Edits() []Edit {
	in.mu.Lock()
	defer in.mu.Unlock()
	var edits []Edit
	for _, path := range lists.SortedKeys(in.ledger.Records) {
		rec := in.ledger.Records[path]
		if (rec.Kind != renderedKind && rec.Kind != skillKind) || len(rec.Sums) == 0 || len(rec.Skills) != 1 || rec.Mirror {
			continue
		}
		found, err := surveyPath(path, rec.Sums)
		// Without its SKILL.md a skill is damaged, and is put back. Any other file was deleted on purpose.
		lacks := len(found.ours)+len(found.edited) < len(rec.Sums) && !disk.Absent(found.path(domain.SkillFile))
		if err != nil || (found.untouched() && !lacks) || rec.Checkout != "" && in.opts.isCommitted(path, rec) {
			continue
		}
		if edit, changed, err := found.edit(rec.Skills[0]); err == nil && (changed || lacks) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// edit reads the folder's plain files, and reports whether any is the person's work. It follows no link.
func (s survey) edit(skill string) (e Edit, changed bool, err error) {
	e = Edit{Skill: skill, Path: s.root, Files: map[string][]byte{}}
	for _, name := range slices.Concat(lists.SortedKeys(s.ours), s.edited, s.added) {
		info, err := os.Lstat(s.path(name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		// A file that knack installed is part of the skill, whatever its size or name.
		if slices.Contains(s.added, name) && (info.Size() > largestEdit || editorsOwn.MatchString(name)) {
			continue
		}
		if e.Files[name], err = os.ReadFile(s.path(name)); err != nil {
			return e, false, err
		}
		if info.Mode()&0o100 != 0 {
			e.Executable = append(e.Executable, name)
		}
		if s.ours[name] == "" {
			if changed = true; info.ModTime().After(e.Modified) {
				e.Modified = info.ModTime()
			}
		}
	}
	dropIgnoreAll(e.Files)
	e.Executable = e.Executable.Credible(e.Files)
	return e, changed, nil
}

// Absorb takes an edit's files for knack's own, so that they can be replaced. One that has changed since cannot.
func (in *Installer) Absorb(e Edit) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	next := in.ledger
	next.Records = maps.Clone(next.Records)
	rec := next.Records[e.Path]
	rec.Sums = rec.Sums.or(content(e.Files).sums())
	next.Records[e.Path] = rec
	return in.save(next)
}
