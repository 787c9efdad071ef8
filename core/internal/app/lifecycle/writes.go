package lifecycle

import (
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// write is one step of a transition. [Pass.execute] is the only code that carries one out.
type write interface{ isWrite() }

// These change the skill's repository.
type (
	// commitWrite makes a version the head of its branch. Later writes name it by its provisional commit ID.
	commitWrite struct {
		version skillset.Version
		message string
		when    time.Time
	}
	moveWrite struct{ from, to domain.Branch }
	dropWrite struct {
		branch     domain.Branch
		keepCommit bool
	}
	// deleteWrite removes the skill's record, and then its repository.
	deleteWrite struct{}
)

// These change the store.
type (
	lifeWrite struct{ life domain.Life }
	// mineWrite marks a project to be mined again.
	mineWrite struct{ project string }
	// clearWrite empties the skill's buffer of candidates.
	clearWrite struct{}
	// rejectWrite keeps a lesson out of a project's skills.
	rejectWrite struct {
		project string
		lesson  domain.Lesson
		byEdit  bool
	}
	// restoreWrite undoes the rejection that has an ID.
	restoreWrite struct{ id string }
)

// These change only what the running pass remembers.
type (
	// unqueueWrite keeps the lines of a dropped version in review, so that the pass can queue them again.
	unqueueWrite struct{ lines []skillset.Line }
	// dueWrite has the skill rewritten in this pass, whatever its candidates weigh.
	dueWrite    struct{}
	reportWrite struct {
		change  client.Change
		version skillset.Version
	}
	warnWrite struct{ reason string }
)

func (commitWrite) isWrite() {}

func (moveWrite) isWrite() {}

func (dropWrite) isWrite() {}

func (deleteWrite) isWrite() {}

func (lifeWrite) isWrite() {}

func (mineWrite) isWrite() {}

func (clearWrite) isWrite() {}

func (rejectWrite) isWrite() {}

func (restoreWrite) isWrite() {}

func (unqueueWrite) isWrite() {}

func (dueWrite) isWrite() {}

func (reportWrite) isWrite() {}

func (warnWrite) isWrite() {}
