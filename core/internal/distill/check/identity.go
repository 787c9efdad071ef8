package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// identify gives a lesson its ID, which comes from what it claims and not from its wording.
// A line that claims what a mined lesson does takes that lesson's ID.
func (c *Checker) identify(d *draft) {
	if d.Task == "" && d.Program != "" {
		d.Task = string(observe.TaskOf(d.Program))
	}
	if d.Kind == domain.Fix {
		d.Remedy = d.remedy()
	}
	for _, f := range c.Findings {
		if mined := f.Lesson; mined.ID != "" && d.claimsWhat(mined) {
			d.ID, d.Remedy, d.Personal = mined.ID, mined.Remedy, mined.Personal
			if d.Kind == domain.Fix {
				d.Cause, d.Subject, d.Failed, d.Paths, d.Task = mined.Cause, mined.Subject, mined.Failed, mined.Paths, mined.Task
				d.cite(mined.Evidence[:min(1, len(mined.Evidence))]...)
			}
			return
		}
	}
	var claim []string
	switch {
	case d.Kind == domain.Rule:
		claim = []string{d.Quote}
	case d.Kind == domain.Fix:
		claim = []string{d.Cause, d.Remedy}
	case len(d.Commands) > 0:
		claim = d.settings()
	default:
		for _, item := range d.cited {
			claim = append(claim, item.ID)
		}
		slices.Sort(claim)
	}
	d.ID = observe.Support{}.Lesson(d.Kind, append([]string{"written"}, claim...)...).ID
}

func (d *draft) claimsWhat(mined domain.Lesson) bool {
	names := func(word string) bool {
		return word != "" && slices.ContainsFunc(d.spans, func(s skillmd.Span) bool { return observe.Mentions(s.Code, word) })
	}
	switch {
	case mined.Kind != d.Kind:
		return false
	case d.Kind == domain.Rule:
		return mined.Quote != "" && strings.Contains(d.Quote, mined.Quote) && d.SharesEvidence(mined, domain.Statement)
	case d.Kind == domain.Fix:
		sameError := mined.Cause == d.Cause || slices.ContainsFunc(d.failure.Failures, func(s *observe.Step) bool {
			return slices.Contains(mined.Evidence, s.Call.Evidence(domain.Failure))
		})
		return sameError && (names(mined.Remedy) || mined.Remedy == "" && d.Remedy == "")
	case d.Kind == domain.Pitfall:
		return names(mined.Remedy) && (d.cites(dossier.Habit) || d.SharesEvidence(mined, domain.Failure))
	}
	return len(d.Commands) > 0 && d.SameCommands(mined) && mined.File.Path == ""
}

// settings returns the folders, programs, sub-commands, variables and flags that the line gives, sorted.
func (d *draft) settings() []string {
	var all []string
	for _, span := range d.spans {
		switch {
		case span.Stance == skillmd.Warned:
		case d.Runs(span.Code):
			for _, p := range patternsOf(span.Code) {
				all = append(all, p.dir, p.lead())
				for _, v := range p.env {
					all = append(all, v.Name)
				}
				all = append(all, slices.DeleteFunc(p.words, func(word string) bool { return !isFlag(word) })...)
			}
		case setting.MatchString(span.Code), variableName.MatchString(span.Code):
			name, _, _ := strings.Cut(strings.Fields(strings.TrimPrefix(span.Code, "export "))[0], "=")
			all = append(all, name)
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(part string) bool { return part == "" })
}

// lead returns the program with the plain words that follow it, such as "npm run check".
func (p pattern) lead() string {
	end := slices.IndexFunc(p.words, func(word string) bool { return isFlag(word) || strings.ContainsAny(word, gap+"/. ") })
	if end < 0 {
		end = len(p.words)
	}
	return strings.Join(append([]string{p.program}, p.words[:end]...), " ")
}

// remedy returns what a fix gives that the commands which failed did not all have.
func (d *draft) remedy() string {
	return strings.Join(slices.DeleteFunc(d.settings(), func(part string) bool {
		return slices.ContainsFunc(d.failure.Failures, func(s *observe.Step) bool {
			return part == s.Dir || observe.Mentions(cmp.Or(s.Call.Script, s.Head), part)
		})
	}), " ")
}
