package sessions

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/store"
)

func TestUnreadableEvidenceIsNotLostEvidence(t *testing.T) {
	dir := t.TempDir()
	loader, err := store.NewLoader(dir)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(loader.Add(protowire.AppendString(protowire.AppendString(nil, "trajectory/codex/damaged"), "{")), loader.Close()); err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }() // it was only read
	for id, damaged := range map[string]bool{"damaged": true, "absent": false} {
		e := domain.Evidence{Agent: "codex", Trajectory: id, Event: "1"}
		if lost, err := CitesLost(s, domain.Lesson{Evidence: []domain.Evidence{e}}); lost == damaged || (err != nil) != damaged {
			t.Errorf("%s: lost is %t, with the error %v", id, lost, err)
		}
		index := NewEvidenceIndex(s, nil)
		if _, found := index.Event(e); found || (index.Err() != nil) != damaged {
			t.Errorf("%s: found is %t, with the error %v", id, found, index.Err())
		}
	}
}
