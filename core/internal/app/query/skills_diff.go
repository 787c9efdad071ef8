package query

import (
	"cmp"
	"context"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/sdk/client"
)

// DiffSkill compares two versions of a skill, each a side or the start of a commit. By default
// they are the live one and the one that is proposed, or else the live one and the one before.
func (svc *Service) DiffSkill(_ context.Context, name, from, to string) (client.Diff, error) {
	s, err := svc.skillset.Skill(name)
	if err != nil {
		return client.Diff{}, err
	}
	current := string(s.Current().Branch)
	if to = cmp.Or(to, string(s.Latest().Branch)); to != current {
		from = cmp.Or(from, current)
	}
	newer, err := svc.skillset.Resolve(name, s, to)
	if err != nil {
		return client.Diff{}, err
	}
	if from == client.NoVersion {
		return client.Diff{To: newer.Commit, Text: skillset.DiffFiles(nil, newer.Files)}, nil
	}
	older, err := svc.skillset.Resolve(name, s, from)
	// A first version has none before it, and is compared with nothing.
	if err != nil && from != "" {
		return client.Diff{}, err
	}
	return client.Diff{From: older.Commit, To: newer.Commit, Text: skillset.DiffFiles(older.Files, newer.Files)}, nil
}
