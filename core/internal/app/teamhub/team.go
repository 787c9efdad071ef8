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
	// settings is held from reading the team's record to writing it.
	settings sync.Mutex
	// intake is read-locked by uploads. Forgetting write-locks it, so that no upload arrives after it has read the inbox and before
	// it has recorded what is forgotten.
	intake sync.RWMutex
	// catalogue is what the last pass left for members, or nil.
	catalogue atomic.Pointer[catalogue]
	// uploads counts the uploads received, and learnt those that a finished pass has processed.
	uploads, learnt atomic.Int64
	// watched is true if a daemon is running, and so will process them.
	watched atomic.Bool
	// marking guards series, the series of the marks that are now being given.
	marking sync.Mutex
	series  string
	storage storage
}

// changeTeam applies change, unless it is nil, and returns the team's record. It creates the record on first use.
func (svc *Service) changeTeam(change func(*store.Team)) (store.Team, error) {
	svc.team.settings.Lock()
	defer svc.team.settings.Unlock()
	team, _, err := svc.store.Team().Get("")
	if err != nil || (team.ID != "" && change == nil) {
		return team, err
	}
	if team.ID == "" {
		team.ID = rand.Text()
	}
	if change != nil {
		change(&team)
	}
	if err := svc.store.Team().Put("", team); err != nil {
		return team, err
	}
	return team, svc.store.Sync()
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
	return svc.store.Members().Put(caller.Name, store.Member{Role: string(caller.Role), Synced: time.Now().UTC().Truncate(time.Second), Projects: projects})
}

// RemoveFromTrials takes a member out of every project, and so out of its trials, until they sync again.
func (svc *Service) RemoveFromTrials(name string) error {
	m, known, err := svc.store.Members().Get(name)
	if err != nil || !known {
		return err
	}
	m.Projects = nil
	return svc.store.Members().Put(name, m)
}

// wasForgotten reports whether a token's holder has been forgotten since it was made.
func (svc *Service) wasForgotten(caller client.Token) (bool, error) {
	when, forgotten, err := svc.store.ForgottenPeople().Get(caller.Name)
	return forgotten && caller.Created.Before(when), err
}

// PauseUploads waits for the uploads in progress, and keeps others from starting until resume is called.
// Call it after the home's writing lock is taken.
func (svc *Service) PauseUploads() (resume func()) {
	svc.team.intake.Lock()
	return svc.team.intake.Unlock
}

// SetWatched says whether a daemon runs passes, so that a member may wait for the pass over their upload.
func (svc *Service) SetWatched(watched bool) { svc.team.watched.Store(watched) }

// NoteUploadsLearnt releases the members who wait for a pass over the uploads that this one took in.
func (p *Pass) NoteUploadsLearnt() { p.svc.team.learnt.Store(p.uploads) }
