package core

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/sdk/client"
)

// apply runs an event through the state machine, and makes its writes. It is the only way to change a skill.
func (p *pass) apply(name string, e event) error {
	writes, err := next(p.stateOf(name), e, time.Now())
	if err != nil {
		return err
	}
	return p.execute(name, writes)
}

// allows returns the error that [pass.apply] would refuse an event with, and changes nothing.
func (p *pass) allows(name string, e event) error {
	_, err := next(p.stateOf(name), e, time.Now())
	return err
}

func (p *pass) stateOf(name string) state {
	return state{name: name, versions: p.shelf.skills[name], life: p.lives[name]}
}

// execute makes the writes in order, and stops at the first that fails. In a dry run, git is left alone.
func (p *pass) execute(name string, writes []write) error {
	if slices.ContainsFunc(writes, changesGit) && !p.dryRun {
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
func (p *pass) checkHeads(name string) error {
	heads, err := p.library.Heads(name)
	if err != nil && !errors.Is(err, library.ErrNotFound) {
		return err
	}
	if !maps.EqualFunc(heads, p.shelf.skills[name], func(head string, v version) bool { return head == v.commit }) {
		return moved("another program has just changed the repository of %s, so nothing was changed\nhint: try again", name)
	}
	return nil
}

// execution makes the writes of one transition.
type execution struct {
	pass *pass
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
		if err := p.store.Lives.Put(x.name, life); err != nil {
			return err
		}
		p.lives[x.name] = life
	case mineWrite:
		return p.store.Unmined.Put(w.project, struct{}{})
	case clearWrite:
		return p.store.Buffers.Delete(x.name)
	case rejectWrite:
		return p.reject(w.project, w.lesson, w.byEdit)
	case restoreWrite:
		return p.unreject(w.id)
	case unqueueWrite:
		p.unqueued[x.name] = append(p.unqueued[x.name], w.lines...)
	case dueWrite:
		p.due[x.name] = true
	case reportWrite:
		w.version.commit = x.realID(w.version.commit)
		p.report(x.name, w.change, w.version)
	case warnWrite:
		p.skipped = append(p.skipped, client.Problem{Path: x.name, Reason: w.reason})
	default:
		return fmt.Errorf("the state machine asked for an unknown write, %T", w)
	}
	return nil
}

func (x execution) realID(commit string) string { return cmp.Or(x.commits[commit], commit) }

func (x execution) commit(w commitWrite) (err error) {
	p, v := x.pass, w.version
	if v.commit = "uncommitted"; !p.dryRun {
		if v.commit, err = p.library.Commit(x.name, v.branch, v.Revision, w.message, w.when); err != nil {
			return err
		}
	}
	x.commits[w.version.commit] = v.commit
	if p.shelf.skills[x.name] == nil {
		p.shelf.skills[x.name] = skill{}
	}
	p.shelf.skills[x.name][v.branch] = v
	return nil
}

func (x execution) move(w moveWrite) error {
	p := x.pass
	if !p.dryRun {
		if err := p.library.Move(x.name, w.from, w.to); err != nil {
			return err
		}
	}
	versions := p.shelf.skills[x.name]
	v := versions[w.from]
	v.branch = w.to
	versions[w.to] = v
	delete(versions, w.from)
	if w.from == domain.Review {
		p.unreport(x.name, client.SkillInReview)
	}
	return nil
}

func (x execution) drop(w dropWrite) error {
	p := x.pass
	if w.keepCommit && !p.dryRun {
		if err := p.library.Keep(x.name, p.shelf.skills[x.name][w.branch].commit); err != nil {
			return err
		}
	}
	if !p.dryRun {
		if err := p.library.Drop(x.name, w.branch); err != nil {
			return err
		}
	}
	delete(p.shelf.skills[x.name], w.branch)
	return nil
}

func (x execution) delete() error {
	p := x.pass
	if err := p.store.Lives.Delete(x.name); err != nil {
		return err
	}
	if !p.dryRun {
		if err := p.library.Delete(x.name); err != nil {
			return err
		}
	}
	delete(p.shelf.skills, x.name)
	delete(p.lives, x.name)
	return nil
}
