package teamhub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/erasure"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/identity"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/sdk/client"
)

// erasedForMembers returns the hashes of erased lines, keyed by each remote of their project. It leaves out lines that were
// learnt again.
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
		for _, remote := range remoteKeys(id, projects[id]) {
			byRemote[remote] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(byRemote[remote], digests))))
		}
	}
	return byRemote, err
}

// remoteKeys returns the keys by which a member's request finds a project, however the member spells its remote.
func remoteKeys(id string, project domain.Project) []string {
	keys := []string{identity.RemoteKey(id)}
	for _, remote := range project.Remotes {
		keys = append(keys, identity.RemoteKey(remote))
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

const (
	maxSharedProjects = 1000
	// offerTimeout is how long a member may wait for the pass over their upload.
	offerTimeout = 10 * time.Second
)

// catalogue lists the skills that a hub offers its members. It is immutable.
type catalogue struct {
	// byProject holds the skills that are not retired, under each of their project's [remoteKeys]. Those for everyone are under "".
	byProject map[string][]catalogueEntry
	// notLive is true for the skills that have no live version, which members must remove.
	notLive map[string]bool
	// erased holds the hashes of erased lines, under each of their project's [remoteKeys].
	erased map[string][]string
	// offered is the store's digest of the skills when this was made.
	offered string
}

type catalogueEntry struct {
	name          string
	main, staging skillset.Version
	waits         bool
	// trial is nil unless some members should get the staging version.
	trial *domain.Trial
}

// buildCatalogue lists what the library offers members, as this pass sees it.
func (p *Pass) buildCatalogue() (*catalogue, error) {
	projects, err := p.Store.Projects.All()
	if err != nil {
		return nil, err
	}
	masks := p.Home.Masks()
	s := &catalogue{byProject: map[string][]catalogueEntry{}, notLive: map[string]bool{}}
	for _, name := range p.Shelf.Names() {
		versions, life := p.Shelf.Skills[name], p.Lives[name]
		item := catalogueEntry{name: name, main: versions[domain.Main], staging: versions[domain.Staging], waits: versions[domain.Review].Commit != ""}
		if life.Trial != nil && !life.Frozen && item.staging.Commit != "" {
			item.trial = new(*life.Trial)
		}
		s.notLive[name] = item.main.Commit == ""
		id := versions.Current().Project
		if v := versions.Current(); v.Adopted() != nil || (id == "" && !isForEveryone(v)) {
			continue // adopted files stay their owner's
		}
		if masks.HeldIn(item.main.Files) || masks.HeldIn(item.staging.Files) || holdsSecret(name, item.main) || holdsSecret(name, item.staging) {
			continue // members keep the version that they have
		}
		for _, remote := range remoteKeys(id, projects[id]) {
			s.byProject[remote] = append(s.byProject[remote], item)
		}
	}
	s.erased, err = p.erasedForMembers(projects)
	return s, err
}

// isForEveryone reports whether a skill with no project goes to all members: it was imported, written or dictated here.
// What was mined about this machine does not, and neither does what came from another hub.
func isForEveryone(v skillset.Version) bool { return !v.IsMined() && v.Upstream == nil }

func (svc *Service) currentCatalogue() (*catalogue, error) {
	svc.team.building.Lock()
	defer svc.team.building.Unlock()
	last := svc.team.catalogue.Load()
	offered, err := svc.store.Offered()
	if err != nil || (last != nil && last.offered == offered) {
		return last, err
	}
	p, err := svc.passes.Begin(true)
	if err != nil {
		return nil, err
	}
	s, err := p.buildCatalogue()
	if err == nil {
		s.offered = offered
		svc.team.catalogue.CompareAndSwap(last, s) // keep a newer catalogue, if a pass has stored one meanwhile
	}
	return s, err
}

// Offer returns the skill versions that a member lacks for their projects, and records them as a member.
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
		if err := svc.awaitPass(ctx); err != nil {
			return client.Offer{}, err
		}
	}
	team, err := svc.changeTeam(nil)
	if err != nil {
		return client.Offer{}, err
	}
	s, err := svc.currentCatalogue()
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
	offer.Erased = map[string][]string{}
	for _, project := range append(projects, "") {
		if erased, ok := s.erased[identity.RemoteKey(project)]; ok && project != "" {
			offer.Erased[project] = erased
		}
		for _, item := range s.byProject[identity.RemoteKey(project)] {
			if item.waits {
				offer.Waiting++
			}
			v, err := svc.sideFor(caller.Name, project, item)
			if err != nil {
				return client.Offer{}, err
			}
			if ref := (client.SkillRef{Name: item.name, Side: string(v.Branch), Commit: v.Commit}); v.Commit != "" && !have[ref] {
				have[ref] = true
				offer.Skills = append(offer.Skills, client.OfferedSkill{
					SkillRef: ref, Project: project, Topic: v.Topic, Files: v.Files, Executable: v.Executable, Lessons: skillset.PortableLessons(v.Lessons),
				})
			}
		}
	}
	return offer, nil
}

// awaitPass waits for a while until the uploads so far have been learnt from.
func (svc *Service) awaitPass(ctx context.Context) error {
	deadline := time.Now().Add(offerTimeout)
	wanted, learnt, err := svc.store.Uploads()
	for err == nil && learnt < wanted && svc.team.watched.Load() && ctx.Err() == nil && time.Now().Before(deadline) {
		time.Sleep(50 * time.Millisecond)
		_, learnt, err = svc.store.Uploads()
	}
	if err != nil {
		return err
	}
	return svc.store.Refresh(ctx)
}

// sideFor returns the version of a skill that a member should have. Only members who upload produce scores, so only they get
// staging. Several members are divided between the two versions; a single member alternates over time.
func (svc *Service) sideFor(member, project string, item catalogueEntry) (skillset.Version, error) {
	if item.trial == nil {
		return item.main, nil
	}
	active, err := svc.team.roster.activeIn(svc.store, project)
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

// OfferToMembers publishes the library to members, as this pass leaves it.
func (p *Pass) OfferToMembers() error {
	s, err := p.buildCatalogue()
	if err == nil {
		s.offered, err = p.Store.SetOffered(p.digestOf(s))
	}
	p.svc.team.catalogue.Store(s)
	p.svc.team.storage.mayHaveShrunk()
	p.svc.team.roster.expire()
	return err
}

// digestOf hashes what a catalogue is made from.
func (p *Pass) digestOf(s *catalogue) string {
	hash := sha256.New()
	for _, name := range p.Shelf.Names() {
		versions := p.Shelf.Skills[name]
		fmt.Fprintln(hash, name, versions[domain.Main].Commit, versions[domain.Staging].Commit, versions[domain.Review].Commit)
	}
	for _, remote := range slices.Sorted(maps.Keys(s.byProject)) {
		for _, item := range s.byProject[remote] {
			if fmt.Fprintln(hash, remote, item.name); item.trial != nil {
				fmt.Fprintln(hash, item.trial.Started.UnixNano(), item.trial.Share, item.trial.OnStaging)
			}
		}
	}
	fmt.Fprintln(hash, s.erased)
	return hex.EncodeToString(hash.Sum(nil))
}

// holdsSecret reports whether a version has a secret in text that a person wrote. What knack wrote was redacted.
func holdsSecret(name string, v skillset.Version) bool {
	return v.Commit != "" && (v.Written == "" || v.Edited()) && len(verify.Secrets(name, v.Revision)) > 0
}
