package pitfall

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/lazy"
)

var (
	token = lazy.MustCompile(`[A-Za-z_][\w.]{2,}|%[a-z]`)
	// wording matches the words in a string, which are one place's own.
	wording = lazy.MustCompile(`"[^"%]*[a-z] [^"%]*`)
	// suppression matches the comments that switch a rule off, which mend nothing.
	suppression = observe.MustCompile(`(?i)nolint|noqa|nosec|[-: ]disable|[-: ]ignore\b|ts-expect-error|allow\(|suppress`)
)

// usualMend returns a line of code like those with which most sessions answered the complaints, or "".
func usualMend(complaints []complaint) string {
	added, mended := observe.Tally{}, observe.Roots{}
	var lines []string
	for _, f := range complaints {
		for _, edit := range f.answer() {
			mended[f.call.Session.Root] = true
			for _, line := range edit.Added() {
				if suppression.MatchString(line) {
					continue
				}
				line = wording.ReplaceAllString(line, `"`+observe.Gap+" ")
				lines = append(lines, line)
				for _, word := range token.FindAllString(line, -1) {
					if !edit.Removes(word) {
						added.Add(word, f.call.Moment)
					}
				}
			}
		}
	}
	// The mend is what many sessions added. Plain words, such as a language's keywords, come with any edit.
	score := func(line string) int {
		n := 0
		for _, word := range slices.Compact(slices.Sorted(slices.Values(token.FindAllString(line, -1)))) {
			if roots := len(added[word]); roots >= threshold.PitfallMendSessions && threshold.Reaches(roots, len(mended), threshold.PitfallMend) && strings.ContainsAny(word, "%._") {
				n += roots
			}
		}
		return n
	}
	best := ""
	for _, line := range lines {
		if n := score(line); n > 0 && len(line) <= threshold.PitfallExampleLength && strings.HasSuffix(strings.TrimSuffix(line, ";"), ")") && (n > score(best) || (n == score(best) && len(line) < len(best))) {
			best = line
		}
	}
	return best
}

// answer returns the edits to the complaint's file before the next check.
func (f complaint) answer() []observe.Edit {
	s := f.call.Session
	end := len(s.Edits)
	for _, c := range s.Calls[f.call.Index+1:] {
		if c.Edits > f.call.Edits && len(c.Work()) > 0 {
			end = c.Edits
			break
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Edits[f.call.Edits:end]), func(e observe.Edit) bool { return path.Base(e.Path) != path.Base(f.file) })
}

// usualWaiver returns the comment with which nearly all sessions marked the complaints as deliberate, giving a reason, or "".
func usualWaiver(rule string, complaints []complaint) string {
	waiver := regexp.MustCompile(`((?://|#) ?[a-z-]+(?:: ?[a-z-]+)?[:= ]+` + regexp.QuoteMeta(rule) + `)\b\S* *(?://|--|#|:) *\w+ \w+`)
	marks, answered := observe.Tally{}, observe.Roots{}
	for _, f := range complaints {
		for _, edit := range f.answer() {
			answered[f.call.Session.Root] = true
			for _, line := range edit.Added() {
				if m := waiver.FindStringSubmatch(line); m != nil && suppression.MatchString(m[1]) {
					marks.Add(m[1], f.call.Moment)
				}
			}
		}
	}
	if mark, roots := marks.Top(); roots >= threshold.PitfallMendSessions && threshold.Reaches(roots, len(answered), threshold.PitfallWaiver) {
		return mark
	}
	return ""
}
