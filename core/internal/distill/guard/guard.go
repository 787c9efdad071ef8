// Package guard names the tests that keep a finding, or a writer's line, out of a skill.
// A dropped finding keeps the code of its guard, and this package turns the code into a sentence.
package guard

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/domain"
)

type definition struct {
	reason    string
	forWriter bool
}

var definitions = map[domain.Guard]definition{}

// define adds a guard for findings that are false, or not worth a line.
func define(code domain.Guard, reason string) domain.Guard {
	definitions[code] = definition{reason: reason}
	return code
}

// defineForWriter adds a guard for findings that may be worth a line, which only a model could judge or word.
func defineForWriter(code domain.Guard, reason string) domain.Guard {
	definitions[code] = definition{reason, true}
	return code
}

// All returns every guard, sorted.
func All() []domain.Guard { return slices.Sorted(maps.Keys(definitions)) }

// Reason tells a person why the guard drops a finding.
func Reason(g domain.Guard) string { return definitions[g].reason }

// WaitsForWriter reports whether a model might make a lesson of what the guard drops.
func WaitsForWriter(g domain.Guard) bool { return definitions[g].forWriter }

// The guards that apply to every kind of finding.
var (
	TooFewSessions = define("too-few-sessions", "too few sessions show it, or they all fall on one day")
	Objected       = define("objected", "you told an agent not to do this")
	Documented     = define("documented", "the checkout's instructions to agents already say it")
	Repeated       = define("repeated", "another lesson already says it")
	Rejected       = define("rejected", "you rejected it")
	Unverified     = define("unverified", "it is unsafe, or its evidence does not bear out its wording")
)
