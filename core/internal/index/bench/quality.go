//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/index"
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

func (g *grade) add(q query, hits []index.Hit) {
	g.queries++
	answers := func(h index.Hit) bool { return slices.Contains(q.answers, h.Group) }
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

func reportQuality(ctx context.Context, corpora []corpus, queries []query) error {
	for _, q := range queries {
		for _, id := range q.answers {
			if corpora[0].docs[id] == nil {
				fmt.Printf("\nRanking is not measured: the labels name %s, which these logs lack.\n", id)
				return nil
			}
		}
	}
	table := newTable(fmt.Sprintf("Ranking on %d model-labelled queries, as MRR@10 / recall@10", len(queries)), "ranking\tall\tkeywords\tparaphrases")
	for n, c := range corpora {
		x := index.NewWords()
		if n > 0 { // the first corpus has no vectors
			x = index.New(len(c.queries[0]))
		}
		for id, docs := range c.docs {
			x.Put(id, docs)
		}
		if err := x.Build(ctx); err != nil {
			return err
		}
		row := func(name string, ask func(i int) index.Query) {
			var all grade
			byKind := map[string]*grade{"keywords": {}, "paraphrase": {}}
			for i, q := range queries {
				asked := ask(i)
				asked.Limit = depth
				hits := x.Search(asked)
				all.add(q, hits)
				byKind[q.kind].add(q, hits)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, all, byKind["keywords"], byKind["paraphrase"])
		}
		if n == 0 {
			row("BM25", func(i int) index.Query { return index.Query{Text: queries[i].text} })
			continue
		}
		row(c.embedder+" vectors", func(i int) index.Query { return index.Query{Vector: c.queries[i]} })
		row("BM25 and "+c.embedder+" vectors", func(i int) index.Query {
			return index.Query{Text: queries[i].text, Vector: c.queries[i], MinCosine: index.Related}
		})
	}
	return table.Flush()
}
