//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/knack/knack/core"
	"github.com/knack/knack/core/internal/config"
	"github.com/knack/knack/core/internal/index"
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

const realModel = "all-MiniLM-L6-v2"

// corpus is the logs' atoms and the labelled queries, as one embedder has them.
type corpus struct {
	embedder string
	// docs holds the atoms of each trajectory, by its ID.
	docs    map[string][]index.Doc
	queries [][]float32
}

// home is a scratch home folder.
type home string

func (h home) getenv(key string) string {
	if key == "HOME" || key == "USERPROFILE" {
		return string(h)
	}
	return ""
}

func (h home) path(name string) string { return filepath.Join(string(h), ".knack", name) }

func (h home) with(ctx context.Context, use func(*core.Hub) error) error {
	hub, err := core.Open(ctx, core.Options{Getenv: h.getenv})
	if err != nil {
		return err
	}
	return errors.Join(use(hub), hub.Close())
}

// loadCorpora has a hub read and index the logs, and times its searches on the way.
func loadCorpora(ctx context.Context, h home, logs, url string, queries []query) ([]corpus, error) {
	if err := os.RemoveAll(h.path("config.yaml")); err != nil {
		return nil, err
	}
	err := h.with(ctx, func(hub *core.Hub) error {
		// The preview keeps it from installing skills in checkouts that the logs name.
		_, err := hub.Learn(ctx, client.LearnRequest{Paths: []string{logs}, PreviewFirst: true}, nil)
		return err
	})
	if err == nil {
		err = h.dropPassages()
	}
	if err == nil {
		err = h.timeSearches(ctx, queries)
	}
	if err == nil && url != "" {
		err = h.embed(ctx, url)
	}
	if err != nil {
		return nil, err
	}
	return h.read(ctx, queries)
}

// dropPassages makes the next search in a home that was kept as slow as a first one.
func (h home) dropPassages() error {
	s, err := store.Open(h.path("store"))
	if err != nil {
		return err
	}
	return errors.Join(s.DropIndex(false), s.Close())
}

func (h home) timeSearches(ctx context.Context, queries []query) error {
	table := newTable("Searches of the logs through an open home, by words alone", "search\ttime\tCPU time")
	for _, name := range []string{"the first ever, with opening the hub", "the first of a later process, likewise"} {
		var t timings
		stop := t.start()
		if err := h.with(ctx, func(hub *core.Hub) error { return search(ctx, hub, queries[0]) }); err != nil {
			return err
		}
		stop()
		fmt.Fprintf(table, "%s\t%.2f s\t%.2f s\n", name, t.wall[0].Seconds(), t.cpu[0].Seconds())
	}
	return h.with(ctx, func(hub *core.Hub) error {
		var t timings
		for _, q := range queries {
			stop := t.start()
			if err := search(ctx, hub, q); err != nil {
				return err
			}
			stop()
		}
		fmt.Fprintf(table, "later ones, median and p95\t%s\t%s\n", t.wall[1:], t.cpu[1:])
		return table.Flush()
	})
}

func search(ctx context.Context, hub *core.Hub, q query) error {
	_, err := hub.Search().SearchTrajectories(ctx, client.SearchRequest{Query: q.text, TopK: depth})
	return err
}

func (h home) embed(ctx context.Context, url string) error {
	settings := fmt.Sprintf("embedding: {base_url: %q, model: %s}\nllm: {daily_tokens: 2000000000}\n", url, realModel)
	if err := os.WriteFile(h.path("config.yaml"), []byte(settings), 0o600); err != nil {
		return err
	}
	return h.with(ctx, func(hub *core.Hub) error {
		result, err := hub.Search().Reindex(ctx, client.ReindexRequest{})
		if err == nil && len(result.Warnings) > 0 {
			err = errors.New(result.Warnings[0])
		}
		return err
	})
}

// read returns the passages and the vectors that the hub stored.
func (h home) read(ctx context.Context, queries []query) (_ []corpus, err error) {
	cfg, _, err := config.Load(h.path("config.yaml"), h.getenv)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(h.path("store"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	var words corpus
	if words.docs, err = readDocs(s, store.Space{}); err != nil {
		return nil, err
	}
	texts := make([]string, len(queries))
	for i, q := range queries {
		texts[i] = q.text
	}
	embedder := model.New(model.Options{Config: cfg, Ledger: s.Ledger(), Getenv: h.getenv, Scrub: func(text string) string { return text }}).Embedder()
	if embedder == nil {
		return []corpus{words}, nil
	}
	endpoint := corpus{embedder: realModel}
	if endpoint.docs, err = readDocs(s, s.Space(embedder.ID())); err != nil {
		return nil, err
	}
	endpoint.queries, err = embedder.Embed(ctx, texts)
	return []corpus{words, endpoint}, err
}

func readDocs(s *store.Store, space store.Space) (map[string][]index.Doc, error) {
	trajectories, err := s.Trajectories()
	docs := map[string][]index.Doc{}
	for _, t := range trajectories {
		passages, _ := s.Passages(t.Ref)
		var gists []string
		for _, p := range passages {
			gists = append(gists, p.Gist)
		}
		vectors := s.Vectors(t.Ref, space, gists)
		for _, p := range passages {
			docs[t.ID] = append(docs[t.ID], index.Doc{ID: p.Atom.ID, Text: p.Text, Vector: vectors[p.Gist]})
		}
	}
	return docs, err
}
