package fix

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/remedy"
	"github.com/knack/knack/core/internal/domain"
)

// Matcher returns what a written fix for a cause is matched by: the command that it speaks of, or "" if many
// meet the cause; one command that failed; and the paths that the fix is limited to, if any.
func (m *Miner) Matcher(cause string) (subject, failed string, paths []string) {
	f := m.unstatedFix(cause)
	if len(f.failures) == 0 {
		return "", "", nil
	}
	subject = sharedSubject(cause, f.failures)
	if f.cured = slices.DeleteFunc(f.cured, func(s *observe.Step) bool { return !speaksOf(subject, s) }); len(f.cured) == 0 {
		return subject, "", nil
	}
	failed = failedForm(f.cured)
	// A writer may teach an override that the miner dropped, and its paths count all the same.
	fixes := m.fixes(cause, observe.EndOfTime)
	if i := slices.IndexFunc(fixes, fix.Overrides); i >= 0 {
		f = fixes[i]
	} else if kept, _ := choose(fixes); len(kept) > 0 {
		f = kept[0]
	}
	return subject, failed, m.pathsOf(f, observe.EndOfTime)
}

// sharedSubject returns the head that all of the failures have, or else their program, or else "".
func sharedSubject(cause string, failures []*observe.Step) string {
	if _, ok := quirkOf(cause); ok {
		return ""
	}
	head := commonHead(failures)
	for _, subject := range []string{head, strings.SplitN(head, " ", 2)[0]} {
		if !slices.ContainsFunc(failures, func(s *observe.Step) bool { return !speaksOf(subject, s) }) {
			return subject
		}
	}
	return ""
}

// speaksOf reports whether a lesson's subject takes in a step.
func speaksOf(subject string, s *observe.Step) bool {
	return subject == "" || strings.HasPrefix(s.Head+" ", subject+" ")
}

// episodesOf returns the episodes of a cause, which may be a writer's own words for an error.
func (m *Miner) episodesOf(cause string) []*episode {
	if episodes, ok := m.episodes[cause]; ok {
		return episodes
	}
	if _, ok := m.quoted[cause]; !ok && cause != "" {
		var calls []*observe.Call
		for _, s := range m.project.Sessions {
			for _, c := range s.Calls {
				if hasCause(c, cause) {
					calls = append(calls, c)
				}
			}
		}
		m.quoted[cause] = m.followAll(calls, cause)
	}
	return m.quoted[cause]
}

// unstatedFix returns a fix for all failures with a cause, whose remedy is not known.
func (m *Miner) unstatedFix(cause string) fix {
	failures := failuresOf(m.episodesOf(cause))
	return fix{cause: cause, Remedy: remedy.Remedy{Kind: remedy.Unstated}, failures: failures, cured: slices.Clone(failures)}
}

// behind returns the remedy that a lesson teaches, with its evidence and the episodes that the lesson speaks of.
// The remedy is unstated if the lesson names none that a session applied, as when it says what to edit.
func (m *Miner) behind(l domain.Lesson) (fix, []*episode) {
	episodes := slices.DeleteFunc(slices.Clone(m.episodesOf(l.Cause)), func(e *episode) bool {
		return !speaksOf(l.Subject, e.failed) || !e.failed.Concerns(l.Paths)
	})
	candidates := slices.DeleteFunc(m.candidates(l.Cause, episodes, observe.EndOfTime), func(f fix) bool { return !f.isTaughtBy(l) })
	f := m.unstatedFix(l.Cause)
	if len(candidates) > 0 {
		// A line such as "use y, not x" names two, and means the one that worked last.
		f = slices.MinFunc(candidates, func(a, b fix) int {
			if a.Setting() != "" && a.Setting() == b.Setting() {
				return cmp.Or(b.lastCure().Time.Compare(a.lastCure().Time), compare(a, b))
			}
			return compare(a, b)
		})
	}
	f.subject, f.lesson = l.Subject, func() domain.Lesson { return l }
	return f, episodes
}

// wordingOf returns all in which a lesson may name its remedy.
func wordingOf(l domain.Lesson) string {
	text := strings.ReplaceAll(l.Text, l.Cause, "")
	return strings.Join(append([]string{text, l.Remedy}, l.Commands...), "\n")
}

// isTaughtBy reports whether a lesson names the fix's remedy.
func (f fix) isTaughtBy(l domain.Lesson) bool {
	wording := wordingOf(l)
	switch {
	case f.Kind == remedy.Respell, f.Kind == remedy.OneOperand:
		return true
	case f.Kind == remedy.Escalate:
		return forbidden.MatchString(wording)
	case f.Kind == remedy.ChangeDir:
		return f.Name == "" && topFolder.MatchString(wording) || observe.Mentions(wording, f.Name) || observe.Mentions(wording, f.Name+"/")
	case f.Kind == remedy.AddFlag && f.Detail != "":
		return observe.Mentions(wording, f.Token()) && (observe.Mentions(wording, f.Detail) || strings.Contains(wording, f.Name+" <"))
	}
	return observe.Mentions(wording, strings.TrimSuffix(f.Name, " --")) || observe.Mentions(wording, strings.ReplaceAll(f.Name, "/", `\`))
}

var topFolder = observe.MustCompile(`(?i)\broot\b|\btop[ -](?:folder|level|directory)`)

// Contradiction returns the guard by which the latest sessions speak against a fix, mined or written, or "".
// Another failure of the same command is no contradiction.
func (m *Miner) Contradiction(l domain.Lesson) domain.Guard {
	if l.Kind != domain.Fix || l.Cause == "" {
		return ""
	}
	f, _ := m.behind(l)
	if f.Kind == remedy.Unstated {
		return ""
	}
	names := func(s *observe.Step) bool {
		value, given := valueIn(s, f.Setting())
		return given && observe.Mentions(wordingOf(l), value)
	}
	if taught := slices.DeleteFunc(slices.Clone(f.passes), func(s *observe.Step) bool { return !names(s) }); len(taught) > 0 {
		f.passes = taught
		if runs := m.latestValue(f, observe.EndOfTime); len(runs) > 0 && !names(latest(runs)) {
			return guard.ValueChanged
		}
	}
	switch {
	case f.errorReturned():
		return guard.ErrorReturned
	case m.isUnneeded(f, observe.EndOfTime):
		return guard.NoLongerNeeded
	}
	return ""
}

func latest(steps []*observe.Step) *observe.Step {
	return slices.MaxFunc(steps, func(a, b *observe.Step) int { return a.Call.Time.Compare(b.Call.Time) })
}

// writtenFix is a writer's fix, and the time after which there was evidence enough for it.
type writtenFix struct {
	fix
	since time.Time
}

// adopt finds the evidence behind the fixes among written lessons.
func (m *Miner) adopt(written []domain.Lesson) []writtenFix {
	var fixes []writtenFix
	for _, l := range written {
		if l.Kind == domain.Fix && l.Cause != "" {
			f, episodes := m.behind(l)
			fixes = append(fixes, writtenFix{f, m.knownSince(f, episodes)})
		}
	}
	return fixes
}

// knownSince returns when enough sessions had met a fix's error, and one had got past it with the fix.
func (m *Miner) knownSince(f fix, episodes []*episode) time.Time {
	episodes = slices.SortedStableFunc(slices.Values(episodes), func(a, b *episode) int { return a.ended().Compare(b.ended()) })
	var failures []observe.Moment
	cured, stands := false, false
	for _, e := range episodes {
		if !stands && !e.warned && !f.told[e.failed] {
			failures = append(failures, e.failed.Call.Moment)
			stands = m.project.Support(failures).Stands
		}
		if f.Kind == remedy.Unstated {
			cured = cured || e.hasCure() || (e.later != nil && !e.survived)
		} else {
			cured = cured || slices.Contains(f.cured, e.failed)
		}
		if cured && stands {
			return e.ended()
		}
	}
	return observe.EndOfTime
}
