package skillset

import (
	"github.com/knack/knack/core/internal/domain"
)

// UsesOf returns the uses of one skill, by session.
func UsesOf(name string, byRoot map[string][]domain.Use) map[string][]domain.Use {
	own := map[string][]domain.Use{}
	for root, uses := range byRoot {
		for _, use := range uses {
			if use.Skill == name {
				own[root] = append(own[root], use)
			}
		}
	}
	return own
}
