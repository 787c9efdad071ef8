package rule

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// statement is one sentence of a prompt.
type statement struct {
	*observe.Prompt
	// sentenceReading has its flaw, which the project's other sessions may change.
	*sentenceReading
	// order is its place among the project's statements, by time.
	order int
	// stance is only set if the form is not ordinary.
	stance stance
}

// keepThat matches a sentence that makes the one before it a rule.
var keepThat = observe.MustCompile(courtesy + `(?:remember (?:that|this|it)(?: ` + onward + `| for (?:next time|the future))?|(?:do|keep doing) (?:that|this|so) ` + onward + `)(?:,? please)?$`)

// statementsOf returns the sentences of all prompts, oldest first. Those of a session with no times are the oldest.
func statementsOf(p *observe.Project) []*statement {
	prompts := slices.DeleteFunc(promptsOf(p), func(one prompt) bool { return len(one.sentences) == 0 })
	slices.SortStableFunc(prompts, func(a, b prompt) int { return a.Time.Compare(b.Time) })
	var all []*statement
	for _, one := range prompts {
		for i := range one.sentences {
			all = append(all, newStatement(one, &one.sentences[i], len(all)))
		}
	}
	return all
}

func newStatement(p prompt, r *sentenceReading, order int) *statement {
	s := &statement{Prompt: p.Prompt, sentenceReading: r, order: order}
	switch {
	case p.disowned != "":
		s.flaw = p.disowned
	case s.form != ordinary && s.isPasted(s.text):
		s.flaw = guard.Pasted
	case s.form != ordinary:
		s.stance = stanceOf(s.text)
	}
	return s
}

func (s *statement) isPasted(text string) bool { return isPasted(*s.Prompt, text) }

// readAll returns three texts for each sentence of a prompt: its form, its flaw, and its own clause if that is not all of it.
func readAll(sentences []string) []string {
	limited := slices.ContainsFunc(sentences, limitsOthers)
	var read []string
	for i, sentence := range sentences {
		text := sentence
		if lower := strings.ToLower(sentence); strings.Contains(lower, "from ") || strings.Contains(lower, "forward") || strings.Contains(lower, "future") {
			text = ownClause(sentence)
		}
		f, kept := formOf(text), false
		if keepThat.MatchString(normal(text)) {
			f = ordinary
		} else if i+1 < len(sentences) && keepThat.MatchString(normal(sentences[i+1])) {
			f, kept = lasting, true
		}
		var flaw domain.Guard
		switch {
		case limited || IsPassing(text) || kept && isAboutPresent("remember that "+normal(text)):
			flaw = guard.Passing
		case f != ordinary && (len(text) > threshold.RuleLength || isUnclear(text) || isVague(text)):
			flaw = guard.Unclear
		}
		if text == sentence {
			text = ""
		}
		read = append(read, string(f), string(flaw), text)
	}
	return read
}

// isOwn reports whether the statement is the person's, and was not rewound.
func (s *statement) isOwn() bool {
	return s.flaw != guard.Scripted && s.flaw != guard.Rewound && s.flaw != guard.Pasted
}

// isSure reports whether the statement could be quoted as a rule, given enough support.
func (s *statement) isSure() bool { return s.flaw == "" && (s.form == lasting || s.form == general) }

func momentsOf(statements []*statement) []observe.Moment {
	moments := make([]observe.Moment, len(statements))
	for i, s := range statements {
		moments[i] = s.Moment
	}
	return moments
}

// history holds the statements that can replace earlier ones.
type history struct {
	changes     []*statement
	retractions []retraction
	revisers    []reviser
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
	var h history
	for _, s := range statements {
		if s.form == ordinary || !s.isOwn() || s.flaw == guard.Passing || strings.HasSuffix(s.text, "?") {
			continue
		}
		if text := normal(s.text); mayRevise(text) {
			h.revisers = append(h.revisers, reviser{s, revisionsIn(s.text), s.flaw == "" && updates.MatchString(text)})
		}
		if s.form == directive || s.form == news {
			continue
		}
		if subject, ok := retractedSubject(s.text); ok {
			h.retractions = append(h.retractions, retraction{s, subject})
		}
		// An order that is too vague to quote may still rule out an earlier one.
		if s.flaw == "" || isVague(s.text) && !isUnclear(s.text) {
			h.changes = append(h.changes, s)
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
	return slices.ContainsFunc(h.changes, func(later *statement) bool { return follows(later) && later.stance.overrules(asked) }) ||
		slices.ContainsFunc(h.revisers, func(r reviser) bool { return follows(r.statement) && r.ends(asked) }) ||
		slices.ContainsFunc(h.retractions, func(r retraction) bool { return r.order > s.order && r.names(s, asked.terms()) })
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
