package scrub

import (
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

// ForgottenRules returns the IDs of a project's rules that only people who have since been forgotten dictated.
// For the rules that stay, it returns the blocks that only those people sent, by rule ID.
func ForgottenRules(p *pass.State, id string) (rules []string, blocks map[string][]string, _ error) {
	all, gone, err := sentRules(p.Store)
	if err != nil || len(gone) == 0 {
		return nil, nil, err
	}
	project, err := p.ProjectKnownAs(id)
	forgotten, others := map[string][]string{}, map[string][]string{}
	for key, sent := range all {
		switch rule := sent.Rule; {
		case sent.Project != id && !project.WasKnownAs(sent.Project):
		case slices.Contains(gone, key):
			forgotten[rule.ID] = append(forgotten[rule.ID], rule.Blocks...)
		default:
			others[rule.ID] = append(others[rule.ID], rule.Blocks...)
		}
	}
	blocks = map[string][]string{}
	for rule, sent := range forgotten {
		if kept, stays := others[rule]; stays {
			blocks[rule] = slices.DeleteFunc(sent, func(command string) bool { return slices.Contains(kept, command) })
		} else {
			rules = append(rules, rule)
		}
	}
	return rules, blocks, err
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
