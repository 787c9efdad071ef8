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
