package skillmd_test

import (
	"slices"
	"testing"

	"github.com/knack/knack/core/internal/skillmd"
)

func TestSpans(t *testing.T) {
	const named, ordered, warned = skillmd.Named, skillmd.Ordered, skillmd.Warned
	for line, want := range map[string][]skillmd.Stance{
		"Run `a`, not `b`.":                            {ordered, warned},
		"Never run `a` or `b`; use `c`.":               {warned, warned, ordered},
		"Do not run `a`, run `b`.":                     {warned, ordered},
		"Do not forget to run `a`.":                    {ordered},
		"Never commit without `a`.":                    {named},
		"If it is not installed, run `a`.":             {ordered},
		"If the table is not there, `a` makes it.":     {named},
		"If `a` fails with `b`, run this instead: `c`": {warned, named, named},
		"Tests: `` a `b` ``":                           {named},
		"An odd ` mark":                                nil,
	} {
		spans, _ := skillmd.Spans(line)
		var got []skillmd.Stance
		for _, s := range spans {
			got = append(got, s.Stance)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want the stances %v", line, spans, want)
		}
	}
}
