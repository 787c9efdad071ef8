//go:build unix

// Command bench measures search: the recall and the speed of its graphs, and
// the quality of its ranking. docs/figures.md explains its figures. It lies here,
// and not in internal/bench, since it reads the index and the store.
//
// Usage: bench [-embeddings URL] [-keep DIR] LOGS
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
)

func main() {
	url := flag.String("embeddings", "", "the base `URL` of an OpenAI-compatible endpoint that serves "+realModel)
	kept := flag.String("keep", "", "an absolute `folder` to keep the scratch home in, so that vectors are fetched only once")
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: bench [-embeddings URL] [-keep DIR] LOGS")
		os.Exit(2)
	}
	if err := bench(context.Background(), flag.Arg(0), *url, *kept); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(ctx context.Context, logs, url, scratch string) (err error) {
	if scratch == "" {
		if scratch, err = os.MkdirTemp("", "knack-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	}
	queries, err := parseQueries(labelled)
	if err != nil {
		return err
	}
	h := home(filepath.Join(scratch, "search-bench"))
	if err := h.learn(ctx, logs); err != nil {
		return err
	}
	if err := h.reportQuality(ctx, "words", queries); err != nil {
		return err
	}
	if url == "" {
		fmt.Printf("\nReal embeddings are not measured: give EMBEDDING_URL, an endpoint that serves %s.\n", realModel)
		return reportRecall(ctx)
	}
	if err := h.embed(ctx, url); err != nil {
		return err
	}
	if err := h.reportQuality(ctx, "words and "+realModel+" vectors", queries); err != nil {
		return err
	}
	set, err := h.vectors(ctx, queries)
	if err != nil {
		return err
	}
	return reportRecall(ctx, set)
}

func newTable(title, header string) *tabwriter.Writer {
	fmt.Printf("\n%s\n", title)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	return table
}
