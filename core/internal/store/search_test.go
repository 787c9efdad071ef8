package store

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
)

func TestForgetLeavesNothingIndexed(t *testing.T) {
	s, ref, space := InMemory(), domain.Ref{Agent: "agent", ID: "private"}, Space{"model", 2}
	_, err := s.Append(domain.Header{Ref: ref}, nil)
	must(t, err)
	index := func() {
		must(t, s.PutPassages(ref, []Passage{{Gist: "text"}}, "stamp"))
		must(t, s.PutVectors(ref, space, Vectors{"text": {1, -0.5}}, "stamp"))
	}
	index()
	if got := s.Vectors(ref, space, []string{"text", "other"}); len(got) != 1 || !slices.Equal(got["text"], []float32{1, -0.5}) {
		t.Errorf("the vectors are %v", got)
	}
	must(t, s.Forget(ref))
	index() // as a search that began earlier would
	must(t, s.db.Scan("", func(key string, _ []byte) error {
		if strings.Contains(key, ref.ID) {
			t.Errorf("%s is left", key)
		}
		return nil
	}))
}

func TestTouched(t *testing.T) {
	s, a, b := InMemory(), domain.Ref{Agent: "agent", ID: "a"}, domain.Ref{Agent: "agent", ID: "b/1"}
	var since Moment
	expect := func(err error, want ...domain.Ref) {
		t.Helper()
		must(t, err)
		got, now, err := s.Touched(since)
		if must(t, err); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		since = now
	}
	_, err := s.Append(domain.Header{Ref: a}, nil)
	expect(err, a)
	_, err = s.Append(domain.Header{Ref: b}, nil)
	expect(err, b)
	expect(s.PutPassages(a, nil, "stamp"))
	expect(s.Scratch().Forget(a))
	expect(s.PutAtoms(a, nil), a)
	expect(s.PutVectors(b, Space{}, nil, ""), b)
	expect(s.Forget(a), a)
}
