// Package rule finds what a person says is to last. A rule is always quoted, never put in other words.
package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// wish is one thing that the person asked for, with each time that they did.
type wish struct {
	domain.Claim
	said []*statement
	// quoted is the statement that the claim's quote is from.
	quoted *statement
	// key identifies the wish, however often it is said again.
	key     []string
	support observe.Support
	guard   domain.Guard
}

// miner holds what is known of a project's statements.
type miner struct {
	*observe.Project
	history
}

// Findings returns what people asked for in a project: the rules, and the candidates that a guard dropped.
// Each statement that was later replaced has a finding of its own, whose quote is the whole sentence.
func Findings(p *observe.Project) []domain.Finding {
	statements := statementsOf(p)
	m := miner{p, historyOf(statements)}
	own := slices.DeleteFunc(slices.Clone(statements), func(s *statement) bool { return !s.isOwn() })
	stated := m.stated(own)
	rest := unclaimed(own, stated, func(w wish) bool { return w.guard == "" })
	habits := slices.Concat(m.manners(rest), m.reminders(rest))
	requests := m.requests(unclaimed(rest, habits, func(wish) bool { return true }))
	var findings []domain.Finding
	for _, w := range slices.Concat(stated, habits, requests, m.disowned(statements)) {
		findings = append(findings, w.findings()...)
	}
	return findings
}

// unclaimed returns the statements that belong to none of the chosen wishes.
func unclaimed(statements []*statement, wishes []wish, chosen func(wish) bool) []*statement {
	claimed := map[*statement]bool{}
	for _, w := range wishes {
		for _, s := range w.said {
			claimed[s] = claimed[s] || chosen(w)
		}
	}
	return slices.DeleteFunc(slices.Clone(statements), func(s *statement) bool { return claimed[s] })
}

func (m miner) wishOf(said []*statement, quoted *statement, quote string) wish {
	return wish{Claim: domain.Claim{Kind: domain.Rule, Quote: quote}, said: said, quoted: quoted, support: m.Support(momentsOf(said))}
}

func (w wish) findings() []domain.Finding {
	if w.guard == guard.Replaced {
		findings := make([]domain.Finding, len(w.said))
		for i, s := range w.said {
			claim := domain.Claim{Kind: domain.Rule, Quote: s.sentence}
			findings[i] = domain.Finding{Claim: claim, Sessions: 1, Evidence: []domain.Evidence{s.Evidence(domain.Statement)}, Guard: w.guard}
		}
		return findings
	}
	evidence := observe.Led(w.quoted.Evidence(domain.Statement), observe.Cite(domain.Statement, momentsOf(w.said)))
	f := domain.Finding{Claim: w.Claim, Sessions: w.support.Roots, Evidence: evidence, Corrections: w.corrections(), Guard: w.guard}
	if f.Guard == "" {
		f.Lesson = w.lesson(evidence)
	}
	return []domain.Finding{f}
}

// stated returns the wishes of the statements that say how to work.
func (m miner) stated(statements []*statement) []wish {
	var wishes []wish
	for _, said := range alike(statements) {
		quoted := said[max(0, slices.IndexFunc(said, (*statement).isSure))]
		w := m.wishOf(said, quoted, quoteOf(quoted.text))
		w.key = []string{strings.Join(wordsOf(namesake(said).text), " ")}
		w.guard = m.judge(w)
		// A plain instruction that was given once is no candidate.
		if quoted.form != directive || w.support.Stands || w.guard == guard.Replaced {
			wishes = append(wishes, w)
		}
	}
	return wishes
}

// judge returns the first guard that a stated wish fails.
func (m miner) judge(w wish) domain.Guard {
	// A later remark that happens to agree does not bring a replaced rule back.
	latest := w.said[len(w.said)-1]
	for _, s := range w.said {
		if s.isSure() {
			latest = s
		}
	}
	switch {
	case w.quoted.flaw == guard.Passing:
		return guard.Passing
	case m.replaces(latest, latest.stance):
		return guard.Replaced
	case w.quoted.flaw != "":
		return w.quoted.flaw
	case slices.ContainsFunc(w.said, func(s *statement) bool { return s.form == lasting && s.flaw == "" }):
		return ""
	case w.quoted.form == absolute:
		return guard.MayBeFeature
	case w.quoted.form != general:
		return guard.NotLasting
	case !w.support.Stands:
		return guard.TooFewSessions
	}
	return ""
}

// alike groups the statements that say how to work by what they ask for.
func alike(statements []*statement) [][]*statement {
	var groups [][]*statement
	for _, s := range statements {
		if s.form == ordinary || s.form == news || s.form == change || (s.form != lasting && len(s.stance.terms()) == 0) {
			continue
		}
		i := slices.IndexFunc(groups, func(group []*statement) bool { return s.repeats(group[0]) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

// repeats reports whether the statement asks for what an earlier one did.
func (s *statement) repeats(earlier *statement) bool {
	a, b := s.stance, earlier.stance
	switch {
	case s.flaw != earlier.flaw:
		return false
	case a.same(b):
		return true
	}
	// A preference may come back inside a request: "add the bean, with constructor injection, no field injection".
	contains := func(request, preference *statement) bool {
		p, r := preference.stance, request.stance
		return preference.form == general && request.form != lasting && len(p.wants.all) > 0 && len(p.bans) > 0 && len(r.bans) > 0 &&
			p.wants.all.within(r.terms()) && p.banned().within(r.terms())
	}
	return (contains(s, earlier) || contains(earlier, s)) && !a.overrules(b)
}

// namesake returns the statement whose words identify a rule: the first if it was a rule by itself,
// and else the shorter of the first two. Saying the rule again changes neither.
func namesake(said []*statement) *statement {
	if said[0].form == lasting {
		return said[0]
	}
	return slices.MinFunc(said[:min(2, len(said))], func(a, b *statement) int { return len(a.text) - len(b.text) })
}

// requests returns the ordinary sentences that recur. Only a model could tell whether a rule lies behind them.
func (m miner) requests(statements []*statement) []wish {
	byWords := map[string][]*statement{}
	for _, s := range statements {
		if s.content != "" && s.flaw == "" {
			byWords[s.content] = append(byWords[s.content], s)
		}
	}
	maps.DeleteFunc(byWords, func(_ string, said []*statement) bool { return len(said) < threshold.Sessions })
	var wishes []wish
	for _, key := range slices.Sorted(maps.Keys(byWords)) {
		said := byWords[key]
		last := said[len(said)-1]
		if w := m.wishOf(said, last, last.text); w.support.Stands && !last.isPasted(last.text) {
			if w.guard = guard.NotLasting; m.replaces(last, stanceOf(last.text)) {
				w.guard = guard.Replaced
			}
			wishes = append(wishes, w)
		}
	}
	return wishes
}

// disowned returns what would be rules, had a person typed them and not rewound them.
func (m miner) disowned(statements []*statement) []wish {
	byText := map[string][]*statement{}
	for _, s := range statements {
		if s.form == lasting && !s.isOwn() {
			key := string(s.flaw) + " " + s.text
			byText[key] = append(byText[key], s)
		}
	}
	var wishes []wish
	for _, key := range slices.Sorted(maps.Keys(byText)) {
		said := byText[key]
		w := m.wishOf(said, said[0], said[0].text)
		w.guard = said[0].flaw
		wishes = append(wishes, w)
	}
	return wishes
}
