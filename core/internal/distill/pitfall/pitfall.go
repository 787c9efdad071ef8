// Package pitfall mines the lint rules that agents keep breaking in the code that they write.
package pitfall

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// finding is one complaint of a linter.
type finding struct {
	rule, message, file string
	call                *observe.Call
}

var (
	location = lazy.MustCompile(`^(?:\[\w+\] |--> )?(\S+\.\w+)(?::\d+(?::\d+)?|:\[\d+,\d+\]|\(\d+,\d+\)):? *`)
	// underFile matches a line and column below a line that names the file.
	underFile = lazy.MustCompile(`^\d+:\d+ +`)
	fileAlone = lazy.MustCompile(`^\S+\.\w+$`)
	severity  = lazy.MustCompile(`^(?:(?i:error|warning)(?:\[\w+\])?(?:: +| {2,})|[×!⚠✖CWE]:? +|\[\*\] |\[Correctable\] )+`)

	// shapes are the ways in which linters set a rule's identifier beside its message.
	shapes = []lazy.Regexp{
		lazy.MustCompile(`^(?P<message>.+) \((?P<rule>[a-z][\w-]{2,})\)$`),
		lazy.MustCompile(`^(?P<message>.+) \[(?P<rule>[A-Za-z-][\w:/.-]{2,})\]$`),
		lazy.MustCompile(`^(?P<rule>[A-Z]{1,4}\d{3,4}|[A-Z]\w+/[A-Z]\w+):? +(?P<message>.+)$`),
		lazy.MustCompile(`^\(\w+\) (?P<rule>[A-Z]\w+): (?P<message>.+)$`),
		lazy.MustCompile(`^(?P<message>.+\S) {2,}(?P<rule>@?[a-z][\w/-]{2,})$`),
		lazy.MustCompile(`^(?P<rule>[a-z]+(?:/\w+){1,2})\b[ A-Z━]*$`),
	}
	// attribute matches a compiler's note that names the lint behind the message above.
	attribute = lazy.MustCompile("^= note: [^`]*`(?:#\\[\\w+\\(|-[DW] )([\\w:-]+)")
	// aboutWaivers matches the rules about comments that switch rules off, which cannot be heeded in advance.
	aboutWaivers = lazy.MustCompile(`(?i)nolint|noqa|unused-(?:disable|ignore)`)
	// compiles matches the identifiers of errors that no style could avoid.
	compiles = lazy.MustCompile(`^(?:TS\d+|E0\d{3}|CS\d+|typecheck|compile|syntax|parse)$`)
)

// findingsIn reads a failed check's output.
func findingsIn(c *observe.Call) (found []finding) {
	fields := c.Observed().Of(func() []string { return readFindings(c.Lines()) }, "findings", c.Output)
	for ; len(fields) >= 3; fields = fields[3:] {
		found = append(found, finding{fields[0], fields[1], fields[2], c})
	}
	return found
}

// readFindings returns the rule, message and file of each finding in turn.
func readFindings(lines []string) (found []string) {
	var file, heading string
	for i, line := range lines {
		f := finding{file: file}
		m := location.FindStringSubmatch(line)
		switch {
		case m != nil && len(m[0]) == len(line):
			// A location alone follows its message.
			file, f.file = m[1], m[1]
			f.rule, f.message = identify(heading)
		case m != nil:
			f.file = m[1]
			if f.rule, f.message = identify(line[len(m[0]):]); f.message == "" && i+1 < len(lines) && severity.MatchString(lines[i+1]) {
				f.message = severity.ReplaceAllString(lines[i+1], "")
			}
		case underFile.MatchString(line):
			f.rule, f.message = identify(underFile.ReplaceAllString(line, ""))
		case attribute.MatchString(line):
			f.rule, f.message = strings.ReplaceAll(attribute.FindStringSubmatch(line)[1], "-", "_"), severity.ReplaceAllString(heading, "")
		case fileAlone.MatchString(line):
			file = line
		case severity.MatchString(line) || shapes[2].MatchString(line):
			heading = line
		}
		if f.rule != "" && !compiles.MatchString(f.rule) {
			found = append(found, f.rule, f.message, f.file)
		}
	}
	return found
}

func identify(text string) (rule, message string) {
	text = severity.ReplaceAllString(text, "")
	for _, shape := range shapes {
		if m := shape.FindStringSubmatch(text); m != nil {
			if i := shape.SubexpIndex("message"); i > 0 {
				message = severity.ReplaceAllString(m[i], "")
			}
			return m[shape.SubexpIndex("rule")], message
		}
	}
	return "", ""
}

// isOwn reports whether the session had edited the file, and so brought the finding on itself.
func (f finding) isOwn() bool {
	name := path.Base(f.file)
	for _, e := range slices.Backward(f.call.Session.Edits[:f.call.Edits]) { // most often it is a recent one
		if path.Base(e.Path) == name {
			return true
		}
	}
	return false
}

// Lessons returns a lesson for each rule that sessions broke in files that they had edited.
func Lessons(p *observe.Project) []domain.Lesson {
	byRule := map[string][]finding{}
	for _, s := range p.Sessions {
		for _, c := range s.Calls {
			if !c.Failed || len(c.Work()) == 0 || c.Edits == 0 {
				continue
			}
			for _, f := range findingsIn(c) {
				if f.isOwn() {
					byRule[f.rule] = append(byRule[f.rule], f)
				}
			}
		}
	}
	var lessons []domain.Lesson
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		if l, ok := lesson(p, rule, byRule[rule]); ok {
			lessons = append(lessons, l)
		}
	}
	return lessons
}

func lesson(p *observe.Project, rule string, findings []finding) (domain.Lesson, bool) {
	message, findings := commonMessage(findings)
	var moments []observe.Moment
	heads, linted := observe.Tally{}, observe.Roots{}
	for _, f := range findings {
		moments = append(moments, f.call.Moment)
		for _, s := range f.call.Work() {
			if s.MayLint() {
				heads.Add(s.Head, f.call.Moment)
				linted[f.call.Session.Root] = true
			}
		}
	}
	support := p.Support(moments)
	// A compiler's or a test's complaints are the ordinary work of editing.
	head, _ := heads.Top()
	if !support.Stands || support.Roots < 2+min(support.Among/20, 2) || len(linted) < 2 || aboutWaivers.MatchString(rule) {
		return domain.Lesson{}, false
	}
	l := support.Lesson(domain.Pitfall, rule)
	l.Task, l.Program, l.Cause, l.Remedy = string(observe.Lint), head, message, rule
	l.Text = "Do not trip " + skillmd.Code(rule) + ": " + skillmd.Code(message) + "."
	if example := usualMend(findings); example != "" && !observe.Mentions(message, "use") {
		l.Text += " Write it as in " + skillmd.Code(example) + "."
	}
	if mark := usualWaiver(rule, findings); mark != "" {
		l.Text += " Only where it is deliberate, mark it " + skillmd.Code(mark) + " and give the reason."
	}
	l.Evidence = observe.Cite(domain.Failure, moments)
	return l, true
}

// particulars matches the names, quotations and numbers in a message.
var particulars = lazy.MustCompile("(?:\\ban? )?`[^`]*`|'[^']*'|\"[^\"]*\"|\\([^)]*\\)+|\\S*(?:\\w[./_]\\w|[a-z][A-Z]|\\d)\\S*")

// commonMessage returns the wording that most roots saw, less its particulars, and the findings that have it.
func commonMessage(findings []finding) (string, []finding) {
	wordings := observe.Tally{}
	having := map[string][]finding{}
	for _, f := range findings {
		message := strings.Join(strings.Fields(f.message), " ")
		general := strings.ReplaceAll(particulars.ReplaceAllString(message, observe.Gap), observe.Gap+" "+observe.Gap, observe.Gap)
		opening, _, _ := strings.Cut(general, ": ")
		clause, _, _ := strings.Cut(general, ", ")
		for _, wording := range []string{message, general, opening, clause} {
			if wording = strings.Trim(wording, " .:,-"+observe.Gap); strings.Count(wording, " ") >= 1+strings.Count(wording, observe.Gap) && len(wording) <= 140 {
				wordings.Add(wording, f.call.Moment)
				having[wording] = append(having[wording], f)
			}
		}
	}
	// Of the wordings that nearly all share, the fullest says most.
	_, most := wordings.Top()
	best := ""
	for _, wording := range slices.Sorted(maps.Keys(wordings)) {
		if 10*len(wordings[wording]) >= 8*most && observe.Telling(wording) > observe.Telling(best) {
			best = wording
		}
	}
	return best, having[best]
}

// Findings returns what the miner finds.
func Findings(p *observe.Project) []domain.Finding {
	var findings []domain.Finding
	for _, l := range Lessons(p) {
		findings = append(findings, domain.FindingOf(l))
	}
	return findings
}
