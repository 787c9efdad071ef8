package mining

import (
	"context"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/split"
	"github.com/knack/knack/core/internal/trial"
)

// These are the two stages that either a model or the built-in code can do.
type (
	splitter interface {
		Split(context.Context, domain.Run) ([]domain.Atom, error)
	}
	judge interface {
		Judge(context.Context, []domain.Event) (domain.Verdict, error)
	}
)

var (
	// BuiltinSplitter cuts a run into atoms without a model.
	BuiltinSplitter splitter = split.Builtin{}
	builtinJudge    judge    = trial.Builtin{}
)
