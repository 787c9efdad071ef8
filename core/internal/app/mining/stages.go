package mining

import (
	"context"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/split"
	"github.com/knack/knack/core/internal/trial"
)

// Split and judge are each done by a model or by the built-in stage.
type (
	splitter interface {
		Split(context.Context, domain.Run) ([]domain.Atom, error)
	}
	judge interface {
		Judge(context.Context, []domain.Event) (domain.Verdict, error)
	}
)

var (
	BuiltinSplitter splitter = split.Builtin{}
	builtinJudge    judge    = trial.Builtin{}
)
