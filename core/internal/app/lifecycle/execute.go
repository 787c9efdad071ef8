package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// Apply runs an event through the state machine, and makes its writes. Every change to a skill's branches is made this way.
func (p *Pass) Apply(name string, e Event) error {
	writes, err := next(p.stateOf(name), e, time.Now())
	if err != nil {
		return err
	}
	return p.execute(name, writes)
}

// Allows returns the error that [Pass.Apply] would refuse an event with, and changes nothing.
func (p *Pass) Allows(name string, e Event) error {
	_, err := next(p.stateOf(name), e, time.Now())
	return err
}

func (p *Pass) stateOf(name string) state {
	return state{name: name, versions: p.Shelf.Skills[name], life: p.Lives[name]}
}

// execute makes the writes in order, and stops at the first that fails. In a dry run, git is left alone.
func (p *Pass) execute(name string, writes []write) error {
	if slices.ContainsFunc(writes, changesGit) && !p.DryRun {
		if err := p.checkHeads(name); err != nil {
			return err
		}
	}
	x := execution{pass: p, name: name, commits: map[string]string{}}
	for _, w := range writes {
		if err := x.make(w); err != nil {
			return err
		}
	}
	return nil
}

func changesGit(w write) bool {
	switch w.(type) {
	case commitWrite, moveWrite, dropWrite, deleteWrite:
		return true
	}
	return false
}

// checkHeads refuses to write to a repository that plain git has changed since the pass read it.
func (p *Pass) checkHeads(name string) error {
	heads, err := p.svc.library.Heads(name)
	if err != nil && !errors.Is(err, library.ErrNotFound) {
		return err
	}
	if !maps.EqualFunc(heads, p.Shelf.Skills[name], func(head string, v skillset.Version) bool { return head == v.Commit }) {
		return fault.Moved("another program has just changed the repository of %s, so nothing was changed\nhint: try again", name)
	}
	return nil
}

// execution makes the writes of one transition.
type execution struct {
	pass *Pass
	name string
	// commits gives the real ID for each provisional one that has been committed.
	commits map[string]string
}

func (x execution) make(w write) error {
	p := x.pass
	switch w := w.(type) {
	case commitWrite:
		return x.commit(w)
	case moveWrite:
		return x.move(w)
	case dropWrite:
		return x.drop(w)
	case deleteWrite:
		return x.delete()
	case lifeWrite:
		life := w.life.WithCommits(x.realID)
		if err := p.Store.Lives.Put(x.name, life); err != nil {
			return err
		}
		p.Lives[x.name] = life
	case mineWrite:
		return p.Store.Unmined.Put(w.project, struct{}{})
	case clearWrite:
		return p.Store.Buffers.Delete(x.name)
	case rejectWrite:
		return p.Reject(w.project, w.lesson, w.byEdit)
	case restoreWrite:
		return p.Unreject(w.id)
	case unqueueWrite:
		p.unqueued[x.name] = append(p.unqueued[x.name], w.lines...)
	case dueWrite:
		p.due[x.name] = true
	case reportWrite:
		w.version.Commit = x.realID(w.version.Commit)
		p.report(x.name, w.change, w.version)
	case warnWrite:
		p.Skipped = append(p.Skipped, client.Problem{Path: x.name, Reason: w.reason})
	default:
		return fmt.Errorf("the state machine asked for an unknown write, %T", w)
	}
	return nil
}

func (x execution) realID(commit string) string { return cmp.Or(x.commits[commit], commit) }

func (x execution) commit(w commitWrite) (err error) {
	p, v := x.pass, w.version
	if v.Commit = "uncommitted"; !p.DryRun {
		if v.Commit, err = p.svc.library.Commit(x.name, v.Branch, v.Revision, w.message, w.when); err != nil {
			return err
		}
	}
	x.commits[w.version.Commit] = v.Commit
	if p.Shelf.Skills[x.name] == nil {
		p.Shelf.Skills[x.name] = skillset.Skill{}
	}
	p.Shelf.Skills[x.name][v.Branch] = v
	return nil
}

func (x execution) move(w moveWrite) error {
	p := x.pass
	if !p.DryRun {
		if err := p.svc.library.Move(x.name, w.from, w.to); err != nil {
			return err
		}
	}
	versions := p.Shelf.Skills[x.name]
	v := versions[w.from]
	v.Branch = w.to
	versions[w.to] = v
	delete(versions, w.from)
	if w.from == domain.Review {
		p.unreport(x.name, client.SkillInReview)
	}
	return nil
}

func (x execution) drop(w dropWrite) error {
	p := x.pass
	if w.keepCommit && !p.DryRun {
		if err := p.svc.library.Keep(x.name, p.Shelf.Skills[x.name][w.branch].Commit); err != nil {
			return err
		}
	}
	if !p.DryRun {
		if err := p.svc.library.Drop(x.name, w.branch); err != nil {
			return err
		}
	}
	delete(p.Shelf.Skills[x.name], w.branch)
	return nil
}

func (x execution) delete() error {
	p := x.pass
	if err := p.Store.Lives.Delete(x.name); err != nil {
		return err
	}
	if !p.DryRun {
		if err := p.svc.library.Delete(x.name); err != nil {
			return err
		}
	}
	delete(p.Shelf.Skills, x.name)
	delete(p.Lives, x.name)
	return nil
}
