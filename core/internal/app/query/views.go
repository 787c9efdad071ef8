package query

import (
	"github.com/knack/knack/core/internal/memo"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// views keep at hand what is read far more often than it changes. Each is filled when it is first
// asked for and does no work between requests. What they return is shared, and must not be changed.
type views struct {
	lives     *store.Mirror[domain.Life]
	buffers   *store.Mirror[domain.Buffer]
	uses      *store.Mirror[[]domain.Use]
	mined     *store.Mirror[store.Mined]
	recurring *store.Mirror[[]domain.Recurring]

	// These are by skill, and stamped with commits.
	summaries memo.Memo[string, summary]
	risks     memo.Memo[[2]string, []string]
	evidence  memo.Memo[evidenceStamp, [][]client.Evidence]
	// usesBySkill has one key.
	usesBySkill memo.Memo[store.Moment, map[string]map[string][]domain.Use]
}

// evidenceStamp changes with any trajectory, so that what was forgotten is not shown.
type evidenceStamp struct {
	commit       string
	trajectories store.Moment
}

func newViews(s *store.Store) *views {
	return &views{
		lives: store.NewMirror(s, s.Lives), buffers: store.NewMirror(s, s.Buffers), uses: store.NewMirror(s, s.Uses),
		recurring: store.NewMirror(s, s.Recurring),
		mined:     store.NewMirror(s, s.Mined),
	}
}
