package distill_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

func TestProcedures(t *testing.T) {
	const edit = "(an edit)"
	for name, c := range map[string]struct {
		// In steps, % stands for each run's value.
		steps, values, want []string
	}{
		"a release": {
			[]string{"npm version % --no-git-tag-version", "git status", "git commit -am 'Release %'", "git tag v%", "git push origin v%"}, []string{"1.2.0", "1.3.1"},
			[]string{"npm version <version> --no-git-tag-version", "git commit -am 'Release <version>'", "git tag v<version>", "git push origin v<version>"},
		},
		"in a folder": {
			[]string{"cd api && make migration NAME=%", "make migrate"}, []string{"add_docks", "drop_piers"},
			[]string{"cd api && make migration NAME=<name>", "make migrate"},
		},
		"checks of one part":     {steps: []string{"cargo test -p %", "cargo clippy -p %"}, values: []string{"dock", "pier"}},
		"a step with no purpose": {steps: []string{"./new.sh %", "quayctl sweep"}, values: []string{"a", "b"}},
		"a check by habit":       {steps: []string{"make lint", "./new.sh %"}, values: []string{"a", "b"}},
		"one run":                {steps: []string{"./new.sh %", "make migrate"}, values: []string{"a"}},
		"nothing varies":         {steps: []string{"./new.sh %", "make migrate"}, values: []string{"a", "a"}},
		"an edit between":        {steps: []string{"./new.sh %", edit, "make migrate"}, values: []string{"a", "b"}},
		"a step needs sh":        {steps: []string{"./new.sh %", "./load.sh $DB", "make migrate"}, values: []string{"a", "b"}},
		"scratch files":          {steps: []string{"./new.sh /tmp/%", "make migrate"}, values: []string{"a", "b"}},
		"testing and commit":     {steps: []string{"go test ./...", "git add %.go", "git commit -m 'Mend %'", "git push"}, values: []string{"a", "b"}},
	} {
		var runs []domain.Run
		for day, value := range c.values {
			var events []domain.Event
			for _, step := range c.steps {
				if step == edit {
					events = append(events, edited("a.sql", "+a"))
				} else {
					events = append(events, ran(strings.ReplaceAll(step, "%", value), adapter.OK, "done"))
				}
			}
			runs = append(runs, daily("run", day+1, events...)[day])
		}
		var got []string
		for _, l := range mine(runs).lessons {
			if l.File.Path != "" {
				got = append(got, l.Commands...)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
