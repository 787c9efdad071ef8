package mining

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
	"github.com/knack/knack/sdk/adapter"
)

// family is a root trajectory with its forks and sub-agents.
type family struct {
	key  string
	runs []domain.Run
}

func familiesOf(runs []domain.Run) []family {
	byKey := map[string][]domain.Run{}
	for _, run := range runs {
		key := run.Agent + "/" + run.Root
		byKey[key] = append(byKey[key], run)
	}
	var families []family
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		families = append(families, family{key, byKey[key]})
	}
	return families
}

// judgeUses scores each family that loaded a skill and has grown since it was last scored.
func (p *Pass) judgeUses(ctx context.Context, project domain.Project, runs []domain.Run) error {
	adopted := p.adoptedMarkers(project)
	for _, f := range familiesOf(runs) {
		uses := trial.Uses(marked(f.runs, adopted))
		if len(uses) == 0 {
			continue
		}
		known, _, err := p.Store.Uses.Get(f.key)
		if err == nil && (len(known) == 0 || known[0].Events != uses[0].Events || lacksSkill(known, uses)) {
			err = p.score(ctx, builtinJudge, f, adopted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lacksSkill reports whether one of the uses is of a skill that no known use has, as when it has just been adopted.
func lacksSkill(known, uses []domain.Use) bool {
	return slices.ContainsFunc(uses, func(u domain.Use) bool {
		return !slices.ContainsFunc(known, func(other domain.Use) bool { return other.Skill == u.Skill })
	})
}

// score gives all of a family's uses one verdict. Adopted is as [Pass.adoptedMarkers] returns it.
func (p *Pass) score(ctx context.Context, j judge, f family, adopted map[string]adapter.Marker) error {
	all, judged := marked(f.runs, adopted), trial.AfterLoad(f.runs)
	if len(judged) == 0 { // an adopted skill must not move the point from which a skill on trial is judged
		judged = trial.AfterLoad(all)
	}
	verdict, err := j.Judge(ctx, judged)
	if err != nil {
		return err
	}
	uses := trial.Uses(all)
	for i := range uses {
		uses[i].Verdict = verdict
		uses[i].SHA = p.Shelf.PresentCommit(uses[i].Skill, uses[i].SHA)
	}
	return p.Store.Uses.Put(f.key, uses)
}
