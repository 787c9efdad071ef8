package store

import (
	"testing"

	"github.com/knack/knack/core/internal/store/kv"
)

func TestAGenerationLastsUntilASessionChanges(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	first := s.Generation()
	must(t, s.Began.Put("install", true))
	must(t, s.Close())
	if s = open(t, dir); first == "" || s.Generation() != first {
		t.Fatalf("with no change, %q became %q", first, s.Generation())
	}
	seen := map[string]bool{first: true}
	for _, key := range []string{s.trajectories.prefix + "a/b", s.atoms.prefix + "a/b"} {
		for _, value := range [][]byte{[]byte("{}"), nil} {
			must(t, s.db.Write(kv.Change{Key: key, Value: value}))
			if seen[s.Generation()] {
				t.Errorf("setting %s to %q gave an earlier generation", key, value)
			}
			seen[s.Generation()] = true
		}
	}
}
