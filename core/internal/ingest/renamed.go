package ingest

import (
	"github.com/knack/knack/core/internal/domain"
)

// dropRenamed forgets each trajectory of the log that a new version of its adapter
// has given another ID. One that is merely absent stays: the agent may have deleted it.
func (b *batch) dropRenamed() error {
	if len(b.created) == 0 {
		return nil
	}
	openings := map[string]bool{}
	for _, ref := range b.created {
		opening, err := b.opening(ref)
		if err != nil {
			return err
		}
		openings[opening] = opening != ""
	}
	trajectories, err := b.Store.Trajectories()
	if err != nil {
		return err
	}
	for _, t := range trajectories {
		if t.Agent != b.agent || t.Source != b.path || b.seen[t.ID] {
			continue
		}
		opening, err := b.opening(t.Ref)
		if err == nil && openings[opening] {
			if err = b.Store.Forget(t.Ref); err == nil {
				b.countNew(-1)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// opening returns the time and the words of a trajectory's first event that has any.
func (b *batch) opening(ref domain.Ref) (string, error) {
	events, err := b.Store.Events(ref)
	for _, e := range events {
		if words := e.Text + e.Command; words != "" {
			return e.Time.String() + words, nil
		}
	}
	return "", err
}
