package proposals

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/pass"
	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/memo"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// standingFindings returns the current proposals, from the survey that the last pass stored for each project.
func (svc *Service) standingFindings() ([]Finding, error) {
	snapshot, err := svc.library.Snapshot()
	lives, livesAt, livesErr := svc.cache.lives.All()
	projects, projectsAt, projectsErr := svc.cache.projects.All()
	surveys, surveysAt, surveysErr := svc.cache.surveys.All()
	if err := errors.Join(err, livesErr, projectsErr, surveysErr); err != nil {
		return nil, err
	}
	return svc.cache.findings.Get("", findingsStamp{snapshot, livesAt, projectsAt, surveysAt}, func() []Finding {
		p := &Pass{State: &pass.State{Home: svc.home, Shelf: skillset.ShelfOf(svc.library, snapshot), Lives: lives}, svc: svc}
		covers := p.coveringSkills()
		var activations []propose.Activation
		var gaps []Finding
		for _, id := range slices.Sorted(maps.Keys(surveys)) {
			activations = append(activations, surveys[id].Activations...)
			gaps = p.addGaps(gaps, id, svc.uncovered(id, surveys[id], covers.of(projects[id])))
		}
		return append(p.retirements(activations), gaps...)
	}), nil
}

func (svc *Service) uncovered(project string, survey *mining.ProjectSurvey, covering []skillset.Version) []propose.Proposal {
	var commits strings.Builder
	for _, v := range covering {
		commits.WriteString(v.Commit)
	}
	return svc.cache.gaps.Get(project, gapsStamp{survey, commits.String()}, func() []propose.Proposal {
		return propose.Uncovered(survey.Gaps, asProposeSkills(covering))
	})
}

// key identifies a finding. Unlike its ID, it does not depend on the day, or on which name is free for a new skill.
func (f Finding) key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", f.Project, f.Signal, f.wanted))
	return fmt.Sprintf("%x", sum[:16])
}

// DismissProposal keeps a proposal out of the review queue, today and on later days. [Service.Proposals] still lists it.
func (svc *Service) DismissProposal(_ context.Context, id string) (client.Proposal, error) {
	found, err := svc.standingFindings()
	if err != nil {
		return client.Proposal{}, err
	}
	f, day, ok := findingWith(id, found, time.Now())
	if !ok {
		return client.Proposal{}, fault.NotFound("no proposal that still holds has the ID %q\nhint: `knack mine` lists them", id)
	}
	described, err := describeFinding(svc.store, f, 0, day)
	if err != nil {
		return described, err
	}
	if err := svc.store.Dismissed().Put(f.key(), time.Now().UTC()); err != nil {
		return described, err
	}
	return described, svc.store.Sync()
}

// cache keeps in memory the data that proposals are computed from, since every view of the review queue needs it.
type cache struct {
	lives     *store.Mirror[domain.Life]
	projects  *store.Mirror[domain.Project]
	surveys   *store.Mirror[*mining.ProjectSurvey]
	dismissed *store.Mirror[time.Time]
	// gaps is keyed by project ID. findings has a single entry.
	gaps     memo.Memo[gapsStamp, []propose.Proposal]
	findings memo.Memo[findingsStamp, []Finding]
}

func newCache(s *store.Store) *cache {
	return &cache{
		lives: store.NewMirror(s, s.Lives), projects: store.NewMirror(s, s.Projects),
		surveys: store.NewMirror(s, mining.SurveysIn(s)), dismissed: store.NewMirror(s, s.Dismissed()),
	}
}

// Surveys returns each project's survey, by its ID. The result is shared, and must not be changed.
func (svc *Service) Surveys() (map[string]*mining.ProjectSurvey, error) {
	all, _, err := svc.cache.surveys.All()
	return all, err
}

// Undismissed returns the standing findings that the person has not dismissed.
func (svc *Service) Undismissed() ([]Finding, error) {
	found, err := svc.standingFindings()
	if err != nil {
		return nil, err
	}
	dismissed, _, err := svc.cache.dismissed.All()
	return slices.DeleteFunc(slices.Clone(found), func(f Finding) bool {
		_, ok := dismissed[f.key()]
		return ok
	}), err
}

type gapsStamp struct {
	survey  *mining.ProjectSurvey
	commits string
}

type findingsStamp struct {
	library                  *library.Snapshot
	lives, projects, surveys store.Moment
}
