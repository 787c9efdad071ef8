package core

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
	"github.com/knack/knack/sdk/client"
)

// Ignored lists the ignored folders.
func (h *Hub) Ignored(context.Context) ([]client.Ignored, error) {
	all, err := h.store.Ignored.All()
	list := []client.Ignored{}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		list = append(list, describeIgnored(all[path]))
	}
	return list, err
}

func describeIgnored(i store.Ignored) client.Ignored {
	return client.Ignored{Path: i.Path, Remotes: orEmpty(i.Remotes)}
}

// Ignore keeps all that runs in or below a folder, or in another checkout of
// its project, out of the store. It deletes what is there, and what rested on it in
// the skills. The folder need not exist any more.
func (h *Hub) Ignore(ctx context.Context, req client.IgnoreRequest) (result client.IgnoreResult, err error) {
	if !filepath.IsAbs(req.Path) {
		return result, invalid("%q is not an absolute path", req.Path)
	}
	result.Outcome, err = h.decide(ctx, req.DryRun, func(p *pass) error {
		entry, err := p.ignoreEntry(resolved(req.Path))
		if err != nil {
			return err
		}
		if err := p.store.Ignored.Put(entry.Path, entry); err != nil {
			return err
		}
		result.Ignored = describeIgnored(entry)
		if result.Deleted, result.Trimmed, err = p.sweepIgnored(); err != nil {
			return err
		}
		deleted, err := p.forgetIgnored()
		if result.Deleted += deleted; err != nil || result.Deleted == 0 {
			return err
		}
		return p.warnOfIgnoredCopies()
	})
	return result, err
}

// ignoreEntry finds the remotes of the project whose top folder is path.
func (p *pass) ignoreEntry(path string) (store.Ignored, error) {
	entry := store.Ignored{Path: path}
	if at := p.newSites().of(path); at.remote != "" && slices.Contains(at.roots, path) {
		entry.Remotes = []string{at.remote}
	}
	projects, err := p.store.Projects.All()
	for _, project := range projects {
		if slices.Contains(project.Folders, filepath.ToSlash(path)) {
			entry.Remotes = append(entry.Remotes, project.Remotes...)
		}
	}
	slices.Sort(entry.Remotes)
	entry.Remotes = slices.Compact(entry.Remotes)
	return entry, err
}

func (p *pass) forgetIgnored() (deleted int, err error) {
	list, err := p.ignoreList(p.store)
	if err != nil {
		return 0, err
	}
	forgetting, err := p.store.WantsPurge()
	if err != nil || (len(list.entries) == 0 && !forgetting) {
		return 0, err
	}
	trajectories, err := p.store.Trajectories()
	if err != nil {
		return 0, err
	}
	for _, t := range trajectories {
		if !list.hasRemote(t.Project) && !list.covers(t.Header) {
			continue
		}
		if err := p.deleteIgnored(t); err != nil {
			return deleted, err
		}
		deleted++
	}
	return deleted, nil
}

// deleteIgnored deletes a stored session, and has the skills and the store's files scrubbed of it.
func (p *pass) deleteIgnored(t domain.Trajectory) error {
	if err := p.store.WantScrub(t.Ref); err != nil {
		return err
	}
	if err := writing.Forget(p.store, t); err != nil {
		return err
	}
	if err := p.withholdLog(t.Source); err != nil {
		return err
	}
	if err := errors.Join(unversionCopy(p.store, t.Ref), p.store.Forget(t.Ref)); err != nil {
		return err
	}
	return nil
}

// withholdLog notes that some of a log is not stored, and deletes the records that may quote it.
func (p *pass) withholdLog(path string) error {
	source, read, err := p.store.Sources.Get(path)
	if source.Withheld, source.Cursor = true, (adapter.Cursor{}); read {
		err = p.store.Sources.Put(path, source)
	}
	return errors.Join(err, p.store.Skipped().Delete(path))
}

// Unignore lets the next pass read the folder's logs again, if they still exist.
func (h *Hub) Unignore(_ context.Context, path string) (client.Ignored, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	entry, known, err := h.store.Ignored.Get(path) // a forgotten project is listed by its ID
	if err == nil && !known {
		entry, known, err = h.store.Ignored.Get(resolved(path))
	}
	if err != nil {
		return client.Ignored{}, err
	} else if !known {
		return client.Ignored{}, notFound("%s is not ignored\nhint: `knack ignore` lists the folders that are", path)
	}
	sources, err := h.store.Sources.All()
	if err != nil {
		return client.Ignored{}, err
	}
	for path, source := range sources {
		if !source.Withheld {
			continue
		}
		if err := h.store.Sources.Delete(path); err != nil {
			return client.Ignored{}, err
		}
	}
	h.cues.wantPass()
	// A hub reads no logs of its members, so they must send again what it deleted or refused.
	h.team.intake.Lock()
	defer h.team.intake.Unlock()
	if len(entry.Remotes) > 0 {
		if err := h.voidMarks(); err != nil {
			return client.Ignored{}, err
		}
	}
	return describeIgnored(entry), h.store.Ignored.Delete(entry.Path)
}
