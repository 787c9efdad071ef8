package brief

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/knack/knack/sdk/adapter"
)

func line(skill, text string) Line {
	return Line{adapter.Marker{Name: skill, Side: "main", SHA: strings.Repeat("a", 40)}, text}
}

func TestABriefRepeatsNoDocument(t *testing.T) {
	const rule = "Use `uv`, never pip."
	for document, repeats := range map[string]bool{
		"- use uv, never pip\n": true,
		"\ufeff# Tools\r\n\r\nWe always use **uv**,\r\nnot pip. It is faster.\r\n": true,
		"1. IMPORTANT: Use uv, never pip <!-- a note -->":                          true,
		"We no longer use uv, not pip.":                                            false,
		"Use uv, never pip, in CI only.":                                           false,
		"- Use pip, never uv.":                                                     false,
		"Do not use uv, not pip.":                                                  false,
		"- Use uv\n- Never pip":                                                    false,
		"Install with uv or pip. ":                                                 false,
	} {
		if got := Write(Source{Rules: []Line{line("rules", rule)}, Documented: document}); (got == "") != repeats {
			t.Errorf("beside %q the brief is %q", document, got)
		}
	}
}

func TestRulesThatDifferInASymbolAreBothGiven(t *testing.T) {
	var s Source
	for _, text := range []string{"Use C", "Use C++", "Use C#", "Keep it > 80%", "Keep it < 80%", "Run git branch -d", "Run git branch -D", "use c."} {
		s.Rules = append(s.Rules, line("rules", text))
	}
	if got := Write(s); strings.Count(got, "\n- ") != len(s.Rules)-1 {
		t.Errorf("want all but the last, got:\n%s", got)
	}
}

func TestABriefHasWholeLinesWithinItsSize(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var s Source
		for i := range random.IntN(30) {
			skill := fmt.Sprint("skill-", random.IntN(6))
			text := fmt.Sprintf("line%d %s.", i, strings.Repeat("語", 1+random.IntN(190)))
			s.Skills = append(s.Skills, strings.Repeat("n", 1+random.IntN(64)))
			if random.IntN(2) == 0 {
				s.Rules = append(s.Rules, line(skill, text))
			} else {
				s.Pitfalls = append(s.Pitfalls, line(skill, text))
			}
		}
		got := Write(s)
		if len(got) > Size || (got == "") != (len(s.Skills) == 0) || (len(s.Rules) > 0 && !strings.Contains(got, s.Rules[0].Text)) {
			t.Fatalf("the brief has %d bytes:\n%s", len(got), got)
		}
		for _, l := range append(s.Rules, s.Pitfalls...) {
			start, _, _ := strings.Cut(l.Text, "語")
			if before, _, given := strings.Cut(got, "- "+start); given && (!strings.Contains(got, l.Text) || !strings.HasPrefix(before[strings.LastIndex(before, "<!--"):], l.String())) {
				t.Fatalf("%q is cut, or is not below its skill's marker:\n%s", start, got)
			}
		}
	}
}
