// Package pitfall mines the lint rules that agents keep breaking in the code that they write.
package pitfall

import (
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// pitfall is a finding: a rule that sessions broke in files that they had edited.
type pitfall struct {
	rule, message string
	// head is the command that most often reported it, and linted counts the sessions in which a linter did.
	head       string
	linted     int
	complaints []complaint
	moments    []observe.Moment
	support    observe.Support
}

// Findings returns the rules that sessions broke in files that they had edited.
func Findings(p *observe.Project) []domain.Finding {
	byRule := map[string][]complaint{}
	for _, s := range p.Sessions {
		for _, f := range complaintsIn(s) {
			byRule[f.rule] = append(byRule[f.rule], f)
		}
	}
	var findings []domain.Finding
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		found := find(p, rule, byRule[rule])
		if found.message == "" {
			continue
		}
		f := domain.Finding{
			Claim:    domain.Claim{Kind: domain.Pitfall, Subject: rule, Cause: found.message},
			Sessions: found.support.Roots, Evidence: observe.Cite(domain.Failure, found.moments), Guard: found.failedGuard(p),
		}
		if f.Guard == "" {
			f.Lesson = found.lesson()
		}
		findings = append(findings, f)
	}
	return findings
}

func find(p *observe.Project, rule string, complaints []complaint) pitfall {
	found := pitfall{rule: rule}
	found.message, found.complaints = commonMessage(complaints)
	heads, linted := observe.Tally{}, observe.Roots{}
	for _, f := range found.complaints {
		found.moments = append(found.moments, f.call.Moment)
		for _, s := range f.call.Work() {
			if s.MayLint() {
				heads.Add(s.Head, f.call.Moment)
				linted[f.call.Session.Family()] = true
			}
		}
	}
	found.head, _ = heads.Top()
	found.linted, found.support = len(linted), p.Support(found.moments)
	return found
}

var (
	// mistakes matches the rules and messages of code that is plainly wrong, whichever tool reports it.
	mistakes = lazy.MustCompile(`(?i)^(?:arg-type|assignment|attr-defined|call-arg|call-overload|index|misc|name-defined|operator|return-value|union-attr) |` +
		`undefined name|is not defined|incompatible type`)
	// title matches a short heading that names a rule, such as "Ordered list item prefix".
	title = lazy.MustCompile(`^[A-Z][a-z]+(?: [a-z]+){0,3}$`)
	// advises matches a message that starts with what to do.
	advises = lazy.MustCompile(`^(?:Use|Avoid|Prefer|Consider|Do|Add|Remove|Replace)\b`)
	// slips matches the rules and messages of leftovers, of layout, and of comments that switch rules off.
	slips = lazy.MustCompile(`(?i)nolint|noqa|unused|never used|not used|\bformat|prettier|\bg(?:ci|ofmt|ofumpt|oimports)\b|sort(?:ed)?\b|organi[sz]e|indent|whitespace|blank line`)
)

func (f pitfall) failedGuard(p *observe.Project) domain.Guard {
	switch text := f.rule + " " + f.message; {
	case !f.support.Stands || !p.Recurs(f.moments, threshold.PitfallSessionsPer, threshold.PitfallSessionsAtMost):
		return guard.TooFewSessions
	case f.linted < threshold.Sessions || mistakes.MatchString(text):
		return guard.NotLint
	case slips.MatchString(text):
		return guard.Unforeseeable
	case title.MatchString(f.message) && !advises.MatchString(f.message) && !printed.HasErrorWord(f.message) && usualMend(f.complaints) == "":
		return guard.BareTitle
	}
	return ""
}

func (f pitfall) lesson() domain.Lesson {
	l := f.support.Lesson(domain.Pitfall, f.rule)
	l.Task, l.Program, l.Cause, l.Remedy, l.Evidence = string(observe.Lint), f.head, f.message, f.rule, observe.Cite(domain.Failure, f.moments)
	// A message that was cut in the middle of a phrase shows where.
	shown := f.message
	pieces := strings.Split(f.message, printed.Gap)
	if _, rest, _ := strings.Cut(f.complaints[0].message, pieces[len(pieces)-1]); strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " (") {
		shown += " " + printed.Gap
	}
	if before, _, found := strings.Cut(f.complaints[0].message, pieces[0]); found && before != "" {
		shown = printed.Gap + " " + shown
	}
	l.Text = "Do not trip " + skillmd.Code(f.rule) + ": " + skillmd.Code(shown) + "."
	if example := usualMend(f.complaints); example != "" && !observe.Mentions(f.message, "use") {
		l.Text += " Write it as in " + skillmd.Code(example) + "."
	}
	if mark := usualWaiver(f.rule, f.complaints); mark != "" {
		l.Text += " Only where it is deliberate, mark it " + skillmd.Code(mark) + " and give the reason."
	}
	return l
}

// particulars matches the names, quotations and numbers in a message.
var particulars = lazy.MustCompile("(?:\\ban? )?`[^`]*`|'[^']*'|\"[^\"]*\"|\\([^)]*\\)+|\\S*(?:\\w[./_]\\w|[a-z][A-Z]|\\d)\\S*")

// commonMessage returns the wording that most roots saw, less its particulars, and the complaints that have it.
func commonMessage(complaints []complaint) (string, []complaint) {
	wordings := observe.Tally{}
	having := map[string][]complaint{}
	// A name that all sessions saw, such as that of a forbidden function, is part of the rule.
	names, roots := observe.Tally{}, observe.Roots{}
	namesIn := map[string][]string{} // by message
	for _, f := range complaints {
		roots[f.call.Session.Family()] = true
		if _, known := namesIn[f.message]; !known {
			namesIn[f.message] = particulars.FindAllString(f.message, -1)
		}
		for _, name := range namesIn[f.message] {
			names.Add(name, f.call.Moment)
		}
	}
	generalise := func(name string) string {
		if len(names[name]) == len(roots) && strings.HasPrefix(name, "`") {
			return name
		}
		return printed.Gap
	}
	worded := map[string][]string{} // by message
	for _, f := range complaints {
		if _, known := worded[f.message]; !known {
			worded[f.message] = wordingsOf(f.message, generalise)
		}
		for _, wording := range worded[f.message] {
			wordings.Add(wording, f.call.Moment)
			having[wording] = append(having[wording], f)
		}
	}
	// Of the wordings that nearly all share, the fullest says most.
	_, most := wordings.Top()
	best := ""
	for _, wording := range slices.Sorted(maps.Keys(wordings)) {
		if threshold.Reaches(len(wordings[wording]), most, threshold.PitfallWording) && printed.Telling(wording) > printed.Telling(best) {
			best = wording
		}
	}
	return best, having[best]
}

// wordingsOf returns the readable ways to put a message. Generalise gives what stands for each of its particulars.
func wordingsOf(message string, generalise func(string) string) (wordings []string) {
	message = strings.Join(strings.Fields(message), " ")
	general := strings.ReplaceAll(particulars.ReplaceAllStringFunc(message, generalise), printed.Gap+" "+printed.Gap, printed.Gap)
	opening, _, _ := strings.Cut(general, ": ")
	clause, _, _ := strings.Cut(general, ", ")
	for _, wording := range []string{message, general, opening, clause} {
		if wording = strings.Trim(wording, " .:,-"+printed.Gap); isReadable(wording) {
			wordings = append(wordings, wording)
		}
	}
	return wordings
}

// isReadable reports whether enough of a message is left to make sense of.
func isReadable(wording string) bool {
	gaps := strings.Count(wording, printed.Gap)
	return len(strings.Fields(wording))-gaps >= threshold.PitfallWords && gaps <= threshold.PitfallGaps && len(wording) <= threshold.PitfallMessageLength
}
