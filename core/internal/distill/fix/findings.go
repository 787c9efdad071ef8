package fix

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
)

// Findings returns one for each remedy of each distinct failure, the best first,
// and then one for each error that recurs and has no fix.
func (m *Miner) Findings() []domain.Finding {
	var findings []domain.Finding
	kept, dropped := m.chosen()
	for _, f := range kept {
		l := f.lesson()
		l.Followed = f.followed()
		findings = append(findings, domain.Finding{Claim: f.claim(), Sessions: l.Sessions, Evidence: l.Evidence, Lesson: l})
	}
	findings = append(findings, missingOptions(m.project)...)
	for _, f := range distinct(kept, dropped) {
		findings = append(findings, domain.Finding{Claim: f.claim(), Sessions: f.support.Roots, Evidence: f.evidence(), Guard: f.guard})
	}
	return append(findings, m.unanswered(kept, findings)...)
}

// choose keeps the best fix that holds for each distinct failure. Both results have the best first.
func choose(fixes []fix) (kept, dropped []fix) {
	slices.SortStableFunc(fixes, compare)
	for _, f := range fixes {
		if f.guard == "" && slices.ContainsFunc(kept, f.repeats) {
			f.guard = guard.BetterFix
		}
		if f.guard == "" {
			kept = append(kept, f)
		} else {
			dropped = append(dropped, f)
		}
	}
	return kept, dropped
}

// repeats reports whether many of the failures behind f are also behind a better fix.
func (f fix) repeats(better fix) bool {
	findsProgram := func(f fix) bool { return f.isMissing() && (f.Kind == remedy.Wrap || f.Kind == remedy.Relocate) }
	if f.cause == better.cause && findsProgram(f) && findsProgram(better) {
		return true // one way to reach a missing program is enough
	}
	shared := 0
	for _, s := range f.cured {
		if other := better.failed[s.Call]; other != nil && ((f.Remedy == better.Remedy && f.apart == better.apart) || better.isAbout(other)) {
			shared++
		}
	}
	return threshold.Reaches(shared, len(f.cured), threshold.FixOverlap)
}

// distinct returns the dropped fixes less those that only know the same failures and remedy by other words of the error.
func distinct(kept, dropped []fix) []fix {
	type cure struct {
		call *observe.Call
		remedy.Remedy
		outdated bool
	}
	seen := map[cure]bool{}
	var found []fix
	for _, f := range slices.Concat(kept, dropped) {
		shared := 0
		for _, s := range f.cured {
			key := cure{s.Call, f.Remedy, f.guard == guard.ValueChanged}
			if seen[key] {
				shared++
			}
			seen[key] = true
		}
		if f.guard != "" && !threshold.Reaches(shared, len(f.cured), threshold.FixOverlap) {
			found = append(found, f)
		}
	}
	return found
}

// longestRemedy is how many words of a remedy a finding shows.
const longestRemedy = 12

func (f fix) claim() domain.Claim {
	change := f.Token()
	if f.Name != "" && f.Kind == remedy.AddFlag {
		change = strings.TrimSpace(f.Name + " " + f.Detail)
	}
	if words := strings.Fields(change); len(words) > longestRemedy {
		change = strings.Join(words[:longestRemedy], " ") + " " + printed.Gap
	} else {
		change = strings.Join(words, " ")
	}
	return domain.Claim{Kind: domain.Fix, Subject: f.subject, Cause: f.cause, Remedy: change}
}

func (f fix) evidence() []domain.Evidence {
	return slices.Concat(observe.Cite(domain.Failure, f.met), observe.Cite(domain.Pass, observe.Moments(f.passes)))
}

// unanswered returns a finding for each error that several sessions met and that no fix speaks of.
func (m *Miner) unanswered(kept []fix, known []domain.Finding) []domain.Finding {
	counted := map[*observe.Call]bool{}
	for _, f := range kept {
		for _, s := range f.failures {
			counted[s.Call] = true
		}
	}
	var findings []domain.Finding
	for _, e := range m.distinctErrors(counted, func(cause string) (int, bool) {
		if !isTelling(cause) || slices.ContainsFunc(known, func(f domain.Finding) bool { return f.Guard == "" && f.Cause == cause }) {
			return 0, false
		}
		return 0, m.meansFailure(cause, len(m.episodes[cause]), observe.EndOfTime)
	}) {
		failures := failuresOf(e.episodes)
		f := domain.Finding{
			Claim: domain.Claim{Kind: domain.Fix, Subject: commonHead(failures), Cause: e.cause}, Sessions: rootsOf(e.episodes),
			Evidence: observe.Cite(domain.Failure, observe.Moments(failures)), Guard: guard.NoSureFix,
		}
		if isEditLoop(m.episodes[e.cause]) {
			f.Guard = guard.EditLoop
		}
		findings = append(findings, f)
	}
	return findings
}
