package distill

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/domain"
)

// dropRepeatedRecipes drops the recipes that a fix, a rule or the closing check already gives.
func dropRepeatedRecipes(recipes []domain.Finding, fixes, rules []domain.Lesson) {
	var closing []string
	for _, r := range domain.LessonsOf(recipes) {
		if r.Task == recipe.Closing {
			closing = r.Commands
		}
	}
	for i, found := range recipes {
		r := found.Lesson
		// A linter or a formatter is run at the end, so the closing check says all there is to say, unless it has fixes.
		closes := (r.Task == string(observe.Lint) || r.Task == string(observe.Format)) && len(r.Commands) == 1 && slices.Contains(closing, r.Commands[0]) &&
			!slices.ContainsFunc(fixes, func(f domain.Lesson) bool { return f.Program == r.Program })
		if found.Guard == "" && (closes || slices.ContainsFunc(fixes, func(f domain.Lesson) bool { return shows(f, r) }) ||
			slices.ContainsFunc(rules, func(rule domain.Lesson) bool { return asksFor(rule, r) })) {
			recipes[i].Guard = guard.Repeated
		}
	}
}

// asksFor reports whether a recipe only spells out, as a flag, the manner that a rule asks for.
func asksFor(rule, r domain.Lesson) bool {
	return rule.Remedy != "" && rule.Task == r.Task && len(r.Commands) == 1 && observe.Mentions(r.Commands[0], "--"+rule.Remedy)
}

// shows reports whether a fix's example leaves a recipe of the same command nothing to add.
func shows(f, r domain.Lesson) bool {
	if f.Personal || len(f.Commands) != 1 || len(r.Commands) != 1 {
		return false
	}
	if !strings.HasSuffix(r.Program, f.Program) {
		// It is run first or instead, and perhaps only then.
		return f.Commands[0] == r.Commands[0] && (r.Task == string(observe.Format) || (r.Sessions <= f.Sessions && r.Task != string(observe.Generate)))
	}
	words := func(command string) []string {
		return slices.DeleteFunc(strings.Fields(strings.NewReplacer("=", " ", "/ ", " ").Replace(command+" ")), func(word string) bool { return word[0] == '<' })
	}
	example := words(f.Commands[0])
	extra := slices.DeleteFunc(words(r.Commands[0]), func(word string) bool { return slices.Contains(example, word) })
	return strings.Contains(r.Commands[0], f.Remedy) && len(extra) <= 1
}
