package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/distill/shell"
)

// describe writes a command as its folder, variables and words, and then its circumstances.
func describe(c shell.Command) string {
	var parts []string
	if c.Dir != "" {
		parts = append(parts, "@"+c.Dir)
	}
	for _, v := range c.Env {
		parts = append(parts, "{"+v.Name+"="+v.Value.Text+"}")
	}
	for _, w := range c.Words {
		parts = append(parts, w.String())
	}
	for i, is := range []bool{c.Masked, c.Conditional, c.Fed, c.Writes} {
		if is {
			parts = append(parts, []string{"+masked", "+conditional", "+fed", "+writes"}[i])
		}
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for _, tt := range []struct {
		script string
		want   []string
	}{
		{"", nil},
		{"A=1 B=2", nil},
		{"echo 'unclosed", nil},
		{"timeout 5", nil},
		{"env A=1", nil},
		{`" " a`, nil},
		{"a\n-m b", []string{"a +masked"}},
		{"set -o errexit; a; b", []string{"a", "b"}},
		{"a && b", []string{"a", "b"}},
		{"a; b", []string{"a +masked", "b"}},
		{"a || b", []string{"a +masked", "b +conditional"}},
		{"a || exit 1", []string{"a", "exit 1 +conditional"}},
		{"a | b", []string{"a +masked", "b +fed"}},
		{"a &", []string{"a +masked"}},
		{"! a", []string{"a +masked"}},
		{"set -euo pipefail; a | b; c", []string{"a", "b +fed", "c"}},
		{"set -e; a; set +e; b; c", []string{"a", "b +masked", "c"}},
		{"set -o pipefail; set +o pipefail; a | b", []string{"a +masked", "b +fed"}},
		{"if a; then b; else c; fi", []string{"a +masked", "b +masked +conditional", "c +masked +conditional"}},
		{"for f in x y; do a $f; done", []string{"a $f +masked +conditional"}},
		{"a > out.txt", []string{"a +writes"}},
		{"a > /dev/null 2>&1", []string{"a"}},
		{"a <<EOF\nb\nEOF", []string{"a +fed"}},
		{"cd x && cd ../y/z && a", []string{"@y/z a"}},
		{"cd x && cd /srv/ && a", []string{"@/srv a"}},
		{"cd $DIR && cd x && a", []string{"@? a"}},
		{"(cd x && export A=1 && a) && b", []string{"@x {A=1} a", "b"}},
		{"export A=1 B && C=2 a", []string{"{A=1} {C=2} a"}},
		{"time timeout 60 env A=1 nohup a -x", []string{"{A=1} a -x"}},
		{"command -v a", []string{"command -v a"}},
	} {
		var got []string
		for _, c := range shell.Parse(tt.script) {
			got = append(got, describe(c))
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("Parse(%q) = %q, want %q", tt.script, got, tt.want)
		}
	}
}

func TestWordString(t *testing.T) {
	for typed, want := range map[string]string{
		`plain`:       `plain`,
		`"plain"`:     `plain`,
		`""`:          `''`,
		`*.ml`:        `*.ml`,
		`"*.ml"`:      `'*.ml'`,
		`\*.ml`:       `'*.ml'`,
		`a\ b`:        `'a b'`,
		`"it's"`:      `'it'\''s'`,
		`'$HOME'`:     `'$HOME'`,
		`"\$HOME"`:    `'$HOME'`,
		`"a\b"`:       `'a\b'`,
		`$HOME/bin`:   `$HOME/bin`,
		`"$HOME/a b"`: `"$HOME/a b"`,
		`$(date +%s)`: `$(date +%s)`,
	} {
		word := shell.Parse("a " + typed)[0].Words[1]
		if got := word.String(); got != want {
			t.Errorf("%s is written %s, want %s", typed, got, want)
		}
		if again := shell.Parse("a " + word.String())[0].Words[1]; again.Text != word.Text || again.Expands != word.Expands {
			t.Errorf("%s is read as %+v, and once written as %+v", typed, word, again)
		}
	}
}
