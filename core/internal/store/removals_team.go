package store

import (
	"errors"
	"maps"
)

// teamChoices is what a home last decided about its team, as a member and as a hub.
type teamChoices struct {
	// memberships and teams each hold one record under the empty key, or none if the home never had one.
	memberships map[string]Membership
	teams       map[string]Team
	sent        map[string]Sent
	left        map[string]LeftHub
}

// teamChoices returns all that it could read. A damaged membership shares nothing, and a damaged team needs approvals.
func (s *Store) teamChoices() (c teamChoices, _ error) {
	var errs [4]error
	c.memberships, errs[0] = salvage(s.memberships())
	c.teams, errs[1] = salvage(s.Team())
	c.sent, errs[2] = salvage(s.Sent())
	c.left, errs[3] = salvage(s.LeftHubs())
	return c, errors.Join(errs[:]...)
}

// keepApproval turns approval on again if the home had it on.
func (s *Store) keepApproval(c teamChoices) error {
	now, isHub := c.teams[""]
	team, _, _ := s.Team().Get("") // `knack check` reports a damaged record
	if !isHub || now.NoApproval || !team.NoApproval {
		return nil
	}
	team.NoApproval = false
	return s.Team().Put("", team)
}

// keepMembership gives this store the home's hub and shared projects in place of its own.
// It also takes the notes of what each hub was sent, which `forget` needs to erase those copies.
func (s *Store) keepMembership(c teamChoices) error {
	now, known := c.memberships[""]
	if !known {
		return nil
	}
	was, _ := s.Membership() // a damaged record is replaced
	if was.Hub == now.Hub && was.Name == now.Name {
		now.Proposed, now.Mark = was.Proposed, was.Mark
	} else if err := s.leaveHub(was); err != nil {
		return err
	}
	for id, hub := range c.left {
		if err := s.addLeftHub(id, hub); err != nil {
			return err
		}
	}
	for key, sent := range c.sent {
		if _, noted, _ := s.Sent().Get(key); noted { // a damaged record is replaced
			continue
		}
		// With no version or digest, the session is sent again if it is still shared.
		if err := s.Sent().Put(key, Sent{Project: sent.Project}); err != nil {
			return err
		}
	}
	return s.PutMembership(now)
}

// leaveHub moves the notes of what a hub was sent to the hubs that were left.
func (s *Store) leaveHub(m Membership) error {
	sent, _ := salvage(s.Sent()) // the key alone names the session
	left := LeftHub{URL: m.URL, Copies: map[string]string{}}
	for key, record := range sent {
		left.Copies[key] = record.Project
	}
	if m.URL != "" {
		if err := s.addLeftHub(m.Hub+"/"+m.Name, left); err != nil {
			return err
		}
	}
	if err := s.Sent().Clear(); err != nil {
		return err
	}
	return s.PutMembership(Membership{})
}

func (s *Store) addLeftHub(id string, hub LeftHub) error {
	if len(hub.Copies) == 0 {
		return nil
	}
	known, _, _ := s.LeftHubs().Get(id) // a damaged record is replaced
	maps.Copy(hub.Copies, known.Copies)
	return s.LeftHubs().Put(id, hub)
}
