package rule

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
)

// history holds the statements that can replace earlier ones.
type history struct {
	changes     bySubject[*statement]
	retractions []retraction
	revisers    bySubject[reviser]
}

// reviser is a statement of how things now stand.
type reviser struct {
	*statement
	revisions []revision
	// givesValue says that it may give something a new value.
	givesValue bool
}

func (r reviser) ends(asked stance) bool {
	return r.givesValue && r.stance.updates(asked) || slices.ContainsFunc(r.revisions, func(one revision) bool { return one.lifts(asked) })
}

// retraction is a statement that takes another back.
type retraction struct {
	*statement
	subject terms
}

func historyOf(statements []*statement) history {
	h := history{changes: bySubject[*statement]{}, revisers: bySubject[reviser]{}}
	for _, s := range statements {
		if s.form == ordinary || !s.isOwn() || s.flaw == guard.Passing || strings.HasSuffix(s.text, "?") {
			continue
		}
		if text := normal(s.text); mayRevise(text) {
			r, words := reviser{s, revisionsIn(s.text), s.flaw == "" && updates.MatchString(text)}, s.stance.terms()
			for _, one := range r.revisions {
				maps.Copy(words, one.subject)
			}
			h.revisers.add(r, words)
		}
		if s.form == directive || s.form == news {
			continue
		}
		if subject, ok := retractedSubject(s.text); ok {
			h.retractions = append(h.retractions, retraction{s, subject})
		}
		// An order that is too vague to quote may still rule out an earlier one.
		if s.flaw == "" || isVague(s.text) && !isUnclear(s.text) {
			h.changes.add(s, s.stance.terms())
		}
	}
	return h
}

// replaces reports whether the person later took back what a statement asks for, or asked for something that rules it out.
func (h history) replaces(s *statement, asked stance) bool {
	// Sentences of one prompt explain each other.
	follows := func(later *statement) bool {
		return later.order > s.order && (later.Session != s.Session || later.Index != s.Index)
	}
	words := asked.terms()
	subjects := subjectsOf(words)
	return h.changes.has(subjects, func(later *statement) bool { return follows(later) && later.stance.overrules(asked) }) ||
		h.revisers.has(subjects, func(r reviser) bool { return follows(r.statement) && r.ends(asked) }) ||
		slices.ContainsFunc(h.retractions, func(r retraction) bool { return r.order > s.order && r.names(s, words) })
}

// names reports whether the retraction is of a statement that has the given words.
func (r retraction) names(s *statement, words terms) bool {
	if len(r.subject) > 0 {
		words = topicWords(words)
		return 2*r.subject.shared(words) > len(r.subject) || (len(words) > 1 && words.within(r.subject))
	}
	between := func(p observe.Prompt) bool { return s.Index < p.Index && p.Index < r.Index }
	return r.Session == s.Session && !slices.ContainsFunc(r.Session.Prompts, between)
}

// subjectsOf returns what some words could be about. Two statements that share none of these do not bear on each other.
// Besides the words themselves, less any version number, they are the kinds of rival choice that the words name.
func subjectsOf(words terms) terms {
	subjects := terms{}
	for _, spelt := range []terms{words, topicWords(words)} {
		for word := range spelt {
			subjects[strings.TrimRight(word, "0123456789.")] = true
		}
	}
	for kind, choices := range rivals {
		if words.shared(choices) > 0 {
			subjects["rivals "+strconv.Itoa(kind)] = true
		}
	}
	return subjects
}

// bySubject lists statements under each of their subjects, so that a rule is compared with few of them.
type bySubject[T any] map[string][]T

func (b bySubject[T]) add(one T, words terms) {
	for subject := range subjectsOf(words) {
		b[subject] = append(b[subject], one)
	}
}

// has reports whether a statement that has one of the subjects fits.
func (b bySubject[T]) has(subjects terms, fits func(T) bool) bool {
	for subject := range subjects {
		if slices.ContainsFunc(b[subject], fits) {
			return true
		}
	}
	return false
}
