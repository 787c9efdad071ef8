package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/knack/knack/sdk/client"
)

func (a *app) searchSessionsCommand() *cobra.Command {
	var req client.SearchRequest
	cmd := a.queryCommand("traj QUERY...", "Find the sessions that did a task or met an error, and what cured it", &req, a.searchSessions)
	cmd.Example = `  knack search traj "FileNotFoundError: /var/lib/rates.json"
  knack search traj flaky test --project shop --since 2026-03-01
  make 2>&1 | knack search traj --failures -`
	flags := cmd.Flags()
	flags.StringVar(&req.Project, "project", "", "search only this `PROJECT`: a name, an ID or a folder")
	flags.StringVar(&req.Agent, "agent", "", "search only the sessions of the agent with this `NAME`")
	flags.BoolVar(&req.Failures, "failures", false, "search only the commands that failed")
	flags.Func("since", "search from this `DATE` on, such as 2026-03-01, or from some days back, such as 7d", func(date string) error { return req.SetDays(date, "", time.Local) })
	flags.Func("until", "search up to the end of this `DATE`", func(date string) error { return req.SetDays("", date, time.Local) })
	return cmd
}

// pastedAsText keeps a pasted line such as "--- FAIL: TestTotal" from being read as a flag. No flag's name has a space in it.
func pastedAsText(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if slices.Contains(args[:i], "search") && strings.HasPrefix(name, "-") && strings.ContainsFunc(name, unicode.IsSpace) {
			args[i] = " " + arg
		}
	}
	return args
}

// pipedQuery reads a query from stdin.
func (a *app) pipedQuery() (string, error) {
	const longest = 64 << 10 // bytes, from the end, where a failure has its cause
	text, err := io.ReadAll(a.in)
	return strings.TrimSpace(strings.ToValidUTF8(string(text[max(0, len(text)-longest):]), "")), err
}

func (a *app) searchSessions(ctx context.Context, c *client.Client, req client.SearchRequest) error {
	if req.Project != "" {
		project, err := c.FindProject(ctx, projectNamed(req.Project))
		if err != nil {
			return err
		} else if project.ID == "" {
			return fmt.Errorf("%s is in no project\nhint: `knack project list` shows the projects", req.Project)
		}
		req.Project = project.ID
	}
	slow := time.AfterFunc(time.Second, func() {
		if a.errTerminal {
			fmt.Fprintln(a.err, "Still searching. The first search after many new sessions has to index them.")
		}
	})
	found, err := c.SearchTrajectories(ctx, req)
	if slow.Stop(); err != nil {
		return err
	}
	a.warnAll(found.Warnings)
	return a.report(found, func() {
		if found.Unseen && len(found.Results) > 0 {
			fmt.Fprintln(a.err, "No session that was searched holds this text. These are only similar, so no cure is shown.")
		}
		for i, hit := range found.Results {
			if !a.outTerminal {
				a.table("", [][]any{pipedColumns(hit)})
				continue
			} else if i > 0 {
				a.say("")
			}
			a.sayHit(hit)
		}
		switch filtered := req.Project+req.Agent != "" || req.Failures || !req.Since.IsZero() || !req.Before.IsZero(); {
		case found.Searched == 0:
			fmt.Fprintln(a.err, "There are no sessions to search. Run `knack learn`.")
		case len(found.Results) == 0 && filtered:
			fmt.Fprintln(a.err, "No match with these filters. Try other words, or leave a filter out.")
		case len(found.Results) == 0:
			fmt.Fprintf(a.err, "No match in %s. Try other words.\n", count(found.Searched, "session"))
		}
	})
}

func (a *app) sayHit(hit client.TrajectoryHit) {
	const width, mostLines = 160, 6
	field := func(label, text string) {
		if text != "" {
			a.say("  %-7s %s", label, inOrder(text))
		}
	}
	a.say("%s", inOrder(strings.Join(strings.Fields(day(hit.Time)+" "+hit.Agent), "  ")+"  "+oneLine(a.short(hit.Project))))
	field("task", brief(hit.Atom.Intent, width))
	field("failed", brief(hit.FailedCommand, width))
	lines, label := strings.Split(hit.Match, "\n"), "match"
	if hit.Loose {
		label = "similar"
	}
	for _, line := range lines[:min(len(lines), mostLines)] {
		field(label, oneLine(line))
		label = ""
	}
	if hit.FailedCommand != "" && hit.Fix == "" {
		field("cure", "none was seen in this session")
	}
	edited := make([]string, len(hit.Edited))
	for i, path := range hit.Edited {
		edited[i] = strings.TrimPrefix(path, hit.Cwd+"/")
	}
	field("edited", brief(strings.Join(edited, ", "), width))
	for _, command := range hit.RanFirst {
		field("ran", brief(command, 2*width))
	}
	field("passed", brief(hit.Fix, 2*width))
	field("open", "knack traj show "+shellWord(hit.Agent+"/"+hit.ID)+" --event "+shellWord(hit.Event))
}

// shellWord quotes text from a log, so that a command that holds it is safe to paste.
func shellWord(text string) string {
	word, _ := syntax.Quote(text, syntax.LangBash) // it fails only on a NUL, which no command line can hold
	return word
}

// pipedColumns are what a script or an agent's shell gets: xskill's five, and then the date, the match and the cure.
func pipedColumns(hit client.TrajectoryHit) []any {
	var names, sides []string
	for _, loaded := range hit.Skills {
		names, sides = append(names, loaded.Name), append(sides, loaded.Side)
	}
	var cure []string
	for _, step := range [][2]string{{"edited", strings.Join(hit.Edited, ", ")}, {"ran", strings.Join(hit.RanFirst, "; ")}, {"passed", hit.Fix}} {
		if step[1] != "" {
			cure = append(cure, step[0]+": "+step[1])
		}
	}
	return []any{
		similarity(hit.Similarity), hit.Status, inOrder(strings.Join(names, ",")), inOrder(strings.Join(sides, ",")), inOrder(hit.Source),
		day(hit.Time), inOrder(hit.Match), inOrder(strings.Join(cure, "; ")),
	}
}
