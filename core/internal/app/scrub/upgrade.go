package scrub

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// catchUpOnForgotten finishes the forgetting of sessions that have no hashes of their events. The first release took none,
// and did not scrub skills. It has the skills scrubbed, and the logs that may hold those sessions read again for the hashes.
func (p *Pass) catchUpOnForgotten() error {
	keys, err := p.Store.Forgotten().Keys()
	hashed, unread := p.Store.ForgottenEvents().All()
	keys = slices.DeleteFunc(keys, func(key string) bool { _, has := hashed[key]; return has })
	if err = errors.Join(err, unread); err != nil || len(keys) == 0 {
		return err
	}
	if err := errors.Join(p.Store.Unscrubbed().Put("", nil), p.Store.Cleaned().Put("", true), p.rereadWithheldLogs()); err != nil {
		return err
	}
	for _, key := range keys {
		err = errors.Join(err, p.Store.ForgottenEvents().Put(key, []uint64{}))
	}
	return err
}

// rereadWithheldLogs has the next pass read again each log of which some or all is not stored.
func (p *Pass) rereadWithheldLogs() error {
	trajectories, err := p.Store.Trajectories()
	sources, unread := p.Store.Sources.All()
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	stored := map[string]bool{}
	for _, t := range trajectories {
		stored[t.Source] = true
	}
	for path, s := range sources {
		if s.Withheld || !stored[path] {
			err = errors.Join(err, p.Store.Sources.Put(path, store.Source{Adapter: s.Adapter, Version: s.Version, Format: s.Format, Withheld: true}))
		}
	}
	return err
}

// warnOfKeptSecrets names the live skills in which a line that the person wrote looks like a secret.
func (p *Pass) warnOfKeptSecrets() {
	for _, name := range p.Shelf.Names() {
		if advice := verify.SecretAdvice(name, p.Shelf.Skills[name][domain.Main].Revision); advice != "" {
			p.Skipped = append(p.Skipped, client.Problem{Reason: name + ": " + advice})
		}
	}
}
