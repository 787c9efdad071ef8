package query

import (
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/memo"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// views are caches of what is read far more often than it changes. Each is filled when it is first
// used, and does no work between requests. What they return is shared, and must not be changed.
type views struct {
	lives   *store.Mirror[domain.Life]
	buffers *store.Mirror[domain.Buffer]
	uses    *store.Mirror[[]domain.Use]
	mined   *store.Mirror[store.Mined]

	// These are keyed by skill. An entry is computed again when the skill's commits change.
	summaries memo.Memo[string, summary]
	risks     memo.Memo[[2]string, []string]
	evidence  memo.Memo[evidenceStamp, [][]client.Evidence]
	// usesBySkill has a single entry, under the empty key.
	usesBySkill memo.Memo[store.Moment, map[string]map[string][]domain.Use]
}

// evidenceStamp changes whenever any session does, so that the cache never shows a forgotten one.
type evidenceStamp struct {
	commit       string
	trajectories store.Moment
}

func newViews(s *store.Store) *views {
	return &views{
		lives: store.NewMirror(s, s.Lives), buffers: store.NewMirror(s, s.Buffers), uses: store.NewMirror(s, s.Uses),
		mined: store.NewMirror(s, s.Mined),
	}
}
