package mining

import (
	"context"
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/trial"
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
func (p *Pass) judgeUses(ctx context.Context, runs []domain.Run) error {
	for _, f := range familiesOf(runs) {
		uses := trial.Uses(f.runs)
		if len(uses) == 0 {
			continue
		}
		known, _, err := p.Store.Uses.Get(f.key)
		if err == nil && (len(known) == 0 || known[0].Events != uses[0].Events) {
			err = p.score(ctx, builtinJudge, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// score gives all of a family's uses one verdict.
func (p *Pass) score(ctx context.Context, j judge, f family) error {
	verdict, err := j.Judge(ctx, trial.AfterLoad(f.runs))
	if err != nil {
		return err
	}
	uses := trial.Uses(f.runs)
	for i := range uses {
		uses[i].Verdict = verdict
		uses[i].SHA = p.Shelf.PresentCommit(uses[i].Skill, uses[i].SHA)
	}
	return p.Store.Uses.Put(f.key, uses)
}
