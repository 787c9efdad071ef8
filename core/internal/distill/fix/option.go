package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// lacksOption matches how a utility, in any stage of a pipe, says that this build of it lacks an option.
var lacksOption = lazy.MustCompile(`(?m)^(?:\S*/)?(([a-z]+): (?:illegal|invalid) option -- '?(\w)'?)$`)

// missingOptions finds the options that this machine's utilities lack, as BSD's lack many of GNU's.
func missingOptions(p *observe.Project) []domain.Finding {
	failures := map[string][]*observe.Call{}
	for _, s := range p.Sessions {
		for _, c := range s.Calls {
			if !c.Prints(observe.OptionRefused) {
				continue
			}
			if m := lacksOption.FindStringSubmatch(c.Output()); m != nil && observe.Mentions(c.Script, m[2]) && !c.WasTold(m[1]) {
				failures[m[1]] = append(failures[m[1]], c)
			}
		}
	}
	var findings []domain.Finding
	for _, cause := range slices.Sorted(maps.Keys(failures)) {
		var moments []observe.Moment
		for _, c := range failures[cause] {
			moments = append(moments, c.Moment)
		}
		support := p.Support(moments)
		m := lacksOption.FindStringSubmatch(cause)
		if !support.Stands {
			claim := domain.Claim{Kind: domain.Fix, Subject: m[2], Cause: cause, Remedy: "-" + m[3]}
			findings = append(findings, domain.Finding{Claim: claim, Sessions: support.Roots, Evidence: observe.Cite(domain.Failure, moments), Guard: guard.TooFewSessions})
			continue
		}
		l := support.Lesson(domain.Fix, "option", cause)
		l.Personal, l.Task, l.Program, l.Cause, l.Remedy = true, Shell, m[2], cause, "-"+m[3]
		l.Failed = l.Program + " " + l.Remedy
		l.Text = fmt.Sprintf("Do not pass %s to %s: it fails with %s.", skillmd.Code(l.Remedy), skillmd.Code(l.Program), skillmd.Code(cause))
		if other := standIn(p, failures[cause]); other != "" {
			l.Text += " Use " + skillmd.Code(other) + "."
		}
		l.Evidence = observe.Cite(domain.Failure, moments)
		findings = append(findings, domain.FindingOf(l))
	}
	return findings
}

// standIn returns the program and option that agents turn to right after the failures, and seldom use otherwise.
func standIn(p *observe.Project, failures []*observe.Call) string {
	next := observe.Tally{}
	for _, c := range failures {
		if calls := c.Session.Calls[c.Index+1:]; len(calls) > 0 && calls[0].Passed && (!calls[0].Prints(observe.OptionRefused) || !lacksOption.MatchString(calls[0].Output())) {
			for _, use := range usesIn(calls[0].Script) {
				next.Add(use, c.Moment)
			}
		}
	}
	for _, c := range failures {
		for _, use := range usesIn(c.Script) {
			delete(next, use)
		}
	}
	for len(next) > 0 {
		use, roots := next.Top()
		anywhere := observe.Roots{}
		for _, c := range p.Sift(func(c *observe.Call) bool { return observe.Mentions(c.Script, use) }, "mentions", use) {
			anywhere[c.Session.Family()] = true
		}
		if roots >= threshold.FixUsers && threshold.Reaches(roots, len(anywhere), threshold.FixTaken) {
			return use
		}
		delete(next, use)
	}
	return ""
}

// usesIn returns each program of a script, with its first word if that is an option.
func usesIn(script string) []string {
	var uses []string
	for _, c := range shell.Parse(script) {
		use := c.Words[0].Text
		if len(c.Words) > 1 && strings.HasPrefix(c.Words[1].Text, "-") {
			use += " " + c.Words[1].Text
		}
		uses = append(uses, use)
	}
	return uses
}
