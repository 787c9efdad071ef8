package teamhub

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// teamState is what a hub holds in memory for its members, whose requests never wait for a pass.
type teamState struct {
	// catalogue is what the last pass left for members, or nil.
	catalogue atomic.Pointer[catalogue]
	// building is held while a request makes a catalogue, so that others wait for that one.
	building sync.Mutex
	// watched is true if a daemon is running, and so will process uploads.
	watched atomic.Bool
	roster  roster
	storage storage
}

// changeTeam applies change, unless it is nil, and returns the team's record. It creates the record on first use.
func (svc *Service) changeTeam(change func(*store.Team)) (store.Team, error) {
	if team, _, err := svc.store.Team().Get(""); err != nil || (team.ID != "" && change == nil) {
		return team, err
	}
	return svc.store.ChangeTeam(func(team *store.Team) {
		if team.ID == "" {
			team.ID = rand.Text()
		}
		if change != nil {
			change(team)
		}
	})
}

// Team describes the people who sync with this hub.
func (svc *Service) Team(context.Context) (client.Team, error) {
	settings, _, err := svc.store.Team().Get("")
	if err != nil {
		return client.Team{}, err
	}
	members, err := svc.store.Members().All()
	if err != nil {
		return client.Team{}, err
	}
	trajectories, err := svc.store.Trajectories()
	counts := map[string]int{}
	for _, t := range trajectories {
		counts[t.Member]++
	}
	team := client.Team{Approval: !settings.NoApproval, Members: []client.TeamMember{}}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		m := members[name]
		team.Members = append(team.Members, client.TeamMember{
			Name: name, Role: client.TokenRole(m.Role), Synced: m.Synced, Projects: lists.OrEmpty(m.Projects), Trajectories: counts[name],
		})
	}
	return team, err
}

// SetTeam changes the settings that are given. What waits for approval goes on waiting.
func (svc *Service) SetTeam(ctx context.Context, settings client.TeamSettings) (client.Team, error) {
	if settings.Approval != nil {
		if _, err := svc.changeTeam(func(t *store.Team) { t.NoApproval = !*settings.Approval }); err != nil {
			return client.Team{}, err
		}
	}
	return svc.Team(ctx)
}

// enrol records that a member has synced, and which projects they share. A nil list leaves their projects unchanged.
func (svc *Service) enrol(caller client.Token, projects []string) error {
	if forgotten, err := svc.wasForgotten(caller); err != nil || forgotten {
		return err
	}
	was, _, err := svc.store.Members().Get(caller.Name)
	if projects == nil {
		projects = was.Projects
	}
	if err != nil || (time.Since(was.Synced) < time.Minute && was.Role == string(caller.Role) && slices.Equal(was.Projects, projects)) {
		return err
	}
	if was.Role != string(caller.Role) || !slices.Equal(was.Projects, projects) || time.Since(was.Synced) >= activeWithin {
		defer svc.team.roster.expire()
	}
	return svc.store.PutMember(caller.Name, store.Member{Role: string(caller.Role), Synced: time.Now().UTC().Truncate(time.Second), Projects: projects})
}

// RemoveFromTrials takes a member out of every project, and so out of its trials, until they sync again.
func (svc *Service) RemoveFromTrials(name string) error {
	m, known, err := svc.store.Members().Get(name)
	if err != nil || !known {
		return err
	}
	m.Projects = nil
	defer svc.team.roster.expire()
	return svc.store.PutMember(name, m)
}

// wasForgotten reports whether a token's holder has been forgotten since it was made.
func (svc *Service) wasForgotten(caller client.Token) (bool, error) {
	when, forgotten, err := svc.store.ForgottenPeople().Get(caller.Name)
	return forgotten && caller.Created.Before(when), err
}

// SetWatched says whether a daemon runs passes, so that a member may wait for the pass over their upload.
func (svc *Service) SetWatched(watched bool) { svc.team.watched.Store(watched) }

// NoteUploadsLearnt releases the members who wait for a pass over the uploads that this one took in.
func (p *Pass) NoteUploadsLearnt() error { return p.Store.NoteLearnt(p.uploads) }
