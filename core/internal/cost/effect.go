package cost

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/propose"
	"github.com/knack/knack/sdk/adapter"
)

// Line is a lesson whose effect is to be counted.
type Line struct {
	domain.Lesson
	// Edited is the person's wording of it, if any.
	Edited string
	// Live is when it went live, and zero if it has not. A log that shows it earlier overrules this.
	Live time.Time
}

// Effects counts what came of each line in a project. TextOf returns what a skill event showed the agent.
func Effects(p *observe.Project, lines []Line, textOf func(domain.Event) string) []domain.Effect {
	families := familiesOf(p, textOf)
	effects := make([]domain.Effect, len(lines))
	for i, line := range lines {
		effects[i] = newWatch(line).effect(families)
	}
	return effects
}

// family is a root with its forks and sub-agents.
type family struct {
	calls    []call
	showings []showing
}

// place is where an event is in its family.
type place struct {
	session *observe.Session
	// before is the number of the session's calls that came before it.
	before int
	time   time.Time
}

// follows goes by the order of the log within a session, and by the clock between two.
func (p place) follows(other place) bool {
	if p.session == other.session {
		return p.before >= other.before
	}
	return p.time.After(other.time)
}

type showing struct {
	place
	text string
}

type call struct {
	place
	*observe.Call
	// words holds, for each step, the words by which it can name a command.
	words [][]string
}

func familiesOf(p *observe.Project, textOf func(domain.Event) string) map[string]*family {
	families := map[string]*family{}
	for _, s := range p.Sessions {
		if families[s.Root] == nil {
			families[s.Root] = &family{}
		}
		f, calls := families[s.Root], 0
		for i := range s.Events {
			switch e := &s.Events[i]; {
			case calls < len(s.Calls) && s.Calls[calls].Event == e.ID:
				c := s.Calls[calls]
				f.calls, calls = append(f.calls, call{place{s, calls, c.Time}, c, wordsOf(c)}), calls+1
			case e.Type == adapter.SkillEvent && e.SHA != "":
				f.showings = append(f.showings, showing{place{s, calls, cmp.Or(e.Time, s.Started)}, textOf(*e)})
			}
		}
	}
	return families
}

func wordsOf(c *observe.Call) [][]string {
	all := make([][]string, len(c.Steps))
	for i, s := range c.Steps {
		words := s.Words
		if (s.Reads() || s.Edits()) && s.Program() != "git" {
			words = words[:1] // `grep make` does not run make
		}
		for _, w := range words {
			all[i] = append(all[i], path.Base(w.Text))
		}
	}
	return all
}

// runs reports whether one of the call's steps has all the words of a command's name.
func (c call) runs(name []string) bool {
	return slices.ContainsFunc(c.words, func(words []string) bool {
		return !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(words, word) })
	})
}

// watch recognises a line, its commands and its failure in sessions.
type watch struct {
	Line
	// subjects name the command that the line is about, and advised those that it says to run. An empty name stands for any command.
	subjects, advised [][]string
	// marks are the words by which the advised command differs from the usual one.
	marks []string
}

func newWatch(l Line) watch {
	w := watch{Line: l}
	if l.Kind == domain.Rule {
		return w
	}
	w.advised = propose.Names(l.Commands)
	if about := cmp.Or(l.Subject, l.Program); l.Kind == domain.Fix && l.Subject == "" && !w.lacksOption() {
		w.subjects = [][]string{nil}
	} else if about != "" {
		w.subjects = [][]string{nameOf(about)}
	}
	// An agent that heeds "use python3 instead" never runs python, and yet needed the line.
	if l.Kind == domain.Fix && len(w.advised) == 0 && l.Remedy != "" && !strings.HasPrefix(l.Remedy, "-") {
		w.subjects = append(w.subjects, nameOf(l.Remedy))
	}
	remedy, _, _ := strings.Cut(l.Remedy, "=")
	for word := range strings.FieldsSeq(remedy) {
		if strings.Contains(strings.Join(l.Commands, " "), word) {
			w.marks = append(w.marks, word)
		}
	}
	return w
}

// lacksOption reports whether the line says that a utility lacks an option. A pipe mostly hides that failure.
func (w watch) lacksOption() bool { return w.Subject == "" && w.Failed == w.Program+" "+w.Remedy }

// meets reports whether a call met the line's failure.
func (w watch) meets(c call) bool {
	return w.Cause != "" && (c.Failed || w.lacksOption()) && (c.Has(w.Cause) || c.Prints(w.Cause))
}

// nameOf returns the words of a head that any spelling of its command has.
func nameOf(head string) (name []string) {
	for i, word := range strings.Fields(head) {
		if (i == 0 || !observe.Launches(word)) && !strings.Contains(word, "<") {
			name = append(name, path.Base(word))
		}
	}
	return name
}

// isIn reports whether a text holds the line, in this wording or an earlier one.
func (w watch) isIn(text string) bool {
	has := func(part string) bool { return part != "" && strings.Contains(text, part) }
	if has(w.Text) || has(w.Edited) || has(w.Quote) || (has(w.Cause) && has(w.Remedy)) {
		return true
	}
	return w.Kind == domain.Recipe && len(w.Commands) > 0 && !slices.ContainsFunc(w.Commands, func(command string) bool { return !has("`" + command + "`") })
}

// session is what one family did with a line.
type session struct {
	shown            *place
	ran              bool
	first, last      time.Time
	failed, followed bool
}

func (w watch) session(f *family) (s session) {
	for _, showing := range f.showings {
		if w.isIn(showing.text) && (s.shown == nil || showing.time.Before(s.shown.time)) {
			s.shown = &showing.place
		}
	}
	var ranLater, failedLater, advisedLater bool
	for _, c := range f.calls {
		advised := slices.ContainsFunc(w.advised, c.runs)
		if !advised && !slices.ContainsFunc(w.subjects, c.runs) {
			continue
		}
		failed := w.meets(c)
		s.ran, s.failed, s.first = true, s.failed || failed, domain.Earliest(s.first, c.time)
		if c.time.After(s.last) {
			s.last = c.time
		}
		if s.shown != nil && c.follows(*s.shown) {
			ranLater, failedLater = true, failedLater || failed
			advisedLater = advisedLater || (advised && !slices.ContainsFunc(w.marks, func(mark string) bool { return !strings.Contains(c.Script, mark) }))
		}
	}
	// A line that gives no command to run is followed by running its command without its failure.
	s.followed = advisedLater || (len(w.advised) == 0 && w.Cause != "" && ranLater && !failedLater)
	return s
}

func (w watch) effect(families map[string]*family) domain.Effect {
	e := domain.Effect{HasCommand: len(w.subjects)+len(w.advised) > 0}
	sessions := make([]session, 0, len(families))
	for _, f := range families {
		s := w.session(f)
		if sessions = append(sessions, s); s.shown != nil {
			e = e.Plus(domain.Effect{Shown: 1, Followed: one(s.followed), FirstShown: s.shown.time, LastShown: s.shown.time})
		}
	}
	live := domain.Earliest(w.Live, e.FirstShown)
	isLive := func(t time.Time) bool { return !live.IsZero() && !t.Before(live) }
	for _, s := range sessions {
		rate := domain.Rate{Ran: 1, Failed: one(s.failed)}
		switch {
		case !s.ran:
		case s.first.IsZero(): // it cannot be placed before or after
			e.Needed = true
		case isLive(s.first):
			e = e.Plus(domain.Effect{After: rate, Needed: true})
		default:
			e = e.Plus(domain.Effect{Before: rate, Needed: isLive(s.last)})
		}
	}
	return e
}
