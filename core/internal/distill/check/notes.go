package check

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/dossier"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
)

// An agent's note may repeat anything that the agent read. So it gives a line its subject, but counts as no session,
// shows no command to work, and is nobody's typed words.

// quotes reports whether a cited item of a kind holds a text.
func (d *draft) quotes(kind dossier.Kind, text string) bool {
	return slices.ContainsFunc(d.cited, func(item dossier.Item) bool { return item.Kind == kind && holds(item.Text, text) })
}

// citesPerson matches prose that gives a person as its source.
var citesPerson = lazy.MustCompile(`(?i)\b(?:users?|person|people|owners?|maintainers?|team|he|she|they)(?:['’]s)? (?:\w+ )?` +
	`(?:say|said|ask|want|prefer|insist|told|tell|requir|request|expect|like|approv|rule|instruction|wish)`)

// demoteNotedRule makes a pitfall of a rule that only a note supports. It waits, as does any line that says a note is a person's wish.
func (d *draft) demoteNotedRule() {
	if !d.cites(dossier.Note) || len(d.sayings()) > 0 {
		return
	}
	if d.Kind == domain.Rule || citesPerson.MatchString(d.prose) {
		d.doubt(guard.NotedWish)
	}
	if d.Kind == domain.Rule {
		d.Kind = domain.Pitfall
	}
}

// isOnlyNoted reports whether a span is a command, a setting or an address that a cited note gives, and that no session tried.
func (c *Checker) isOnlyNoted(d *draft, code string, ordered, toRun bool) bool {
	switch {
	case !d.quotes(dossier.Note, code), !ordered && d.quotes(dossier.Error, code):
		return false
	case toRun || commandLike.MatchString(code) || strings.HasPrefix(code, "./"):
		return slices.ContainsFunc(patternsOf(code), func(p pattern) bool { return len(c.runsOf(p)) == 0 })
	case setting.MatchString(code) || strings.Contains(code, "://"):
		return len(c.stepsWith(func(s *observe.Step) bool { return holds(s.Call.Script, code) })) == 0
	}
	return false
}

// holdUntried has a line wait because of a span that only a note gives. This reason replaces any other, since an approval must be for it.
func (d *draft) holdUntried(code string, isCommand bool) {
	if d.Doubt = guard.NeverRun; isCommand && !d.Runs(code) {
		d.Commands = append(d.Commands, code)
	}
	for _, item := range d.cited {
		if item.Kind == dossier.Note && holds(item.Text, code) {
			d.cite(item.Evidence...)
		}
	}
}

// weighNoted counts the sessions behind a line that rests on notes and on no session's item: those in which each of its commands passed.
func (d *draft) weighNoted() {
	if d.Sessions > 0 || !d.cites(dossier.Note) {
		return
	}
	for i, steps := range d.passes {
		unguided := slices.DeleteFunc(slices.Clone(steps), func(s *observe.Step) bool { return s.Call.Guided })
		if n := observe.CountRoots(observe.Moments(unguided)); i == 0 || n < d.Sessions {
			d.Sessions = n
		}
	}
	if d.Sessions < threshold.Sessions {
		d.doubt(guard.OnlyNoted)
	}
}
