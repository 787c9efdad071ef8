package pitfall

import (
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/printed"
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

// mend is what an edit shows of how a complaint is answered.
type mend struct {
	// words are those that it brought in, examples the added lines that could be shown, and suppressions those that switch a rule off.
	words, examples, suppressions []string
}

func mendOf(e observe.Edit) mend {
	code := func(c *codec.Coder, m *mend) {
		c.Strings(&m.words)
		c.Strings(&m.examples)
		c.Strings(&m.suppressions)
	}
	return observe.Recall(e.Session, code, func() (m mend) {
		diff := e.Session.Events()[e.Position()].Diff
		for _, line := range observe.Added(diff) {
			if suppression.MatchString(line) {
				m.suppressions = append(m.suppressions, line)
				continue
			}
			line = wording.ReplaceAllString(line, `"`+printed.Gap+" ")
			if len(line) <= threshold.PitfallExampleLength && strings.HasSuffix(strings.TrimSuffix(line, ";"), ")") {
				m.examples = append(m.examples, line)
			}
			for _, word := range token.FindAllString(line, -1) {
				// Plain words, such as a language's keywords, come with any edit.
				if strings.ContainsAny(word, "%._") && !slices.Contains(m.words, word) && !observe.Removes(diff, word) {
					m.words = append(m.words, word)
				}
			}
		}
		return m
	}, "mend", strconv.Itoa(e.Position()))
}

// mends yields each edit that answered one of the complaints, once.
func mends(complaints []complaint) iter.Seq2[observe.Moment, mend] {
	return func(yield func(observe.Moment, mend) bool) {
		seen := map[observe.Moment]bool{}
		for _, f := range complaints {
			for _, edit := range f.answer() {
				if !seen[edit.Moment] && !yield(edit.Moment, mendOf(edit)) {
					return
				}
				seen[edit.Moment] = true
			}
		}
	}
}

// usualMend returns a line of code like those with which most sessions answered the complaints, or "".
func usualMend(complaints []complaint) string {
	added, mended := observe.Tally{}, observe.Roots{}
	var lines []string
	for at, m := range mends(complaints) {
		mended[at.Session.Family()], lines = true, append(lines, m.examples...)
		for _, word := range m.words {
			added.Add(word, at)
		}
	}
	// The mend is what many sessions added.
	maps.DeleteFunc(added, func(_ string, roots observe.Roots) bool {
		return len(roots) < threshold.PitfallMendSessions || !threshold.Reaches(len(roots), len(mended), threshold.PitfallMend)
	})
	if len(added) == 0 {
		return ""
	}
	best, most := "", 0
	for _, line := range lines {
		n := 0
		for _, word := range slices.Compact(slices.Sorted(slices.Values(token.FindAllString(line, -1)))) {
			n += len(added[word])
		}
		if n > most || (n == most && len(line) < len(best)) {
			best, most = line, n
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
	for at, answer := range mends(complaints) {
		answered[at.Session.Family()] = true
		for _, line := range answer.suppressions {
			if m := waiver.FindStringSubmatch(line); m != nil && suppression.MatchString(m[1]) {
				marks.Add(m[1], at)
			}
		}
	}
	if mark, roots := marks.Top(); roots >= threshold.PitfallMendSessions && threshold.Reaches(roots, len(answered), threshold.PitfallWaiver) {
		return mark
	}
	return ""
}
