package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/lists"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/sdk/client"
)

const inconclusiveReason = "its trial could not tell whether it is better than the live version"

var reviewOrder = []client.ReviewKind{
	client.ReviewRisky, client.ReviewInconclusive, client.ReviewConflict, client.ReviewVersion, client.ReviewEdit, client.ReviewProposal,
}

// waiting is an item of the review queue. Its costly fields are filled in by complete, only for the page that is shown.
type waiting struct {
	client.ReviewItem
	complete func(*client.ReviewItem) error
}

// ReviewQueue lists a page of what waits for a person, with members' edits if the role is an admin's.
func (svc *Service) ReviewQueue(_ context.Context, role client.TokenRole, page client.Page) (queue client.ReviewQueue, _ error) {
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return queue, err
	}
	all, err := svc.allWaiting(shelf, role)
	if err != nil {
		return queue, err
	}
	shown, err := lists.Page(all, page)
	queue = client.ReviewQueue{Total: len(all), Items: make([]client.ReviewItem, len(shown))}
	for i, w := range shown {
		queue.Items[i] = w.ReviewItem
		err = errors.Join(err, w.complete(&queue.Items[i]))
	}
	return queue, err
}

// allWaiting returns the whole review queue, in order. Every count of what waits comes from here.
func (svc *Service) allWaiting(shelf *skillset.Shelf, role client.TokenRole) ([]waiting, error) {
	versions, err := svc.waitingVersions(shelf)
	proposals, proposalsErr := svc.waitingProposals(shelf)
	var edits []waiting
	var editsErr error
	if role == client.Admin {
		edits, editsErr = svc.waitingEdits(shelf)
	}
	all := slices.Concat(versions, edits, proposals)
	slices.SortFunc(all, func(a, b waiting) int {
		return cmp.Or(slices.Index(reviewOrder, a.Kind)-slices.Index(reviewOrder, b.Kind), cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.ID, b.ID))
	})
	return all, errors.Join(err, proposalsErr, editsErr)
}

// addEffect fills in what approving a skill's version in review will do.
func (svc *Service) addEffect(item *client.ReviewItem, s skillset.Skill, life domain.Life) error {
	uses, _, err := svc.views.uses.All()
	if err != nil {
		return err
	}
	item.Effect, item.EndsTrial = client.GoesLive, s[domain.Staging].Commit != ""
	if s.TriedOnApproval(life, skillset.IsBusy(skillset.UsesOf(item.Skill, uses), svc.home.Config.Canary)) {
		item.Effect = client.GoesOnTrial
	}
	return nil
}

func (svc *Service) waitingVersions(shelf *skillset.Shelf) (all []waiting, _ error) {
	lives, _, err := svc.views.lives.All()
	for name, s := range shelf.Skills {
		life, live := lives[name], s[domain.Main]
		v, inReview := s[domain.Review]
		var item client.ReviewItem
		before := live.Files
		if inReview {
			item.Kind, item.Reasons = svc.whyInReview(name, s, life)
		} else if item.Reasons = skillset.RunRisks(live, life); len(item.Reasons) > 0 {
			// The person's edit is live, and approval lets its run file be run.
			file := live.RunFile()
			item.Kind, item.Effect, before = client.ReviewRisky, client.AllowsRun, nil
			v, v.Files = live, map[string][]byte{file.Path: []byte(file.Content)}
		} else {
			continue
		}
		item.ID, item.Skill, item.Project = v.Commit, name, v.Project
		lines := s.WaitingLines(name)
		item.OnlyLines = len(lines) > 0 && len(life.Holds) == 0 && !life.Untried && len(skillset.RunRisks(v, life)) == 0
		all = append(all, waiting{item, func(item *client.ReviewItem) error {
			item.Diff, item.Lines = skillset.DiffFiles(before, v.Files), svc.describeLines(lines, shelf, lives)
			// If a pass has just moved the branch, the item is shown without a time.
			if log, err := svc.library.Log(name, v.Branch); errors.Is(err, fault.ErrAway) {
				return err
			} else if len(log) > 0 {
				item.Time = log[0].Time
			}
			if !inReview {
				return nil
			}
			return svc.addEffect(item, s, life)
		}})
	}
	return all, err
}

func (svc *Service) whyInReview(name string, s skillset.Skill, life domain.Life) (client.ReviewKind, []string) {
	risky := slices.Concat(svc.lessonRisks(name, s, life), skillset.RunRisks(s[domain.Review], life))
	var reasons []string
	for _, reason := range slices.Concat(risky, life.Holds.Strings()) {
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if life.Untried {
		reasons = append(reasons, inconclusiveReason)
	}
	switch {
	case len(risky) > 0:
		return client.ReviewRisky, reasons
	case life.Untried:
		return client.ReviewInconclusive, reasons
	case life.Holds.Has(domain.HoldConflict):
		return client.ReviewConflict, reasons
	case len(reasons) == 0:
		reasons = []string{"it has not been approved yet"}
	}
	return client.ReviewVersion, reasons
}

// lessonRisks says why the lessons of a skill's version in review, or its imported files, need approval.
func (svc *Service) lessonRisks(name string, s skillset.Skill, life domain.Life) (risks []string) {
	pending, live := s[domain.Review], s[domain.Main]
	if s.ImportWaits() && (len(life.Holds) > 0 || pending.Imported == nil) {
		// Its files were checked when it arrived, which takes seconds for a large skill.
		for _, hold := range life.Holds {
			if hold.Code == domain.HoldNote {
				risks = append(risks, hold.Detail)
			}
		}
		return risks
	}
	return svc.views.risks.Get(name, [2]string{pending.Commit, live.Commit}, func() (details []string) {
		if s.ImportWaits() {
			return skillset.ImportRisks(pending.Revision, live.Revision, nil)
		}
		for _, l := range pending.Lessons {
			for _, finding := range skillset.Risks(l, live.Lessons) {
				details = append(details, finding.Detail)
			}
		}
		return details
	})
}

func (svc *Service) waitingEdits(shelf *skillset.Shelf) (all []waiting, _ error) {
	edits, err := svc.store.MemberEdits().All()
	for id, e := range edits {
		item := client.ReviewItem{Kind: client.ReviewEdit, Effect: client.GoesLive, ID: id, Skill: e.Skill, Project: shelf.Skills[e.Skill].Current().Project, Member: e.Member, Time: e.Time}
		all = append(all, waiting{item, func(item *client.ReviewItem) error {
			described, err := svc.teamhub.DescribeEdit(id, e)
			item.Diff, item.Reasons = described.Diff, slices.Concat(described.Risks, []string{"the member `" + e.Member + "` made this edit to their own copy; once approved, the whole team follows it"})
			return err
		}})
	}
	return all, err
}

func (svc *Service) waitingProposals(shelf *skillset.Shelf) (all []waiting, _ error) {
	found, err := svc.proposals.Undismissed()
	now := time.Now()
	for _, f := range found {
		item := client.ReviewItem{Kind: client.ReviewProposal, Effect: client.MakesDraft, ID: f.ID(now), Skill: f.Skill, Project: f.Project, Reasons: []string{f.Reason}}
		all = append(all, waiting{item, func(item *client.ReviewItem) error {
			if f.Signal.Kind() == propose.Retire {
				item.Effect, item.EndsTrial = client.RetiresSkill, shelf.Skills[f.Skill][domain.Staging].Commit != ""
				item.Diff = skillset.DiffFiles(shelf.Skills[f.Skill][domain.Main].Files, nil)
				return nil
			}
			file, err := f.ScaffoldFile()
			item.Diff = skillset.DiffFiles(nil, map[string][]byte{domain.SkillFile: file})
			return err
		}})
	}
	return all, err
}
