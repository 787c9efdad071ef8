package teamhub

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/client"
)

// erasedForMembers returns the digests of erased lines under each remote of their project, less those that were learnt again.
func (p *Pass) erasedForMembers(projects map[string]domain.Project) (map[string][]string, error) {
	all, err := p.Store.ErasedLines().All()
	byRemote := map[string][]string{}
	for id, digests := range all {
		for _, name := range p.Shelf.NamesIn(id) {
			for _, v := range p.Shelf.Skills[name] {
				held := erasure.Digests(v.Revision)
				digests = slices.DeleteFunc(digests, func(digest string) bool { return slices.Contains(held, digest) })
			}
		}
		for _, remote := range append([]string{id}, projects[id].Remotes...) {
			byRemote[remote] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(byRemote[remote], digests))))
		}
	}
	return byRemote, err
}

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
	main, staging skillset.Version
	waits         bool
	// trial is nil unless some members are to have staging.
	trial *domain.Trial
}

// restock returns what the library, as this pass sees it, has for members.
func (p *Pass) restock() (*stock, error) {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	masks := p.Home.Masks()
	s := &stock{byProject: map[string][]stocked{}, notLive: map[string]bool{}}
	for _, name := range p.Shelf.Names() {
		versions, life := p.Shelf.Skills[name], p.Lives[name]
		item := stocked{name: name, main: versions[domain.Main], staging: versions[domain.Staging], waits: versions[domain.Review].Commit != ""}
		if life.Trial != nil && !life.Frozen && item.staging.Commit != "" {
			item.trial = new(*life.Trial)
		}
		s.notLive[name] = item.main.Commit == ""
		if masks.HeldIn(item.main.Files) || masks.HeldIn(item.staging.Files) {
			continue // members keep the version that they have
		}
		// The person's own skill has no project, and so is never asked for.
		id := versions.Current().Project
		for _, remote := range slices.Compact(slices.Sorted(slices.Values(append([]string{id}, projects[id].Remotes...)))) {
			s.byProject[remote] = append(s.byProject[remote], item)
		}
	}
	s.erased, err = p.erasedForMembers(projects)
	return s, err
}

func (svc *Service) currentStock() (*stock, error) {
	if s := svc.team.stock.Load(); s != nil {
		return s, nil
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return nil, err
	}
	s, err := p.restock()
	if err == nil {
		svc.team.stock.CompareAndSwap(nil, s) // a pass that has ended meanwhile knows better
	}
	return s, err
}

// Offer returns the versions that a member lacks of their projects' skills, and notes them as a member.
func (svc *Service) Offer(ctx context.Context, caller client.Token, req client.OfferRequest) (client.Offer, error) {
	projects := lists.OrEmpty(slices.Compact(slices.Sorted(slices.Values(req.Projects))))
	if len(projects) > maxSharedProjects {
		return client.Offer{}, fault.Invalid("a member may share up to %d projects", maxSharedProjects)
	}
	for _, id := range projects {
		if err := checkProjectID(id); err != nil {
			return client.Offer{}, err
		}
	}
	if err := svc.enrol(caller, projects); err != nil {
		return client.Offer{}, err
	}
	if req.Wait {
		svc.awaitDigestion(ctx)
	}
	team, err := svc.changeTeam(nil)
	if err != nil {
		return client.Offer{}, err
	}
	s, err := svc.currentStock()
	if err != nil {
		return client.Offer{}, err
	}
	offer := client.Offer{Hub: team.ID, Caller: caller, Skills: []client.OfferedSkill{}, Withdrawn: []string{}}
	if req.Mark != "" {
		known, err := svc.knowsMark(req.Mark)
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
			v, err := svc.sideFor(caller.Name, project, item)
			if err != nil {
				return client.Offer{}, err
			}
			if ref := (client.SkillRef{Name: item.name, Side: string(v.Branch), Commit: v.Commit}); v.Commit != "" && !have[ref] {
				have[ref] = true
				offer.Skills = append(offer.Skills, client.OfferedSkill{SkillRef: ref, Project: project, Topic: v.Topic, Files: v.Files, Lessons: skillset.PortableLessons(v.Lessons)})
			}
		}
	}
	return offer, nil
}

func (svc *Service) awaitDigestion(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, offerPatience)
	defer cancel()
	for uploads := svc.team.uploads.Load(); svc.team.watched.Load() && svc.team.digested.Load() < uploads && ctx.Err() == nil; {
		time.Sleep(20 * time.Millisecond)
	}
}

// sideFor returns the version of a skill that a member is to have. Only those who
// upload give scores, and so only they get staging. One alone follows the clock.
func (svc *Service) sideFor(member, project string, item stocked) (skillset.Version, error) {
	if item.trial == nil {
		return item.main, nil
	}
	members, err := svc.store.Members().All()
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

// OfferToMembers has members offered the library as this pass leaves it.
func (p *Pass) OfferToMembers() error {
	s, err := p.restock()
	p.svc.team.stock.Store(s)
	return err
}
