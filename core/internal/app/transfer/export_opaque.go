package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// clearedLines are the lines of a skill's files that may be exported even if they hold a value that looks like a secret.
type clearedLines map[string]bool

func (c clearedLines) add(text string) {
	for line := range strings.Lines(text) {
		c[strings.TrimSpace(line)] = true
	}
}

// clearedIn returns the lines of a live version that the person wrote by hand, if they named the skill.
func clearedIn(live domain.Revision, named bool) clearedLines {
	cleared := clearedLines{}
	if named {
		for _, content := range live.Files {
			cleared.add(string(content))
		}
		for line := range strings.Lines(live.Written) {
			delete(cleared, strings.TrimSpace(line))
		}
	}
	return cleared
}

// check fails if a line has a value that looks like a secret, and was neither cleared nor imported. It changes no file.
func (c clearedLines) check(rev domain.Revision) error {
	for _, file := range slices.Sorted(maps.Keys(rev.Files)) {
		if !domain.IsText(rev.Files[file]) {
			continue
		}
		imported := clearedLines{}
		if rev.Imported != nil {
			imported.add(rev.Imported.Files[file])
		}
		for i, line := range strings.Split(string(rev.Files[file]), "\n") {
			if line = strings.TrimSpace(line); !c[line] && !imported[line] && verify.Scrub(line) != line {
				return fmt.Errorf("%s has a value that may be a secret on line %d", file, i+1)
			}
		}
	}
	return nil
}
