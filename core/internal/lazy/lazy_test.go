package lazy_test

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/lazy"
)

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func randomExpression(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, "tide", "ask", "s", "K", "AB", " ", "é", "É", "-", `\x{fffd}`, `\b`, `\b`, `\B`, "^", "$", "(?m:^)", "[sk]", "[é,]", `\w`, `\s`, ".", "")
	}
	a, b := randomExpression(r, depth-1), randomExpression(r, r.IntN(depth))
	return pick(r, a+b, a+b, b+a, "(?:"+a+"|"+b+")", "("+a+")", "(?i:"+a+")", "(?:"+a+")"+pick(r, "?", "*", "+", "{0,2}", "{2}")+b)
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(7) {
		text.WriteString(pick(r, "tide", "TIDE", "ask", "a\u017f\u212a", "s", "k", "K", "AB", "ab", " ", " ", "\n", "é", "É", "İ", "-", ",", "\xff"))
	}
	return text.String()
}

func TestRegexpMatchesAsTheStandardOneDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		expr := randomExpression(r, 1+r.IntN(5))
		got, want := lazy.MustCompile(expr), regexp.MustCompile(expr)
		for range 30 {
			text := randomText(r)
			if got.MatchString(text) != want.MatchString(text) ||
				!reflect.DeepEqual(got.FindAllStringSubmatchIndex(text, -1), want.FindAllStringSubmatchIndex(text, -1)) ||
				got.ReplaceAllString(text, "<$1>") != want.ReplaceAllString(text, "<$1>") ||
				!slices.Equal(got.Split(text, 2), want.Split(text, 2)) {
				t.Fatalf("%s matches differently in %q", expr, text)
			}
		}
	}
}
