package transfer

import (
	"testing"

	"github.com/knack/knack/core/internal/skillmd"
)

func TestVersionsOfOneSkill(t *testing.T) {
	const locks = "Read the diff.\nLook for table locks.\nWeigh each index.\nTry the rollback.\n"
	for name, c := range map[string]struct {
		a, b                             string
		sameDescription, inArchive, want bool
	}{
		"one line changed":               {a: locks, b: "Read the diff.\nLook for table locks.\nWeigh each index.\nTime it.\n", want: true},
		"grown":                          {a: locks, b: locks + "a\nb\nc\nd\ne\n", sameDescription: true, want: true},
		"reworded in an archive":         {a: "Run the tests.", b: "Run all the tests twice.", sameDescription: true, inArchive: true, want: true},
		"one line shared":                {a: locks, b: "Read the diff.\nMeasure contrast.\n"},
		"one line, and a description":    {a: locks, b: "Read the diff.\nMeasure contrast.\n", sameDescription: true},
		"half of two short texts":        {a: "Read the diff.\nWeigh each index.\n", b: "Read the diff.\nMeasure contrast.\n", inArchive: true},
		"a line that is all of the text": {a: locks, b: "Read the diff.\n"},
		"only a description":             {a: locks, b: "Measure contrast.\n", sameDescription: true, inArchive: true},
	} {
		a, b := skillmd.Doc{Description: "For reviews.", Body: c.a}, skillmd.Doc{Description: "For audits.", Body: c.b}
		if c.sameDescription {
			b.Description = a.Description
		}
		if alike(a, b, c.inArchive) != c.want || alike(b, a, c.inArchive) != c.want {
			t.Errorf("%s: want %t, both ways round", name, c.want)
		}
	}
}
