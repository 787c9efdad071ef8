package distill

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/domain"
)

// dropRepeatedRecipes drops the recipes of which fixes, rules or procedures already give every command.
func dropRepeatedRecipes(recipes []domain.Finding, others []domain.Lesson) {
	for i, found := range recipes {
		isNew := func(command string) bool {
			r := found.Lesson
			r.Commands = []string{command}
			return !slices.ContainsFunc(others, func(other domain.Lesson) bool { return repeats(r, other) })
		}
		if found.Guard == "" && len(found.Lesson.Commands) > 0 && !slices.ContainsFunc(found.Lesson.Commands, isNew) {
			recipes[i].Guard = guard.Repeated
		}
	}
}

// repeats reports whether another lesson leaves a recipe of one command nothing to add.
func repeats(r, other domain.Lesson) bool {
	switch {
	case r.Task == recipe.Closing:
		// A list of checks adds nothing to a fix of the same check. One that says to run it after another failure is no such fix.
		return other.Kind == domain.Fix && !other.Personal && r.RunsOnly(other) && strings.Contains(r.Commands[0], other.Program)
	case other.Kind == domain.Fix:
		return shows(other, r)
	case other.Kind == domain.Rule:
		return asksFor(other, r)
	}
	return r.RunsOnly(other)
}

// asksFor reports whether a recipe only spells out, as a flag, the manner that a rule asks for.
func asksFor(rule, r domain.Lesson) bool {
	return rule.Remedy != "" && rule.Task == r.Task && observe.Mentions(r.Commands[0], "--"+rule.Remedy)
}

// shows reports whether a fix's example leaves a recipe of the same command nothing to add.
func shows(f, r domain.Lesson) bool {
	if f.Personal || len(f.Commands) != 1 {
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
