package sessions

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/knack/knack/core/internal/ingest"
	"github.com/knack/knack/core/internal/store"
	"github.com/knack/knack/sdk/client"
)

// SkippedSources lists the logs and folders that could not be read, in whole or in part, when they were last tried.
func (svc *Service) SkippedSources(context.Context) ([]client.Problem, error) {
	all, err := svc.store.Skipped().All()
	problems := []client.Problem{}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if isGone(path) {
			continue
		}
		for _, reason := range all[path].Reasons() {
			problems = append(problems, client.Problem{Path: path, Reason: reason})
		}
	}
	return problems, err
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// noteSearches records the places that could not be searched, and drops those that now could, or are gone.
func (p *Pass) noteSearches(searches []ingest.Search) error {
	table := p.Store.Skipped()
	before, err := table.All()
	faults := map[string]string{}
	for _, s := range searches {
		for _, skip := range s.Skipped {
			faults[skip.Path] = skip.Reason
		}
	}
	for path, reason := range faults {
		if before[path].Fault != reason && !isGone(path) {
			err = errors.Join(err, table.Put(path, store.Skipped{Fault: reason, Unsearched: true}))
		}
	}
	for path, skipped := range before {
		if faults[path] == "" && (isGone(path) || (skipped.Unsearched && canOpen(path))) {
			err = errors.Join(err, table.Delete(path))
		}
	}
	return err
}

func canOpen(path string) bool {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		_, err = os.ReadDir(path)
	}
	return err == nil
}
