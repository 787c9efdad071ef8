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
	watches := make([]watch, len(lines))
	for i, line := range lines {
		watches[i] = newWatch(line)
	}
	sorter := newSorter(watches, textOf)
	sessions := make([][]session, len(lines))
	for _, members := range p.Families() {
		for i, f := range sorter.sort(members) {
			if len(f.calls) > 0 || f.shown != nil {
				sessions[i] = append(sessions[i], watches[i].session(f))
			}
		}
	}
	effects := make([]domain.Effect, len(lines))
	for i, w := range watches {
		effects[i] = w.effect(sessions[i])
	}
	return effects
}

// family is what a root, with its forks and sub-agents, has to do with one line.
type family struct {
	// calls are those that run one of the line's commands.
	calls []call
	// shown is where it first saw the line, if it did.
	shown *place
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

type call struct {
	*observe.Call
	// advised says that it runs a command that the line says to run.
	advised bool
}

// sorter finds the lines that each call and each load has to do with.
type sorter struct {
	watches []watch
	textOf  func(domain.Event) string
	// hits gives the lines whose commands a step runs, and shownIn holds those that each text has.
	hits    func(*observe.Step) []hit
	shownIn map[string][]int
	sorted  []family
}

// hit is a line, by its index, whose command a step runs.
type hit struct {
	line    int
	advised bool
}

func newSorter(watches []watch, textOf func(domain.Event) string) *sorter {
	var words []string
	runs := func(name []string) bool {
		return !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(words, word) })
	}
	hits := observe.Once(func(s *observe.Step) (hits []hit) {
		words = appendWords(words[:0], s)
		for i := range watches {
			if advised := slices.ContainsFunc(watches[i].advised, runs); advised || slices.ContainsFunc(watches[i].subjects, runs) {
				hits = append(hits, hit{i, advised})
			}
		}
		return hits
	})
	return &sorter{watches, textOf, hits, map[string][]int{}, make([]family, len(watches))}
}

// sort returns a family for each line. The result is good until the next call.
func (s *sorter) sort(members []*observe.Session) []family {
	for i := range s.sorted {
		s.sorted[i] = family{calls: s.sorted[i].calls[:0]}
	}
	for _, member := range members {
		for _, c := range member.Calls {
			for _, step := range c.Steps {
				for _, h := range s.hits(step) {
					s.sorted[h.line].calls = append(s.sorted[h.line].calls, call{c, h.advised})
				}
			}
		}
		for _, load := range member.Loads {
			if load.IsMarked() {
				s.show(&place{member, load.After, cmp.Or(load.Time, member.Started)}, s.textOf(load.Event))
			}
		}
	}
	return s.sorted
}

func (s *sorter) show(at *place, text string) {
	lines, known := s.shownIn[text]
	if !known {
		for i := range s.watches {
			if s.watches[i].isIn(text) {
				lines = append(lines, i)
			}
		}
		s.shownIn[text] = lines
	}
	for _, i := range lines {
		if f := &s.sorted[i]; f.shown == nil || at.time.Before(f.shown.time) {
			f.shown = at
		}
	}
}

// appendWords adds the words by which a step can name a command.
func appendWords(names []string, s *observe.Step) []string {
	words := s.Words
	if (s.Reads() || s.Edits()) && s.Program() != "git" {
		words = words[:1] // `grep make` does not run make
	}
	for _, w := range words {
		names = append(names, path.Base(w.Text))
	}
	return names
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
func (w *watch) lacksOption() bool { return w.Subject == "" && w.Failed == w.Program+" "+w.Remedy }

// meets reports whether a call met the line's failure.
func (w *watch) meets(c call) bool {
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
func (w *watch) isIn(text string) bool {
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

func (w *watch) session(f family) (s session) {
	s.shown = f.shown
	var ranLater, failedLater, advisedLater bool
	for _, c := range f.calls {
		isLater := s.shown != nil && (place{c.Session, c.Index, c.Time}).follows(*s.shown)
		failed := (isLater || !s.failed) && w.meets(c)
		s.ran, s.failed, s.first = true, s.failed || failed, domain.Earliest(s.first, c.Time)
		if c.Time.After(s.last) {
			s.last = c.Time
		}
		if isLater {
			ranLater, failedLater = true, failedLater || failed
			advisedLater = advisedLater || (c.advised && !slices.ContainsFunc(w.marks, func(mark string) bool { return !strings.Contains(c.Script, mark) }))
		}
	}
	// A line that gives no command to run is followed by running its command without its failure.
	s.followed = advisedLater || (len(w.advised) == 0 && w.Cause != "" && ranLater && !failedLater)
	return s
}

func (w *watch) effect(sessions []session) domain.Effect {
	e := domain.Effect{HasCommand: len(w.subjects)+len(w.advised) > 0}
	for _, s := range sessions {
		if s.shown != nil {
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
