package store

import (
	"strconv"
	"sync"
	"testing"
)

func TestRest(t *testing.T) {
	s := open(t, t.TempDir())
	isOpen := func() bool { return s.disk.db != nil }
	must(t, s.Registry.Put("/logs", Registered{ID: 1}))
	must(t, s.Rest())
	want(t, map[string]Registered{"/logs": {ID: 1}})(s.Registry.All())
	if isOpen() {
		t.Error("a polled table woke the store")
	}
	must(t, s.Registry.Put("/more", Registered{ID: 2}))
	want(t, map[string]Registered{"/logs": {ID: 1}, "/more": {ID: 2}})(s.Registry.All())

	must(t, s.db.Scan("registry/", func(string, []byte) error { return s.Rest() }))
	if !isOpen() {
		t.Error("the store went to rest while it was in use")
	}
}

func TestRestLosesNoWrite(t *testing.T) {
	const writes = 30
	s := open(t, t.TempDir())
	var resters sync.WaitGroup
	for i := range writes {
		resters.Go(func() {
			if err := s.Rest(); err != nil {
				t.Error(err)
			}
		})
		must(t, s.Unmined.Put(strconv.Itoa(i), struct{}{}))
		resters.Wait()
	}
	all, err := s.Unmined.All()
	if must(t, err); len(all) != writes {
		t.Errorf("%d of %d writes are left", len(all), writes)
	}
}
