package query

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/app/skillset"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// usesBySkill returns [skillset.UsesOf] for every skill.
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

// countUses fills in how often a skill was loaded, and the mean score of its live version in the last 30 days.
func countUses(s *client.Skill, byRoot map[string][]domain.Use, now time.Time) {
	sum := 0
	for _, uses := range skillset.UsesOf(s.Name, byRoot) {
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
