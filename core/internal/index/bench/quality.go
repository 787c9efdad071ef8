//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core"
	"github.com/knack/knack/sdk/client"
)

// depth is the number of results that are judged.
const depth = 10

//go:embed queries.tsv
var labelled string

type query struct {
	kind, text string
	answers    []string
}

func parseQueries(file string) ([]query, error) {
	var queries []query
	for line := range strings.Lines(file) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(line, "\t")
		if len(fields) != 3 {
			return nil, fmt.Errorf("queries.tsv: %q does not have three columns", line)
		}
		queries = append(queries, query{fields[0], fields[1], strings.Fields(fields[2])})
	}
	return queries, nil
}

// grade sums the reciprocal ranks and the recalls of some queries.
type grade struct{ queries, reciprocal, recall float64 }

func (g *grade) add(q query, hits []client.TrajectoryHit) {
	g.queries++
	answers := func(h client.TrajectoryHit) bool { return slices.Contains(q.answers, h.ID) }
	if first := slices.IndexFunc(hits, answers); first >= 0 {
		g.reciprocal += 1 / float64(first+1)
	}
	for _, h := range hits {
		if answers(h) {
			g.recall += 1 / float64(len(q.answers))
		}
	}
}

func (g grade) String() string {
	return fmt.Sprintf("%.2f / %.2f", g.reciprocal/g.queries, g.recall/g.queries)
}

// reportQuality grades the searches of a home, with the settings that it has now.
func (h home) reportQuality(ctx context.Context, ranking string, queries []query) error {
	return h.with(ctx, func(hub *core.Hub) error {
		stored, err := hub.Queries().Trajectories(ctx)
		if err != nil {
			return err
		}
		var all grade
		byKind := map[string]*grade{"keywords": {}, "paraphrase": {}}
		for _, q := range queries {
			for _, id := range q.answers {
				if !slices.ContainsFunc(stored, func(t client.Trajectory) bool { return t.ID == id }) {
					fmt.Printf("\nRanking is not measured: the labels name %s, which these logs lack.\n", id)
					return nil
				}
			}
			found, err := hub.Search().SearchTrajectories(ctx, client.SearchRequest{Query: q.text, TopK: depth})
			if err != nil {
				return err
			}
			all.add(q, found.Results)
			byKind[q.kind].add(q, found.Results)
		}
		table := newTable(fmt.Sprintf("Ranking on %d model-labelled queries, as MRR@10 / recall@10", len(queries)), "ranking\tall\tkeywords\tparaphrases")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", ranking, all, byKind["keywords"], byKind["paraphrase"])
		return table.Flush()
	})
}
