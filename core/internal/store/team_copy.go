package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
)

// TeamPart lists what belongs to a store's team, other than the members and their uploads.
type TeamPart struct {
	Projects, Skills []string
	// Uploaded reports whether all of a lesson's evidence came from members.
	Uploaded func(domain.Lesson) bool
}

// CopyTeam copies the team's part into a new store. It leaves out the receipts, so members send again whatever was on its way.
func (s *Store) CopyTeam(to *Store, part TeamPart) error {
	all, err := s.Catalogue()
	if err != nil {
		return err
	}
	for _, t := range all {
		if t.Member == "" {
			continue
		}
		events, err := s.Events(t.Ref)
		if err == nil {
			_, err = to.Append(t.Header, events)
		}
		if err != nil {
			return fmt.Errorf("copy the session %s: %w", t.Key(), err)
		}
	}
	for _, copyTable := range []func() error{
		copier(s.Team(), to.Team(), nil),
		copier(s.Members(), to.Members(), nil),
		copier(s.ForgottenPeople(), to.ForgottenPeople(), nil),
		copier(s.SentRules(), to.SentRules(), func(_ string, r domain.SentRule) bool {
			return r.Member != "" || slices.Contains(part.Projects, r.Project)
		}),
		copier(s.RejectedEdits(), to.RejectedEdits(), nil),
		copier(s.ForgottenEvents(), to.ForgottenEvents(), nil),
		copier(s.Unscrubbed(), to.Unscrubbed(), nil),
		copier(s.ErasedLines(), to.ErasedLines(), func(project string, _ []string) bool { return slices.Contains(part.Projects, project) }),
		copier(s.Kept(), to.Kept(), nil),
		copier(s.Forgotten(), to.Forgotten(), func(_ string, f Forgotten) bool { return !f.Untold }),
		copier(s.MemberEdits(), to.MemberEdits(), func(_ string, e MemberEdit) bool { return slices.Contains(part.Skills, e.Skill) }),
		copier(s.Lives, to.Lives, func(name string, _ domain.Life) bool { return slices.Contains(part.Skills, name) }),
		copier(s.Notes, to.Notes, func(project string, _ domain.Notes) bool { return slices.Contains(part.Projects, project) }),
		copier(s.Rejected, to.Rejected, func(_ string, r Rejection) bool {
			return part.Uploaded(r.Lesson) && (slices.Contains(part.Projects, r.Project) || (r.Project != "" && len(r.Lesson.Evidence) > 0))
		}),
	} {
		if err := copyTable(); err != nil {
			return err
		}
	}
	if err := s.copyRemoteGroupings(to); err != nil {
		return err
	}
	return s.copyIgnoredRemotes(to)
}

// copyRemoteGroupings copies the joins and partings that name only remotes which members sent to the other store.
func (s *Store) copyRemoteGroupings(to *Store) error {
	groupings, _, err := s.Groupings().Get("")
	if err != nil || len(groupings) == 0 {
		return err
	}
	uploaded, err := to.Catalogue()
	if err != nil {
		return err
	}
	sent := map[string]bool{}
	for _, t := range uploaded {
		sent[strings.TrimPrefix(t.Remote, "https://")] = true
	}
	return to.Groupings().Put("", slices.DeleteFunc(groupings, func(g domain.Grouping) bool { return !sent[g.First] || !sent[g.Second] }))
}

// copyIgnoredRemotes makes the other store ignore the same projects by their remotes, without revealing any local folder.
func (s *Store) copyIgnoredRemotes(to *Store) error {
	all, err := s.Ignored.All()
	if err != nil {
		return err
	}
	for _, folder := range all {
		for _, remote := range folder.Remotes {
			if err := to.Ignored.Put(remote, Ignored{Path: remote, Remotes: []string{remote}}); err != nil {
				return err
			}
		}
	}
	return nil
}

// copier returns a function that copies the wanted records of a table, or all if wanted is nil.
func copier[T any](from, to Table[T], wanted func(key string, record T) bool) func() error {
	return func() error {
		all, err := from.All()
		for key, record := range all {
			if err == nil && (wanted == nil || wanted(key, record)) {
				err = to.Put(key, record)
			}
		}
		return err
	}
}
