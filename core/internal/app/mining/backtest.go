package mining

import (
	"context"
	"errors"
	"slices"

	"github.com/knack/knack/core/internal/fault"

	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/client"
)

// Backtest replays the project that has the given ID, name or folder, or all projects if it is empty.
func (svc *Service) Backtest(ctx context.Context, project string) (client.Backtest, error) {
	projects, err := svc.sessions.ProjectsCalled(project)
	if err != nil {
		return client.Backtest{}, err
	}
	pass, err := svc.passes.Begin(true)
	if err != nil {
		return client.Backtest{}, err
	}
	result := client.Backtest{Projects: []client.ProjectBacktest{}}
	var total domain.Replay
	var allHints domain.HintReplay
	var advice domain.AdviceReplay
	for _, p := range projects {
		m, err := pass.mineNamed(ctx, p.ID)
		if errors.Is(err, fault.ErrNotFound) { // a pass is about to drop it
			continue
		} else if err != nil {
			return client.Backtest{}, err
		}
		standing, _ := m.Lessons()
		replay, matches := m.Observed.Replay(writtenFixes(standing), pass.givable(m))
		hints, hinted := m.Observed.ReplayHints(writtenFixes(standing), pass.givable(m))
		total, allHints = total.Plus(replay), allHints.Plus(hints)
		advice = advice.Plus(m.Observed.ReplayAdvice(writtenFixes(standing), pass.givable(m)))
		if err := m.Err(); err != nil {
			return client.Backtest{}, err
		}
		result.Projects = append(result.Projects, client.ProjectBacktest{
			Project: p.ID, BacktestTotals: client.BacktestTotals(replay), Matches: describeMatches(matches), Hinted: describeMatches(hinted),
		})
	}
	result.BacktestTotals, result.Hints, result.Advice = client.BacktestTotals(total), client.HintTotals(allHints), client.AdviceTotals(advice)
	return result, nil
}

func writtenFixes(lessons []domain.Lesson) []domain.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l domain.Lesson) bool { return l.Kind != domain.Fix || !l.Modelled() })
}

// givable returns a function that reports whether agents would have been given a fix: the person has not rejected it, no writer
// has left it out, and it is not waiting for approval.
func (p *Pass) givable(m *MinedProject) func(domain.Lesson) bool {
	waits, known := p.LacksApproval(m.Project.Project), map[string]bool{}
	return func(l domain.Lesson) bool {
		if _, ok := known[l.Text]; !ok {
			known[l.Text] = !m.Rejects(l) && !m.LeftOut(l) && !waits(l)
		}
		return known[l.Text]
	}
}

func describeMatches(matches []distill.Match) []client.Match {
	described := make([]client.Match, len(matches))
	for i, m := range matches {
		described[i] = client.Match(m)
	}
	return described
}
