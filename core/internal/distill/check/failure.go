package check

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// findFailure picks the cited error that a fix answers, and gives the fix that error's matcher.
// A fix that cites no error and names no cause is taken as a pitfall.
func (c *Checker) findFailure(d *draft, cause string) error {
	cause = strings.Trim(skillmd.Visible(cause), " `")
	best := -1
	for i, item := range d.cited {
		if item.Kind != dossier.Error {
			continue
		}
		fit := dossier.Shared(d.words, dossier.Words(item.Cause))
		if cause != "" && d.Kind == domain.Fix {
			if !slices.ContainsFunc(item.Failures, func(s *observe.Step) bool { return holds(s.Call.Output(), cause) }) && !holds(item.Text, cause) {
				continue
			}
			fit += 10 * dossier.Shared(dossier.Words(cause), dossier.Words(item.Cause))
		}
		if fit > best {
			best, d.failure = fit, &d.cited[i]
		}
	}
	if d.failure != nil && d.failure.Machine && d.Kind != domain.Recipe && d.Kind != domain.Rule {
		d.Personal, d.Task = true, fix.Shell
		if d.words["sandbox"] || d.words["sandboxed"] || d.words["permitt"] {
			d.Task = fix.Sandbox
		}
	}
	switch {
	case d.Kind != domain.Fix:
		d.failure = nil
	case d.failure == nil && cause != "" && !d.quotes(dossier.Note, cause):
		return Refusal{guard.NeverPrinted, skillmd.Code(skillmd.Brief(cause, 80))}
	case d.failure == nil:
		d.Kind = domain.Pitfall
	default:
		d.Cause = d.failure.Cause
		if d.Subject, d.Failed, d.Paths = c.Fixes.Matcher(d.Cause); d.Failed == "" { // only one session met it
			d.Subject = d.failure.Failures[0].Head
		}
	}
	return nil
}

// holds reports whether a text has a quotation, whatever its case, spacing and quotes. An ellipsis or a placeholder stands for anything.
func holds(text, quotation string) bool {
	text = squeeze(text)
	found := false
	for part := range strings.SplitSeq(markGaps(quotation), gap) {
		if part = squeeze(part); part == "" {
			continue
		}
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return found
}

func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\r\n'\"`", r) {
			return -1
		}
		return r
	}, strings.ToLower(skillmd.Visible(text)))
}

// cures reports whether one of the steps that passed is what got a session past one of the failures.
func cures(passes, failures []*observe.Step) bool {
	given := map[*observe.Step]bool{}
	for _, s := range passes {
		given[s] = true
	}
	return slices.ContainsFunc(failures, func(failed *observe.Step) bool { return isCuredBy(failed, given) })
}

// isCuredBy follows a failure until its command passes. A given step is the cure if it is that command, changed;
// if it came before the very same command passed; or if it did the same job at once in that command's place.
func isCuredBy(failed *observe.Step, given map[*observe.Step]bool) bool {
	calls := failed.Call.Session.Calls[failed.Call.Index+1:]
	prepared, working := false, 0
	for _, call := range calls[:min(len(calls), threshold.CureWithin)] {
		working += min(1, len(call.Work()))
		for _, s := range call.Steps {
			switch {
			case s.Passed() && s.Head == failed.Head && !s.Asks():
				return given[s] || prepared && s.Signature == failed.Signature
			case given[s] && working <= threshold.SubstituteWithin && standsInFor(s, failed):
				return true
			}
			prepared = prepared || given[s]
		}
	}
	return false
}

// standsInFor reports whether a step does the kind of work that a failed one did, or shares a word with it.
func standsInFor(s, failed *observe.Step) bool {
	task, other := failed.Task(), s.Task()
	if task != observe.Tool && other != observe.Tool {
		return task == other
	}
	return dossier.Shared(dossier.Words(s.Call.Script), dossier.Words(failed.Call.Script)) > 0
}
