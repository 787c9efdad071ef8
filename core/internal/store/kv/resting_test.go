package kv

import (
	"errors"
	"slices"
	"testing"
)

func TestRest(t *testing.T) {
	r, err := OpenResting(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	requireKeys := func(done error, want ...string) {
		t.Helper()
		if keys, err := r.Keys("polled/"); errors.Join(done, err) != nil || !slices.Equal(keys, want) {
			t.Fatalf("the keys are %q: %v", keys, errors.Join(done, err))
		}
	}
	requireKeys(r.Write(Change{"polled/a", []byte("1")}), "polled/a")
	if requireKeys(r.Rest("polled/"), "polled/a"); r.db != nil {
		t.Error("a polled table woke the database")
	}
	requireKeys(r.Write(Change{"polled/b", []byte("2")}), "polled/a", "polled/b")
	if err := r.Scan("polled/", func(string, []byte) error { return r.Rest() }); err != nil || r.db == nil {
		t.Errorf("the database went to rest while it was in use: %v", err)
	}
}
