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
	"github.com/knack/knack/core/internal/model"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

const realModel = "all-MiniLM-L6-v2"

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

// learn reads the logs, and leaves the home with no endpoint.
func (h home) learn(ctx context.Context, logs string) error {
	if err := os.RemoveAll(h.path("config.yaml")); err != nil {
		return err
	}
	return h.with(ctx, func(hub *core.Hub) error {
		// The preview keeps it from installing skills in checkouts that the logs name.
		_, err := hub.Learn(ctx, client.LearnRequest{Paths: []string{logs}, PreviewFirst: true}, nil)
		return err
	})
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

// vectors returns those that the home has stored for its atoms, and the endpoint's for the queries.
func (h home) vectors(ctx context.Context, queries []query) (set vectorSet, err error) {
	cfg, _, err := config.Load(h.path("config.yaml"), h.getenv)
	if err != nil {
		return set, err
	}
	s, err := store.Open(h.path("store"))
	if err != nil {
		return set, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	embedder := model.New(model.Options{Config: cfg, Ledger: s.Ledger(), Getenv: h.getenv, Scrub: func(text string) string { return text }}).Embedder()
	trajectories, err := s.Trajectories()
	if err != nil {
		return set, err
	}
	for _, t := range trajectories {
		passages, _ := s.Passages(t.Ref)
		var gists []string
		for _, p := range passages {
			gists = append(gists, p.Gist)
		}
		vectors := s.Vectors(t.Ref, s.Space(embedder.ID()), gists)
		for _, gist := range gists {
			set.vectors = append(set.vectors, vectors[gist])
		}
	}
	texts := make([]string, len(queries))
	for i, q := range queries {
		texts[i] = q.text
	}
	set.name = "atoms, " + realModel
	set.queries, err = embedder.Embed(ctx, texts)
	return set, err
}
