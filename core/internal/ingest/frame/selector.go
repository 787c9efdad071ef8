package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/sdk/adapter"
)

const defaultLimit = 4096

// selector says what to keep of a value. A nil selector keeps nothing.
type selector struct {
	children map[string]*selector
	others   *selector // for keys that children lacks
	hasStar  bool      // whether children has "*"
	limit    int
	json     bool
}

func newSelector(fields []adapter.Field) *selector {
	if len(fields) == 0 {
		fields = []adapter.Field{{}}
	}
	root := &selector{limit: defaultLimit}
	// Shorter paths go first, so that longer ones start from their settings.
	for _, f := range slices.SortedStableFunc(slices.Values(fields), func(a, b adapter.Field) int {
		return cmp.Compare(len(keysOf(a.Path)), len(keysOf(b.Path)))
	}) {
		root.add(keysOf(f.Path), f)
	}
	return root
}

func keysOf(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

func (s *selector) add(keys []string, f adapter.Field) {
	if len(keys) == 0 {
		s.limit, s.json = cmp.Or(f.Limit, s.limit), f.JSON
		s.others = &selector{limit: s.limit}
		s.others.others = s.others
		return
	}
	if s.children == nil {
		s.children = map[string]*selector{}
	}
	if f.Drop && len(keys) == 1 {
		s.setChild(keys[0], nil)
		return
	}
	child := s.children[keys[0]]
	if child == nil {
		child = &selector{limit: s.limit}
		if inherited := s.child([]byte(keys[0])); inherited != nil {
			child.limit, child.others = inherited.limit, inherited.others
		}
		s.setChild(keys[0], child)
	}
	child.add(keys[1:], f)
}

func (s *selector) setChild(key string, child *selector) {
	s.children[key], s.hasStar = child, s.hasStar || key == "*"
}

func (s *selector) child(key []byte) *selector {
	if s == nil {
		return nil
	}
	if child, listed := s.children[string(key)]; listed {
		return child
	}
	if s.hasStar {
		return s.children["*"]
	}
	return s.others
}
