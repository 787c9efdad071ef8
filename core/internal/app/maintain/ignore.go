package maintain

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/place"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// Ignored lists the ignored folders.
func (svc *Service) Ignored(context.Context) ([]client.Ignored, error) {
	all, err := svc.store.Ignored.All()
	list := []client.Ignored{}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		list = append(list, describeIgnored(all[path]))
	}
	return list, err
}

func describeIgnored(i store.Ignored) client.Ignored {
	return client.Ignored{Path: i.Path, Remotes: lists.OrEmpty(i.Remotes)}
}

// Ignore keeps out of the store all sessions in or below a folder, or in another checkout of its project. It deletes those
// already stored, and the lessons that only they supported. The folder need not exist any more.
func (svc *Service) Ignore(ctx context.Context, req client.IgnoreRequest) (result client.IgnoreResult, err error) {
	if !filepath.IsAbs(req.Path) {
		return result, fault.Invalid("%q is not an absolute path", req.Path)
	}
	result.Outcome, err = svc.passes.Decide(ctx, req.DryRun, func(p *Pass) error {
		sure, err := p.sessions.SureProjects()
		if err != nil {
			return err
		}
		part, _ := sure.Named(place.Resolved(req.Path))
		entry := p.ignoreEntry(place.Resolved(req.Path), part)
		if err := p.Store.Ignored.Put(entry.Path, entry); err != nil {
			return err
		}
		result.Ignored = describeIgnored(entry)
		if result.Deleted, result.Trimmed, err = p.sessions.SweepIgnored(); err != nil {
			return err
		}
		deleted, err := p.sessions.ForgetIgnored()
		if result.Deleted += deleted; err != nil || result.Deleted == 0 {
			return err
		}
		return errors.Join(p.sessions.WarnOfGuessed(sure, part.ID), p.member.WarnOfIgnoredCopies())
	})
	return result, err
}

// ignoreEntry returns the record of an ignored folder. Part is the project whose top folder it is, if any.
func (p *Pass) ignoreEntry(path string, part domain.Project) store.Ignored {
	entry := store.Ignored{Path: path, Remotes: slices.Clone(part.Remotes)}
	if at := p.svc.sessions.NewSites().Of(path); slices.Contains(at.Roots, path) {
		if entry.Stamp = at.Stamp; at.Remote != "" {
			entry.Remotes = append(entry.Remotes, at.Remote)
		}
	}
	slices.Sort(entry.Remotes)
	entry.Remotes = slices.Compact(entry.Remotes)
	return entry
}

// Unignore lets the next pass read the folder's logs again, if they still exist.
func (svc *Service) Unignore(ctx context.Context, path string) (client.Ignored, error) {
	unlock, err := svc.home.Lock(ctx)
	if err != nil {
		return client.Ignored{}, err
	}
	defer unlock()
	entry, known, err := svc.store.Ignored.Get(path) // a forgotten project is listed by its ID
	if err == nil && !known {
		entry, known, err = svc.store.Ignored.Get(place.Resolved(path))
	}
	if err != nil {
		return client.Ignored{}, err
	} else if !known {
		return client.Ignored{}, fault.NotFound("%s is not ignored\nhint: `knack ignore` lists the folders that are", path)
	}
	sources, err := svc.store.Sources.All()
	if err != nil {
		return client.Ignored{}, err
	}
	for path, source := range sources {
		if !source.Withheld {
			continue
		}
		if err := svc.store.Sources.Delete(path); err != nil {
			return client.Ignored{}, err
		}
	}
	svc.home.Cues.WantPass()
	// A hub cannot read its members' logs, so they must send again what it deleted or refused.
	resume, err := svc.store.PauseUploads()
	if err != nil {
		return client.Ignored{}, err
	}
	defer resume()
	if len(entry.Remotes) > 0 {
		if err := svc.store.VoidMarks(); err != nil {
			return client.Ignored{}, err
		}
	}
	return describeIgnored(entry), svc.store.Ignored.Delete(entry.Path)
}
