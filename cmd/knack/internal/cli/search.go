package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/knack/knack/sdk/client"
)

func (a *app) searchCommand() *cobra.Command {
	var req client.SearchRequest
	skill := a.queryCommand("skill QUERY...", "Find the skills for a task or an error", &req, a.searchSkills)
	skill.Flags().BoolVar(&req.All, "all", false, "include the skills that are not live")
	// With no subcommand it searches the sessions, and with no query either it shows its help.
	cmd := a.searchSessionsCommand()
	cmd.Use, cmd.Short, cmd.Example = "search [QUERY...]", "Search the skills and the sessions", ""
	read, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return read(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return run(cmd, args)
	}
	cmd.AddCommand(skill, a.searchSessionsCommand(), a.reindexCommand())
	return cmd
}

func (a *app) queryCommand(use, short string, req *client.SearchRequest, run func(context.Context, *client.Client, client.SearchRequest) error) *cobra.Command {
	var rerank bool
	read := func(cmd *cobra.Command, args []string) error {
		if req.Query = strings.TrimSpace(strings.Join(args, " ")); req.Query == "" {
			return errors.New("the query is empty: describe the task, or give words from the command or its error")
		}
		if req.TopK < 1 || req.TopK > client.MaxTopK {
			return fmt.Errorf("--top-k must be from 1 to %d", client.MaxTopK)
		}
		if cmd.Flags().Changed("rerank") {
			req.Rerank = &rerank
		}
		return nil
	}
	cmd := a.command(use, short, read, func(ctx context.Context, c *client.Client, _ []string) error { return run(ctx, c, *req) })
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if req.Query == "-" {
			req.Query, err = a.pipedQuery()
		}
		return err
	}
	cmd.Flags().IntVar(&req.TopK, "top-k", client.DefaultTopK, "show at most `N` results")
	cmd.Flags().BoolVar(&rerank, "rerank", false, "have the model order the best results (default search.rerank in config.yaml)")
	return cmd
}

func (a *app) searchSkills(ctx context.Context, c *client.Client, req client.SearchRequest) error {
	found, err := c.SearchSkills(ctx, req)
	if err != nil {
		return err
	}
	a.warnAll(found.Warnings)
	return a.report(found, func() {
		var rows [][]any
		for _, hit := range found.Results {
			var score, trial string
			if hit.Scores > 0 {
				score = fmt.Sprintf("%.1f(%d)", hit.Mean, hit.Scores)
			}
			if hit.Staging != "" {
				trial = "staging"
			}
			row := []any{similarity(hit.Similarity), hit.Name, hit.Uses, score, trial}
			if a.outTerminal {
				row = append(row, hit.State, brief(inOrder(hit.Description), 60))
			}
			rows = append(rows, row)
		}
		a.table("MATCH NAME USES SCORE TRIAL STATE DESCRIPTION", rows)
		switch {
		case found.Searched == 0:
			fmt.Fprintln(a.err, "There are no skills to search. `knack learn` makes them, and --all includes those that are not live.")
		case len(rows) == 0:
			fmt.Fprintf(a.err, "No match in %s. Try other words, or `knack search traj`.\n", count(found.Searched, "skill"))
		}
	})
}

func similarity(score float64) string { return fmt.Sprintf("%.3f", score) }

// inOrder drops the characters that reorder or break a line, and are not control characters.
func inOrder(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return -1
		}
		return r
	}, text)
}

func (a *app) reindexCommand() *cobra.Command {
	var req client.ReindexRequest
	cmd := a.command("reindex", "Build the search index again, and fetch the vectors that it lacks", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			result, err := c.Reindex(ctx, req)
			if err != nil {
				return err
			}
			a.warnAll(result.Warnings)
			return a.report(result, func() {
				a.say("Indexed %s of %s.", count(result.Atoms, "atom"), count(result.Trajectories, "session"))
			})
		})
	cmd.Flags().BoolVar(&req.Vectors, "vectors", false, "also fetch again the vectors that are stored, which costs tokens")
	return cmd
}
