package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/merge"
	"github.com/knack/knack/sdk/client"
)

// resolve returns the version that a side or the start of a commit names. With no name it is the one before the current.
func (h *Hub) resolve(name string, s skill, ref string) (version, error) {
	if v, ok := s[domain.Branch(ref)]; ok {
		return v, nil
	}
	history, err := h.library.Log(name, s.current().branch)
	if err != nil {
		return version{}, err
	}
	life, _, err := h.store.Lives.Get(name)
	if err != nil {
		return version{}, err
	}
	var commits []string
	for _, entry := range history {
		commits = append(commits, entry.Commit)
	}
	if ref == "" {
		if len(commits) < 2 {
			return version{}, invalid("%s has no earlier version", name)
		}
		ref = commits[1]
	}
	for _, t := range life.Past {
		commits = append(commits, t.Staging...)
	}
	for _, d := range life.Discards {
		commits = append(commits, d.Commit)
	}
	commits = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(commits))), func(commit string) bool { return !strings.HasPrefix(commit, ref) })
	if len(commits) != 1 {
		return version{}, notFound("%q names no one version of %s\nhint: `knack skill log %[2]s` and `knack skill trials %[2]s` show its commits", ref, name)
	}
	rev, err := h.library.Read(name, commits[0])
	return version{commit: commits[0], Revision: rev}, err
}

// DiffSkill compares two versions of a skill, each a side or the start of a commit. By default
// they are the live one and the one that is proposed, or else the live one and the one before.
func (h *Hub) DiffSkill(_ context.Context, name, from, to string) (client.Diff, error) {
	s, err := h.skill(name)
	if err != nil {
		return client.Diff{}, err
	}
	current := string(s.current().branch)
	if to = cmp.Or(to, string(s.latest().branch)); to != current {
		from = cmp.Or(from, current)
	}
	newer, err := h.resolve(name, s, to)
	if err != nil {
		return client.Diff{}, err
	}
	if from == client.NoVersion {
		return client.Diff{To: newer.commit, Text: diffFiles(nil, newer.Files)}, nil
	}
	older, err := h.resolve(name, s, from)
	if err != nil && from != "" {
		return client.Diff{}, err
	} // a first version is compared with nothing
	return client.Diff{From: older.commit, To: newer.commit, Text: diffFiles(older.Files, newer.Files)}, nil
}

func diffFiles(older, newer map[string][]byte) string {
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(domain.Union(older, newer))) {
		text.WriteString(merge.Diff("a/"+path, "b/"+path, string(older[path]), string(newer[path])))
	}
	return text.String()
}
