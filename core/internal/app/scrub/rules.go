package scrub

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// ForgottenRules returns the IDs of a project's rules that only people who have since been forgotten dictated.
func ForgottenRules(p *pass.State, id string) ([]string, error) {
	all, gone, err := sentRules(p.Store)
	if err != nil || len(gone) == 0 {
		return nil, err
	}
	project, err := p.ProjectKnownAs(id)
	var forgotten, others []string
	for key, sent := range all {
		switch {
		case sent.Project != id && !project.WasKnownAs(sent.Project):
		case slices.Contains(gone, key):
			forgotten = append(forgotten, sent.Rule.ID)
		default:
			others = append(others, sent.Rule.ID)
		}
	}
	return slices.DeleteFunc(forgotten, func(id string) bool { return slices.Contains(others, id) }), err
}

// sentRules returns all records of who dictated a rule, and the keys of those whose sender has since been forgotten.
func sentRules(s *store.Store) (all map[string]domain.SentRule, gone []string, _ error) {
	all, err := s.SentRules().All()
	people, unread := s.ForgottenPeople().All()
	for key, sent := range all {
		if sent.Time.Before(people[sent.Member]) {
			gone = append(gone, key)
		}
	}
	return all, gone, errors.Join(err, unread)
}

// dropForgottenSenders is for when their rules have been scrubbed. A model may have been shown those, so its replies go too.
func dropForgottenSenders(s *store.Store) error {
	_, gone, err := sentRules(s)
	if err == nil && len(gone) > 0 {
		err = s.Ledger().ForgetReplies()
	}
	for i := 0; i < len(gone) && err == nil; i++ {
		err = s.SentRules().Delete(gone[i])
	}
	return err
}
