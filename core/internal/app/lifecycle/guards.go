package lifecycle

import (
	"strings"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
)

// expect refuses an event unless the skill has a branch. If seen is not empty,
// it is the start of the commit that the person saw, and the branch must still be there.
func (t *transition) expect(branch domain.Branch, seen string) error {
	err := t.versions.Require(t.name, branch)
	switch {
	case err != nil && seen != "":
		return fault.Moved("%v", err)
	case err != nil:
		return err
	}
	return t.expectCommit(t.versions[branch].Commit, seen)
}

// expectCommit refuses an event if the person saw another version than the one that it would act on.
func (t *transition) expectCommit(commit, seen string) error {
	if strings.HasPrefix(commit, seen) {
		return nil
	}
	return fault.Moved("%s has changed since you saw version %.12q, so nothing was changed\nhint: `knack skill show %[1]s` and `knack skill diff %[1]s` show it as it is now", t.name, seen)
}

// expectAny refuses an event if the skill has no version, or if its current one is not the one that the person saw.
func (t *transition) expectAny(seen string) error {
	if len(t.versions) == 0 {
		return skillset.NoSuchSkill(t.name)
	}
	return t.expectCommit(t.versions.Current().Commit, seen)
}

func (t *transition) notRetired() error {
	if t.life.Retired {
		return fault.Invalid("%s is retired\nhint: `knack skill restore %[1]s` brings it back", t.name)
	}
	return nil
}

func (t *transition) notFrozen() error {
	if t.life.Frozen {
		return fault.Invalid("%s is frozen\nhint: `knack skill unfreeze %[1]s`", t.name)
	}
	return nil
}

func (t *transition) noImportWaits() error {
	if t.versions.ImportBlocks() {
		return fault.Invalid("an imported version of %s waits for approval\nhint: run `knack skill approve %[1]s` or `knack skill reject %[1]s` first", t.name)
	}
	return nil
}
