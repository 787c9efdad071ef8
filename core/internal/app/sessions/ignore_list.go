package sessions

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/store"
)

// IgnoreList decides which trajectories are never stored. It is safe for concurrent use.
type IgnoreList struct {
	store        *store.Store
	Entries      map[string]store.Ignored
	forgotten    map[string]store.Forgotten
	repositories map[string]domain.Repository
	sure         SureProjects
	Repeats      erasure.Repeats
	Sites        *Sites
}

// IgnoreList reads from s what is ignored and what was forgotten.
func (svc *Service) IgnoreList(s *store.Store) (IgnoreList, error) {
	entries, err := s.Ignored.All()
	if err != nil {
		return IgnoreList{}, err
	}
	forgotten, err := s.Forgotten().All()
	if err != nil {
		return IgnoreList{}, err
	}
	repositories, _ := s.Repositories().All() // Identify reports a damaged record
	events, err := s.ForgottenEvents().All()
	return IgnoreList{store: s, repositories: repositories, Entries: entries, forgotten: forgotten, Repeats: erasure.NewRepeats(events), Sites: svc.NewSites()}, err
}

// isForgotten reports whether a trajectory, or the one of the same person that spawned it, was erased.
func (l IgnoreList) isForgotten(h domain.Header) bool {
	return slices.ContainsFunc([]string{h.ID, h.Parent}, func(id string) bool {
		record, forgotten := l.forgotten[domain.Ref{Agent: h.Agent, ID: id}.Key()]
		return forgotten && (id == h.ID || record.Member == h.Member)
	})
}

func (l IgnoreList) covers(h domain.Header) bool {
	switch {
	case l.isForgotten(h):
		return true
	case len(l.Entries) == 0:
		return false
	case h.Member != "":
		return l.HasRemote(identity.Remote(h.Remote))
	}
	at := l.Sites.Of(h.Cwd)
	places := []string{h.Cwd, place.Resolved(h.Cwd), at.Main, h.Source}
	for _, ignored := range l.Entries {
		if slices.ContainsFunc(places, func(place string) bool { return domain.Within(ignored.Path, place) }) {
			return true
		}
		if h.Cwd == "" && namedAfter(h.Source, ignored.Path) {
			return true
		}
	}
	return l.HasRemote(identity.Remote(h.Remote)) || l.hasCheckout(at)
}

// CoversFolder reports whether a folder is ignored, or lies in a checkout of an ignored project.
func (l IgnoreList) CoversFolder(dir string) bool {
	return dir != "" && l.covers(domain.Header{Cwd: dir})
}

// hasCheckout reports whether a checkout is one of an ignored project, even if the ignored checkout has moved or has a new remote.
func (l IgnoreList) hasCheckout(at Site) bool {
	for _, ignored := range l.Entries {
		if ignored.Stamp == "" {
			continue
		}
		now := l.Sites.Of(ignored.Path)
		if moved := now.Stamp != ignored.Stamp; (moved && at.Stamp == ignored.Stamp) || (!moved && identity.SameRemote(now.Remote, at.Remote)) {
			return true
		}
	}
	return l.HasRemote(at.Remote)
}

// coversStored reports whether a stored session is to be deleted whole. One that began above an ignored
// checkout only loses what it did there.
func (l IgnoreList) coversStored(t domain.Trajectory) bool {
	if t.WorkedIn != "" || t.Member != "" {
		return l.covers(t.Header) || (t.Member != "" && l.HasRemote(l.sure.Of(t)))
	}
	// Its checkout may have moved into an ignored folder.
	root := l.repositories[t.Repository].Root
	for _, ignored := range l.Entries {
		if domain.Within(ignored.Path, root) {
			return true
		}
	}
	return l.HasRemote(l.sure.Of(t)) || l.covers(t.Header)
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

// HasRemote reports whether a normalised git remote is that of an ignored project, however it is spelt.
func (l IgnoreList) HasRemote(remote string) bool {
	for _, ignored := range l.Entries {
		if slices.ContainsFunc(ignored.Remotes, func(other string) bool { return identity.RemoteKey(other) == identity.RemoteKey(remote) }) {
			return true
		}
	}
	return false
}

// Admit refuses a member's trajectory if it is not theirs to write, or is not to be stored.
func (l IgnoreList) Admit(h domain.Header) error {
	stored, known, err := l.store.Trajectory(h.Ref)
	switch {
	case err != nil:
		return err
	case known && stored.Member != h.Member:
		return fault.Invalid("it has this session from someone else")
	case l.covers(h):
		return fault.Invalid("it has been told to forget this session, or to ignore its project")
	}
	return nil
}
