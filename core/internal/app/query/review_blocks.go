package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/sdk/client"
)

// suggestedBlocks lists the commands that agents keep running against a live rule, less those that the person will not block.
func (svc *Service) suggestedBlocks(shelf *skillset.Shelf, declined map[string]time.Time) ([]client.SuggestedBlock, error) {
	mined, _, err := svc.views.mined.All()
	list, lessons := []client.SuggestedBlock{}, shelf.Lessons()
	for _, project := range slices.Sorted(maps.Keys(mined)) {
		for _, broken := range mined[project].Broken {
			id := skillset.LessonID(project, domain.Lesson{ID: "block " + broken.Command})
			i := slices.IndexFunc(lessons, func(l skillset.HeldLesson) bool {
				return l.ID == broken.Rule && l.Branch == domain.Main && (l.Project == project || l.Project == "")
			})
			if _, seen := declined[id]; seen || i < 0 {
				continue
			}
			rule := shelf.Line(lessons[i])
			if rule.Wording == rule.Line() {
				rule.Wording = cmp.Or(rule.Quote, rule.Text)
			}
			list = append(list, client.SuggestedBlock{ID: id, Project: project, Rule: rule.Wording, Command: broken.Command, Sessions: broken.Sessions})
		}
	}
	return list, err
}

// DeclineBlock keeps a suggested block out of the review.
func (svc *Service) DeclineBlock(_ context.Context, id string) (client.SuggestedBlock, error) {
	shelf, err := svc.skillset.ViewShelf()
	if err != nil {
		return client.SuggestedBlock{}, err
	}
	all, err := svc.suggestedBlocks(shelf, nil)
	i := slices.IndexFunc(all, func(b client.SuggestedBlock) bool { return b.ID == id })
	if err != nil || i < 0 {
		return client.SuggestedBlock{}, cmp.Or(err, fault.NotFound("no block %q is suggested\nhint: `knack review` lists those that are", id))
	}
	return all[i], svc.store.Kept().Put(id, time.Now().UTC())
}
