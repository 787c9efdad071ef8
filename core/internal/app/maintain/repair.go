package maintain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/hints"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// Repair rebuilds all derived data, since damage that still decodes cannot be detected, and then checks the home. It keeps a
// model's work if that is intact. Before it replaces a file that the person may have edited, it saves a copy.
func (svc *Service) Repair(ctx context.Context) (client.Repair, error) {
	result := client.Repair{Mended: []client.Problem{}}
	hintsBefore, _ := hints.Read(svc.home.Dir) // a file that cannot be read is written again
	svc.library.Reread()
	var err error
	result.Outcome, err = svc.passes.Decide(ctx, false, func(p *Pass) error {
		r := repair{p, &result}
		r.PutOff(filepath.Join(svc.home.Dir, "cache"), r.emptyCache())
		r.mendWorkTrees()
		r.dropGarbledSkills()
		return r.rebuildStore(ctx)
	})
	if err != nil {
		return result, err
	}
	if now, err := hints.Read(svc.home.Dir); err == nil && svc.home.Database == nil && !bytes.Equal(now, hintsBefore) {
		result.Mended = append(result.Mended, client.Problem{Path: hints.Path(svc.home.Dir), Reason: "missing or out of date; written again"})
	}
	index, err := svc.search.Reindex(ctx, client.ReindexRequest{})
	if err != nil {
		return result, err
	}
	result.Atoms = index.Atoms
	for _, warning := range index.Warnings {
		result.Skipped = append(result.Skipped, client.Problem{Reason: warning})
	}
	result.Check, err = svc.Check(ctx)
	return result, err
}

// repair is the part of [Service.Repair] that the stages of a pass would not do by themselves.
type repair struct {
	*Pass
	result *client.Repair
}

func (r repair) mended(path, format string, args ...any) {
	r.result.Mended = append(r.result.Mended, client.Problem{Path: path, Reason: fmt.Sprintf(format, args...)})
}

// emptyCache deletes the compiled adapters. It leaves the folders, since the sandbox makes them only when it starts.
func (r repair) emptyCache() error {
	if r.Home.IsTenant() {
		return nil
	}
	return r.svc.adapterset.Recompile(func() error {
		return filepath.WalkDir(place.Resolved(filepath.Join(r.Home.Dir, "cache")), func(path string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err == nil && !entry.IsDir() {
				err = os.Remove(path)
			}
			return err
		})
	})
}

func (r repair) mendWorkTrees() {
	for _, name := range r.Shelf.Names() {
		written, err := r.svc.library.MendWorkTree(name, func(files map[string][]byte) error {
			aside, err := r.svc.installer.KeepAside(name, files)
			if err == nil {
				r.mended(aside, "holds the files of %s's work tree that differed from its commit", name)
			}
			return err
		})
		for _, path := range written {
			r.mended(path, "written again from the repository")
		}
		r.PutOff(name, err)
	}
}

// dropGarbledSkills marks for replacement each installed skill whose changes do not pass verify, after saving a copy. Valid
// edits are left for a pass to take in.
func (r repair) dropGarbledSkills() {
	for _, edit := range r.svc.installer.Edits() {
		files := domain.Revision{Files: maps.Clone(edit.Files)}
		files.Files[domain.SkillFile], _ = skillset.AsCommitted(edit.Files[domain.SkillFile])
		if v, live := r.Shelf.Skills[edit.Skill][domain.Main]; !live || !verify.Revised(edit.Skill, files, v.Revision).Refused() {
			continue
		}
		aside, err := r.svc.installer.KeepAside(edit.Skill, edit.Files)
		if err == nil {
			err = r.svc.installer.Absorb(edit)
		}
		if r.PutOff(edit.Path, err); err == nil {
			r.mended(edit.Path, "it did not pass verify, and is replaced; what it held is in %s", aside)
		}
	}
}

func (r repair) rebuildStore(ctx context.Context) error {
	damaged, _, err := r.Store.Damaged()
	if err != nil {
		return err
	}
	trajectories, err := r.Store.Trajectories()
	if err != nil {
		return err
	}
	// Trace them without marking them as changed, which would discard atoms that a model may have cut.
	sites, unread := r.svc.sessions.NewSites(), make([]error, len(trajectories))
	err = parallel.Each(ctx, trajectories, func(i int, t domain.Trajectory) error {
		_, unread[i] = r.sessions.Trace(t.Ref, sites)
		return nil
	})
	if err != nil {
		return err
	}
	// Projects are dropped only just before they are made again, since a pass would retire the skills of one that is missing.
	if err := r.Store.DropDamaged(); err != nil {
		return err
	}
	for _, key := range damaged {
		r.mended("", "the store's record %s was damaged, and is made afresh", key)
	}
	if err := r.sessions.Resolve(nil); err != nil {
		return err
	}
	for i, cause := range unread {
		if errors.Is(cause, store.ErrDamagedEvents) {
			cause = r.readAgain(ctx, trajectories[i].Ref)
		}
		r.PutOff("", cause)
	}
	if err := r.sessions.Identify(ctx); err != nil {
		return err
	}
	if err := r.Store.Unmine(); err != nil {
		return err
	}
	if trajectories, err = r.Store.Trajectories(); err != nil {
		return err
	}
	for id, inProject := range sessions.GroupByProject(trajectories) {
		r.PutOff(id, r.splitAgain(ctx, id, inProject))
		if id != "" {
			r.result.Projects++
		}
	}
	r.result.Trajectories = len(trajectories)
	return ctx.Err()
}

// readAgain replaces a trajectory's damaged events from its logs, as far as those remain.
func (r repair) readAgain(ctx context.Context, ref domain.Ref) error {
	logs, err := r.Store.Salvage(ref)
	if err != nil {
		return err
	}
	remaining := slices.DeleteFunc(slices.Clone(logs), func(path string) bool { return fault.CheckPath(path) != nil })
	if len(remaining) == len(logs) && len(logs) > 0 {
		r.mended("", "the events of %s were damaged, and are read again from its logs", ref.Key())
	} else {
		r.mended("", "some events of %s were damaged, and are dropped; only `knack restore` can bring back those that are no longer in a log", ref.Key())
	}
	if len(remaining) == 0 {
		return nil
	}
	return r.sessions.ReadPaths(ctx, remaining)
}

// splitAgain cuts a project's trajectories into atoms again, except those whose atoms a model cut and are intact.
func (r repair) splitAgain(ctx context.Context, project string, trajectories []domain.Trajectory) error {
	notes, _, err := r.Store.Notes.Get(project)
	if err != nil {
		return err
	}
	for _, t := range trajectories {
		run, err := sessions.LoadRun(r.Store, t)
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		atoms, _, err := r.Store.Atoms(t.Ref)
		if err != nil {
			return err
		}
		if key := mining.AskedKey(model.Split, t.ID); notes.Asked[key] != 0 {
			if coverAll(atoms, len(run.Events)) {
				continue
			}
			delete(notes.Asked, key) // so that the model is asked to cut it again
			if err := r.Store.Notes.Put(project, notes); err != nil {
				return err
			}
		}
		if err := r.mining.Cut(ctx, mining.BuiltinSplitter, run); err != nil {
			return err
		}
	}
	return nil
}

// coverAll reports whether atoms cover that many events, in order.
func coverAll(atoms []domain.Atom, events int) bool {
	next := 0
	for _, a := range atoms {
		if a.ID == "" || a.From != next || a.To <= a.From {
			return false
		}
		next = a.To
	}
	return next == events
}
