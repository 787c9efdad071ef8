// Package rule mines what a person says is to last, or keeps on saying. A rule
// is always quoted, never put in other words.
package rule

import (
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// Convention is the Task of a rule that goes with no one kind of command.
const Convention = "convention"

const (
	// courtesy is what may come before an instruction.
	courtesy = `^(?:(?:ok(?:ay)?|no|nope|yes|yeah|oh|hmm|and|also|but|so|btw|please|pls|just|again|note|reminder|important|remember(?: to| that)?|one more thing)\b[,:!\s-]*)*`
	// workflow is the verbs that are about how the agent works, and not about how the product should.
	workflow = `(?:run|commit|push|amend|rebase|merge|squash|force[- ]push|ask|edit|modify|touch|hand-edit|install|pin|bump|regenerate|format|lint|branch|mock)\b`
)

var (
	// lasting matches a sentence that says of itself that it is for later sessions too.
	lasting = observe.MustCompile(`(?i)` + courtesy + `(?:from now on|going forward|in (?:the )?future|as a (?:general )?rule|for future reference|next time|(?:house|team|standing) rule)\b|` +
		`\b(?:from now on|going forward|ever again)\W*$|` +
		`\b(?:always|never)\b.*\bin this (?:repo|repository|project|codebase)\b|\bin this (?:repo|repository|project|codebase)\b.*\b(?:always|never|we (?:use|don't|do not|write|keep|prefer))\b`)
	obliges = lazy.MustCompile(`(?i)\b(?:should|must|never|always)\b`)
	// absolute matches "always" or "never" said of the agent's way of working.
	absolute = lazy.MustCompile(`(?i)` + courtesy + `(?:(?:we|you) (?:should |must )?)?(?:always|never|don't ever|do not ever) (?:` + workflow + `|use \x60?(?P<program>[\w./-]+)|.*\b(?:before|after|when) (?:you |every |each |a )?(?:commit|push|open|merg|edit|chang|add))`)
	// reasoned matches a ban on a way of working that comes with its reason.
	reasoned = observe.MustCompile(`(?i)` + courtesy + `(?:don't|do not) ` + workflow + `.*(?:\bbecause\b|\bsince\b|[-—,;:] +(?:it|they|it's|they're)\b)`)
	// constrains matches a sentence that says how to work, as opposed to what to do next.
	constrains = observe.MustCompile(`(?i)` + courtesy + `(?:(?:we|you) (?:should |must )?)?(?:always|never|don't|do not|avoid|prefer|stop|keep|only|use|make sure|be sure|no (?:\w+ )?\w+s|ask)\b|` +
		`\b(?:instead of|rather than|before (?:you )?(?:commit|push|open|finish)\w*)\b|, (?:not?|never|don't)\b`)
	// passing matches the words that tie a sentence to its moment.
	passing   = observe.MustCompile(`(?i)\?|\b(?:for now|yet|right now|today|this time|here|these|those|th(?:is|at) (?:one|file|change|branch|pr|test|function)|never ?mind)\b|https?://`)
	negative  = lazy.MustCompile(`(?i)\b(?:never|don't|do not|stop|avoid|no longer|no need|not .* any ?more)\b`)
	withdraws = observe.MustCompile(`(?i)\b(?:forget|ignore|disregard|scrap|drop) (?:what i said|th(?:at|e) (?:\w+ )?rule|my (?:earlier|previous))|\bi was wrong\b|\bany ?more\b|\bno longer\b|\b(?:it's|is) (?:fine|ok|okay) (?:to|now)\b`)
	opening   = lazy.MustCompile(`(?i)^(?:(?:ok(?:ay)?|no[,:!]|nope|yes|yeah|oh|hmm|and|also|but|so|btw|again)[,:!\s-]+)+`)
	// noteDown matches a request to write the rule down, which is no part of the rule.
	noteDown = lazy.MustCompile(`(?i)^.*\b(?:add (?:this |that |it )?to|update|put (?:this |that |it )?in) (?:the |your )?(?:\w+\.md|memory)\b\W*(?:but |and |so |to say )?(?:that )?`)
)

// IsLasting reports whether a sentence says on its face that it holds for later sessions too.
func IsLasting(sentence string) bool {
	return (absolute.MatchString(plain(sentence)) || saysItLasts(plain(sentence))) && !IsPassing(sentence)
}

// IsPassing reports whether a sentence is about one turn, or names its own end.
func IsPassing(sentence string) bool { return passing.MatchString(plain(sentence)) }

// Opposed reports whether two sentences on one subject say opposite things of it.
func Opposed(a, b string) bool { return opposed(sentence{text: a}, sentence{text: b}) }

// Findings returns what people asked for in a project.
func Findings(p *observe.Project) []domain.Finding {
	sentences := sentencesOf(p)
	var lessons []domain.Lesson
	var findings []domain.Finding
	var quoted []sentence
	for _, group := range directives(p, sentences) {
		support := p.Support(momentsOf(group))
		last := group[len(group)-1]
		// A request that is sent again within the hour is a retry.
		repeated := support.Stands && last.Time.Sub(group[0].Time) >= time.Hour
		if isWithdrawn(last, sentences) {
			for _, s := range group {
				findings = append(findings, domain.Finding{
					Claim: domain.Claim{Kind: domain.Rule, Quote: s.text}, Sessions: 1, Evidence: []domain.Evidence{s.Evidence(domain.Statement)}, Guard: guard.Replaced,
				})
			}
		} else if repeated || slices.ContainsFunc(group, func(s sentence) bool { return isLasting(p, s) }) {
			lessons, quoted = append(lessons, lesson(p, group, support)), append(quoted, group...)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(sentences), func(s sentence) bool {
		return slices.ContainsFunc(quoted, func(q sentence) bool { return q.text == s.text })
	})
	for _, l := range slices.Concat(lessons, requests(p, rest), reminders(p, rest)) {
		findings = append(findings, domain.FindingOf(l))
	}
	return findings
}

// directives groups the sentences that say how to work by what they say.
func directives(p *observe.Project, sentences []sentence) [][]sentence {
	var groups [][]sentence
	for _, s := range sentences {
		if !s.mayDirect() || (!constrains.MatchString(plain(s.text)) && !isLasting(p, s)) || s.isPasted() {
			continue
		}
		content := Content(s.text)
		i := slices.IndexFunc(groups, func(g []sentence) bool {
			return slices.ContainsFunc(g, func(other sentence) bool {
				return sayTheSame(content, Content(other.text)) && !opposed(s, other)
			})
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

// mayDirect reports whether the sentence could be a directive in some project.
func (s sentence) mayDirect() bool {
	return s.Observed().Holds(func() bool {
		text := plain(s.text)
		return (constrains.MatchString(text) || absolute.MatchString(text) || saysItLasts(text)) &&
			!passing.MatchString(text) && !withdraws.MatchString(text) && len(Content(text)) >= 2
	}, "directive", s.text)
}

func plain(text string) string { return strings.ReplaceAll(text, "’", "'") }

func isLasting(p *observe.Project, s sentence) bool {
	text := plain(s.text)
	if m := absolute.FindStringSubmatch(text); m != nil {
		// "Always use X" is about the product, unless X is something that agents run.
		program := m[absolute.SubexpIndex("program")]
		if program == "" || slices.ContainsFunc(p.Heads(), func(head string) bool { return strings.HasPrefix(head+" ", program+" ") }) {
			return true
		}
	}
	return saysItLasts(text)
}

func saysItLasts(text string) bool {
	return lasting.MatchString(text) || reasoned.MatchString(text) || (noteDown.MatchString(text) && obliges.MatchString(text))
}

var turnsDown = lazy.MustCompile(`(?i)\b(?:instead of|rather than|not|never) (?:use )?\W?([\w./-]+)`)

// opposed reports whether two sentences about the same thing say opposite things of it.
func opposed(a, b sentence) bool {
	x, y := turnsDown.FindStringSubmatch(a.text), turnsDown.FindStringSubmatch(b.text)
	if x != nil && y != nil && !strings.EqualFold(x[1], y[1]) && observe.Mentions(a.text, y[1]) && observe.Mentions(b.text, x[1]) {
		return true
	}
	return a.forbids() != b.forbids() && (x == nil || y == nil)
}

var contrast = lazy.MustCompile(`, (?:n|don't)`)

// forbids reports whether the sentence's main clause is a ban. "Don't push without asking" is none: it says to ask.
func (s sentence) forbids() bool {
	clause := contrast.Split(plain(s.text), 2)[0]
	return negative.MatchString(clause) && !strings.Contains(clause, " without ")
}

// isWithdrawn reports whether the person later took a rule back, or said the opposite.
func isWithdrawn(rule sentence, sentences []sentence) bool {
	content := Content(rule.text)
	return slices.ContainsFunc(sentences, func(s sentence) bool {
		if !s.Time.After(rule.Time) || strings.Contains(s.text, "?") {
			return false
		}
		text := plain(s.text)
		if withdraws.MatchString(text) {
			return 2*shared(content, Content(s.Text)) >= len(content) && len(s.Text) < 2*longestSentence
		}
		return likeness(content, Content(text)) >= 0.5 && opposed(rule, s) && (constrains.MatchString(text) || lasting.MatchString(text)) && !passing.MatchString(text)
	})
}

func momentsOf(sentences []sentence) []observe.Moment {
	moments := make([]observe.Moment, len(sentences))
	for i, s := range sentences {
		moments[i] = s.Moment
	}
	return moments
}

// lesson quotes the shorter of the first two wordings, so that saying it again changes nothing.
func lesson(p *observe.Project, group []sentence, support observe.Support) domain.Lesson {
	first := slices.MinFunc(group[:min(2, len(group))], func(a, b sentence) int { return len(a.text) - len(b.text) })
	if isLasting(p, group[0]) {
		first = group[0] // it was a lesson by itself
	}
	l := support.Lesson(domain.Rule, strings.Join(wordsOf(first.text), " "))
	l.Quote = opening.ReplaceAllString(noteDown.ReplaceAllString(first.text, ""), "")
	l.Text, l.Task = "“"+skillmd.Prose(l.Quote)+"”", taskOf(l.Quote)
	l.Evidence = observe.Led(first.Evidence(domain.Statement), observe.Cite(domain.Statement, momentsOf(group)))
	return l
}

var (
	aboutChecks  = lazy.MustCompile(`(?i)\b(?:tests?|lint\w*)\b`)
	aboutCommits = lazy.MustCompile(`(?i)\b(?:commit\w*|push\w*|branch\w*|rebase|merge|prs?|pull requests?|changelog|release)\b`)
)

// taskOf puts a rule in the skill that will be open when it matters.
func taskOf(quote string) string {
	switch {
	case aboutChecks.MatchString(quote):
		return string(observe.Test)
	case aboutCommits.MatchString(quote):
		return string(observe.Commit)
	}
	return Convention
}
