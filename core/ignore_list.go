package core

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/store"
)

// ignoreList decides which trajectories are never stored. It is safe for concurrent use.
type ignoreList struct {
	store     *store.Store
	entries   map[string]store.Ignored
	forgotten map[string]store.Forgotten
	repeats   erasure.Repeats
	sites     *sites
}

func (h *Hub) ignoreList(s *store.Store) (ignoreList, error) {
	entries, err := s.Ignored.All()
	if err != nil {
		return ignoreList{}, err
	}
	forgotten, err := s.Forgotten().All()
	if err != nil {
		return ignoreList{}, err
	}
	events, err := s.ForgottenEvents().All()
	return ignoreList{store: s, entries: entries, forgotten: forgotten, repeats: erasure.NewRepeats(events), sites: h.newSites()}, err
}

// isForgotten reports whether a trajectory, or the one of the same person that spawned it, was erased.
func (l ignoreList) isForgotten(h domain.Header) bool {
	return slices.ContainsFunc([]string{h.ID, h.Parent}, func(id string) bool {
		record, forgotten := l.forgotten[domain.Ref{Agent: h.Agent, ID: id}.Key()]
		return forgotten && (id == h.ID || record.Member == h.Member)
	})
}

func (l ignoreList) covers(h domain.Header) bool {
	switch {
	case l.isForgotten(h):
		return true
	case len(l.entries) == 0:
		return false
	case h.Member != "":
		return l.hasRemote(identity.Remote(h.Remote))
	}
	at := l.sites.of(h.Cwd)
	places := []string{h.Cwd, resolved(h.Cwd), at.main, h.Source}
	for _, ignored := range l.entries {
		if slices.ContainsFunc(places, func(place string) bool { return domain.Within(ignored.Path, place) }) {
			return true
		}
		if h.Cwd == "" && namedAfter(h.Source, ignored.Path) {
			return true
		}
	}
	return l.hasRemote(identity.Remote(h.Remote)) || l.hasRemote(at.remote)
}

// namedAfter reports whether a log lies in a folder such as work-shop-api, which an
// agent may have named after the path of dir, /work/shop, or of one below it.
func namedAfter(log, dir string) bool {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	}
	want := words(dir)
	if len(want) < 2 { // one word is any folder's name
		return false
	}
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(filepath.Dir(log)), "/"), func(name string) bool {
		got := words(name)
		return len(got) >= len(want) && slices.Equal(got[:len(want)], want)
	})
}

func (l ignoreList) hasRemote(remote string) bool {
	for _, ignored := range l.entries {
		if slices.Contains(ignored.Remotes, remote) {
			return true
		}
	}
	return false
}
