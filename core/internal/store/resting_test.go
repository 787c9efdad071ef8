package store

import (
	"strconv"
	"sync"
	"testing"
)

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
