package sessions

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/writing"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/adapter"
)

// ForgetIgnored deletes the stored sessions that were forgotten, or that belong to an ignored folder or project.
func (p *Pass) ForgetIgnored() (deleted int, err error) {
	list, err := p.svc.IgnoreList(p.Store)
	if err != nil {
		return 0, err
	}
	forgetting, err := p.Store.WantsPurge()
	if err != nil || (len(list.Entries) == 0 && !forgetting) {
		return 0, err
	}
	if list, err = p.withSureProjects(list); err != nil {
		return 0, err
	}
	trajectories, err := p.Store.Trajectories()
	if err != nil {
		return 0, err
	}
	for _, t := range trajectories {
		if !list.coversStored(t) {
			continue
		}
		if err := p.deleteIgnored(t); err != nil {
			return deleted, err
		}
		deleted++
	}
	if deleted == 0 {
		return 0, nil
	}
	return deleted, p.dropUnusedRepositories()
}

// dropUnusedRepositories deletes the records of the checkouts that no stored session ran in.
func (p *Pass) dropUnusedRepositories() error {
	keys, err := p.Store.Repositories().Keys()
	if err != nil {
		return err
	}
	trajectories, err := p.Store.Catalogue()
	for _, key := range keys {
		if err == nil && !slices.ContainsFunc(trajectories, func(t domain.Trajectory) bool { return t.Repository == key }) {
			err = p.Store.Repositories().Delete(key)
		}
	}
	return err
}

// deleteIgnored deletes a stored session, and has the skills and the store's files scrubbed of it.
func (p *Pass) deleteIgnored(t domain.Trajectory) error {
	if err := p.Store.WantScrub(t.Ref); err != nil {
		return err
	}
	if err := writing.Forget(p.Store, t); err != nil {
		return err
	}
	if err := p.withholdLog(t.Source); err != nil {
		return err
	}
	if err := resetSentVersion(p.Store, t.Ref); err != nil {
		return err
	}
	return p.Store.Forget(t.Ref)
}

// withholdLog notes that some of a log is not stored, and deletes the records that may quote it.
func (p *Pass) withholdLog(path string) error {
	source, read, err := p.Store.Sources.Get(path)
	if source.Withheld, source.Cursor = true, (adapter.Cursor{}); read {
		err = p.Store.Sources.Put(path, source)
	}
	return errors.Join(err, p.Store.Skipped().Delete(path))
}

// resetSentVersion is for a session that is deleted here, whose version numbers start over if it is read again.
// The record that it was sent stays: the hub keeps its copy, which a later `forget` must find.
func resetSentVersion(s *store.Store, ref domain.Ref) error {
	sent, was, err := s.Sent().Get(ref.Key())
	if err != nil || !was {
		return err
	}
	sent.Version = 0
	return s.Sent().Put(ref.Key(), sent)
}
