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
func (p *pass) judgeUses(ctx context.Context, runs []domain.Run) error {
	for _, f := range familiesOf(runs) {
		uses := trial.Uses(f.runs)
		if len(uses) == 0 {
			continue
		}
		known, _, err := p.store.Uses.Get(f.key)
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
func (p *pass) score(ctx context.Context, j judge, f family) error {
	verdict, err := j.Judge(ctx, trial.AfterLoad(f.runs))
	if err != nil {
		return err
	}
	uses := trial.Uses(f.runs)
	for i := range uses {
		uses[i].Verdict = verdict
		uses[i].SHA = p.presentCommit(uses[i].Skill, uses[i].SHA)
	}
	return p.store.Uses.Put(f.key, uses)
}

// usesBySkill returns [usesOf] for every skill.
func usesBySkill(byRoot map[string][]domain.Use) map[string]map[string][]domain.Use {
	bySkill := map[string]map[string][]domain.Use{}
	for root, uses := range byRoot {
		for _, use := range uses {
			if bySkill[use.Skill] == nil {
				bySkill[use.Skill] = map[string][]domain.Use{}
			}
			bySkill[use.Skill][root] = append(bySkill[use.Skill][root], use)
		}
	}
	return bySkill
}

// countUses fills in how often a skill was loaded, and how its main side has done of late.
func countUses(s *client.Skill, byRoot map[string][]domain.Use, now time.Time) {
	sum := 0
	for _, uses := range usesOf(s.Name, byRoot) {
		s.Uses++
		last := slices.MaxFunc(uses, func(a, b domain.Use) int { return a.Time.Compare(b.Time) })
		onlyMain := !slices.ContainsFunc(uses, func(u domain.Use) bool { return u.Side != string(domain.Main) })
		if onlyMain && last.Score > 0 && last.Time.After(now.AddDate(0, 0, -30)) {
			s.Scores++
			sum += last.Score
		}
	}
	if s.Scores > 0 {
		s.Mean = float64(sum) / float64(s.Scores)
	}
}
