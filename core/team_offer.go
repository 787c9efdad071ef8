package core

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

const (
	maxSharedProjects = 1000
	// offerPatience is how long a member may wait for the pass over their upload.
	offerPatience = 10 * time.Second
	// activeWithin is how lately a member must have synced to have a place in a trial.
	activeWithin = 7 * 24 * time.Hour
)

// stock is what a hub has for its members. It is never changed.
type stock struct {
	// byProject holds the skills that are not retired, under each remote that their project is known by.
	byProject map[string][]stocked
	// notLive holds the names of those that members must not have.
	notLive map[string]bool
	// erased holds the digests of erased lines, under each remote that their project is known by.
	erased map[string][]string
}

type stocked struct {
	name          string
	main, staging version
	waits         bool
	// trial is nil unless some members are to have staging.
	trial *domain.Trial
}

// restock has members offered the library as this pass sees it.
func (p *pass) restock() (*stock, error) {
	projects, err := p.store.Projects.All()
	if err != nil {
		return nil, err
	}
	masks := p.masks()
	s := &stock{byProject: map[string][]stocked{}, notLive: map[string]bool{}}
	for _, name := range p.shelf.names() {
		versions, life := p.shelf.skills[name], p.lives[name]
		item := stocked{name: name, main: versions[domain.Main], staging: versions[domain.Staging], waits: versions[domain.Review].commit != ""}
		if life.Trial != nil && !life.Frozen && item.staging.commit != "" {
			item.trial = new(*life.Trial)
		}
		s.notLive[name] = item.main.commit == ""
		if masks.HeldIn(item.main.Files) || masks.HeldIn(item.staging.Files) {
			continue // members keep the version that they have
		}
		// The person's own skill has no project, and so is never asked for.
		id := versions.current().Project
		for _, remote := range slices.Compact(slices.Sorted(slices.Values(append([]string{id}, projects[id].Remotes...)))) {
			s.byProject[remote] = append(s.byProject[remote], item)
		}
	}
	s.erased, err = p.erasedForMembers(projects)
	return s, err
}

func (h *Hub) currentStock() (*stock, error) {
	if s := h.team.stock.Load(); s != nil {
		return s, nil
	}
	p, err := h.begin(true)
	if err != nil {
		return nil, err
	}
	s, err := p.restock()
	if err == nil {
		h.team.stock.CompareAndSwap(nil, s) // a pass that has ended meanwhile knows better
	}
	return s, err
}

// Offer returns the versions that a member lacks of their projects' skills, and notes them as a member.
func (h *Hub) Offer(ctx context.Context, caller client.Token, req client.OfferRequest) (client.Offer, error) {
	projects := orEmpty(slices.Compact(slices.Sorted(slices.Values(req.Projects))))
	if len(projects) > maxSharedProjects {
		return client.Offer{}, invalid("a member may share up to %d projects", maxSharedProjects)
	}
	for _, id := range projects {
		if err := checkProjectID(id); err != nil {
			return client.Offer{}, err
		}
	}
	if err := h.enrol(caller, projects); err != nil {
		return client.Offer{}, err
	}
	if req.Wait {
		h.awaitDigestion(ctx)
	}
	team, err := h.changeTeam(nil)
	if err != nil {
		return client.Offer{}, err
	}
	s, err := h.currentStock()
	if err != nil {
		return client.Offer{}, err
	}
	offer := client.Offer{Hub: team.ID, Caller: caller, Skills: []client.OfferedSkill{}, Withdrawn: []string{}}
	if req.Mark != "" {
		known, err := h.knowsMark(req.Mark)
		if err != nil {
			return client.Offer{}, err
		}
		offer.Resend = !known
	}
	have := map[client.SkillRef]bool{}
	for _, ref := range req.Have {
		if have[ref] = true; s.notLive[ref.Name] {
			offer.Withdrawn = append(offer.Withdrawn, ref.Name)
		}
	}
	offer.Erased = maps.Clone(s.erased)
	maps.DeleteFunc(offer.Erased, func(project string, _ []string) bool { return !slices.Contains(projects, project) })
	for _, project := range projects {
		for _, item := range s.byProject[project] {
			if item.waits {
				offer.Waiting++
			}
			v, err := h.sideFor(caller.Name, project, item)
			if err != nil {
				return client.Offer{}, err
			}
			if ref := (client.SkillRef{Name: item.name, Side: string(v.branch), Commit: v.commit}); v.commit != "" && !have[ref] {
				have[ref] = true
				offer.Skills = append(offer.Skills, client.OfferedSkill{SkillRef: ref, Project: project, Topic: v.Topic, Files: v.Files, Lessons: portableLessons(v.Lessons)})
			}
		}
	}
	return offer, nil
}

func (h *Hub) awaitDigestion(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, offerPatience)
	defer cancel()
	for uploads := h.team.uploads.Load(); h.team.watched.Load() && h.team.digested.Load() < uploads && ctx.Err() == nil; {
		time.Sleep(20 * time.Millisecond)
	}
}

// sideFor returns the version of a skill that a member is to have. Only those who
// upload give scores, and so only they get staging. One alone follows the clock.
func (h *Hub) sideFor(member, project string, item stocked) (version, error) {
	if item.trial == nil {
		return item.main, nil
	}
	members, err := h.store.Members().All()
	var active []string
	for name, m := range members {
		if m.Role != string(client.Reader) && time.Since(m.Synced) < activeWithin && slices.Contains(m.Projects, project) {
			active = append(active, name)
		}
	}
	if len(active) > 1 {
		active = trial.MembersOnStaging(item.name+item.trial.Started.UTC().String(), active, item.trial.Share)
	} else if !item.trial.OnStaging {
		active = nil
	}
	if slices.Contains(active, member) {
		return item.staging, err
	}
	return item.main, err
}
