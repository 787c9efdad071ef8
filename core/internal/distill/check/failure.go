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
			if !slices.ContainsFunc(item.Failures, func(s *observe.Step) bool { return holds(s.Call.Output, cause) }) && !holds(item.Text, cause) {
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
	case d.failure == nil && cause != "":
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

// cures reports whether one of the steps passed soon after one of the failures.
func cures(passes, failures []*observe.Step) bool {
	bySession := map[*observe.Session][]int{}
	for _, s := range failures {
		bySession[s.Call.Session] = append(bySession[s.Call.Session], s.Call.Index)
	}
	return slices.ContainsFunc(passes, func(s *observe.Step) bool {
		return slices.ContainsFunc(bySession[s.Call.Session], func(failed int) bool { return failed < s.Call.Index && s.Call.Index <= failed+threshold.CureWithin })
	})
}
