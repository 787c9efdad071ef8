package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

const verdicts = `Where a failure already had a fix, the rest of its session gives the verdict:
  right    it went on to apply that fix, and the error went away
  wrong    the fix was tried and failed, or the same command got past the error unaided
  unknown  it did neither`

func (a *app) backtestCommand() *cobra.Command {
	var verbose bool
	cmd := a.command("backtest [PROJECT]", "Replay past sessions, to see whether the lessons would have helped", asInUsage,
		func(ctx context.Context, c *client.Client, args []string) error {
			project := ""
			if len(args) == 1 {
				if project = args[0]; isFolder(project) {
					project = absolute(project)
				}
			}
			result, err := c.Backtest(ctx, project)
			if err != nil {
				return err
			}
			return a.report(result, func() { a.sayBacktest(result, verbose) })
		})
	cmd.Long = `Replay past sessions in time order, each seeing only the fixes that were known
before it began. PROJECT is a project's name, ID or folder; the default is all.

` + verdicts
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "list each failure that had a fix")
	return cmd
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// sayBacktest gives a pipe one table, and leaves the prose to stderr.
func (s *streams) sayBacktest(result client.Backtest, verbose bool) {
	var projects, matches [][]any
	for _, p := range result.Projects {
		projects = append(projects, []any{p.Project, p.Sessions, p.Failures, p.Matched, p.Right, p.Wrong, unknown(p.BacktestTotals), p.Commands, seconds(p.Seconds)})
		for _, m := range p.Matches {
			matches = append(matches, []any{m.Verdict, day(m.Time), p.Project, m.Trajectory, m.Command, m.Fix})
		}
	}
	if verbose && !s.outTerminal {
		s.table("VERDICT DAY PROJECT SESSION COMMAND FIX", matches)
	} else {
		s.table("PROJECT SESSIONS FAILURES MATCHED RIGHT WRONG UNKNOWN COMMANDS TIME", projects)
	}
	prose := s
	if !s.outTerminal {
		prose = s.aside()
	} else if verbose {
		s.sayMatches(result)
	}
	if result.Matched > 0 {
		prose.say("\n%s", verdicts)
	}
	prose.say("\n%s", headline(result.BacktestTotals))
	if h := result.Hints; h.Given+h.FalseAlarms > 0 {
		prose.say("A hook would have given %s (right %d, wrong %d, unknown %d), and fired on %d of %s that succeeded.",
			count(h.Given, "hint"), h.Right, h.Wrong, h.Given-h.Right-h.Wrong, h.FalseAlarms, count(h.Succeeded, "command"))
	}
	if a := result.Advice; a.BeforeFailed+a.BeforePassed > 0 {
		prose.say("It would have advised before %s, and before %d of %s that passed.", count(a.BeforeFailed, "failure"), a.BeforePassed, count(a.Passed, "command"))
	}
}

func (s *streams) sayMatches(result client.Backtest) {
	for _, p := range result.Projects {
		for _, m := range p.Matches {
			s.say("\n%s %s %s\n  ran: %s\n  fix: %s", m.Verdict, day(m.Time), m.Trajectory, brief(m.Command, 120), m.Fix)
		}
	}
}

func headline(t client.BacktestTotals) string {
	if t.Failures == 0 {
		return "Backtest: the stored sessions hold no failure to replay."
	}
	if t.Matched == 0 {
		return fmt.Sprintf("Backtest: none of %s had a known fix at the time.", count(t.Failures, "failure"))
	}
	spent := count(t.Commands, "command")
	if t.Seconds > 0 {
		spent += " and " + seconds(t.Seconds).String()
	}
	return fmt.Sprintf("Backtest: %d of %s already had a fix (right %d, wrong %d, unknown %d).\nAgents spent %s on those.",
		t.Matched, count(t.Failures, "failure"), t.Right, t.Wrong, unknown(t), spent)
}

func unknown(t client.BacktestTotals) int { return t.Matched - t.Right - t.Wrong }

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
