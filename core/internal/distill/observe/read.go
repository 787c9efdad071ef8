package observe

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/printed"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/sdk/adapter"
)

// Reader makes the sessions of one project. It is safe for concurrent use.
type Reader struct {
	// limit is the latest time that is believed.
	limit time.Time

	mu sync.Mutex
	// invocations holds one of each, by its stored form.
	invocations map[string]*Invocation
}

// NewReader returns a reader. Now is the present time.
func NewReader(now time.Time) *Reader {
	const ahead = 24 * time.Hour // a clock in the wrong time zone is less than a day ahead
	return &Reader{limit: now.Add(ahead), invocations: map[string]*Invocation{}}
}

func newSession(t domain.Trajectory) *Session {
	t.Root = cmp.Or(t.Root, t.ID)
	return &Session{Trajectory: t, Setting: t.Agent + " " + printed.HomeFolder.FindString(slashed(t.Cwd))}
}

// Read finds all that a run shows by itself.
func (r *Reader) Read(run domain.Run) *Session {
	dated, latest := withoutFutureTimes(run, r.limit)
	s := newSession(dated.Trajectory)
	s.observed, s.latest, s.hasFutureTimes = run.Observed, latest, latest.After(r.limit)
	s.log.dated, s.log.run = dated.Events, run
	root, cwd := rootOf(run.Trajectory), slashed(run.Cwd)
	s.list(root)
	s.markPrompts()
	parallel.For(len(s.Calls), func(i int) {
		c := s.Calls[i]
		c.parse(root, cmp.Or(slashed(dated.Events[c.at].Cwd), cwd))
		c.judge()
		for _, step := range c.Steps {
			step.Invocation = r.share(string(codec.Write(step.code)), step.Invocation)
		}
	})
	editingCalls := 0
	for _, c := range s.Calls {
		// A script that edits and then tests has made its change by the time of the test.
		if slices.ContainsFunc(c.Steps, (*Step).Edits) {
			editingCalls++
		}
		c.Changes = c.Edits + editingCalls
	}
	for _, c := range s.Calls {
		c.refuted = c.isRefuted()
	}
	s.findFailures()
	s.findOrders()
	s.planted = plantedLines(dated.Events)
	return s
}

// share returns the one invocation that has a stored form. The first time, that is the given one, or else it is decoded.
// It returns nil if the form is damaged.
func (r *Reader) share(stored string, given *Invocation) *Invocation {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.invocations[stored]; known != nil {
		return known
	}
	if given == nil {
		if given = new(Invocation); !codec.Read(stored, given.code) {
			return nil
		}
	}
	given.stored, r.invocations[stored] = stored, given
	return given
}

// rootOf returns the folder that a session's paths are relative to.
func rootOf(t domain.Trajectory) string {
	cwd := slashed(t.Cwd)
	if checkout := slashed(t.Checkout); domain.Within(checkout, cwd) && !strings.Contains(cwd[len(checkout):], "worktrees/") {
		return checkout
	} else if below := slashed(t.WorkedIn); domain.Within(cwd, below) {
		return below
	}
	return cwd
}

// list sorts the session's events by their kind.
func (s *Session) list(root string) {
	now := Moment{Session: s, Time: s.Started}
	for i := range s.log.dated {
		e := &s.log.dated[i]
		now.Event, now.Time, now.at = e.ID, cmp.Or(e.Time, now.Time), int32(i)
		own := ownTextOf(e)
		switch {
		case own != none:
			s.log.own = append(s.log.own, i)
		case e.Type == adapter.EditEvent:
			s.Edits = append(s.Edits, Edit{now, relative(root, slashed(e.Path))})
		case e.Type == adapter.PromptEvent && !holdsSkill(e.Text):
			_, typed := repotext.CutExported(e.Text)
			s.Prompts = append(s.Prompts, Prompt{Moment: now, Text: typed, After: len(s.Calls), Index: i})
		case e.Type == adapter.CommandEvent && e.Status != adapter.Denied:
			s.Calls = append(s.Calls, &Call{
				Moment: now, Index: len(s.Calls), Edits: len(s.Edits),
				Script: e.Command, Description: e.Description, output: e.Output, Duration: e.Duration, Status: e.Status,
				Escalated: e.Escalated, PowerShell: e.PowerShell,
			})
		}
		s.count(e, own)
		s.hear(i, e, own)
	}
	s.End, s.End.at = now, int32(len(s.log.dated))
	slices.Sort(s.Offered)
	s.Offered = slices.Compact(s.Offered)
}

// count notes an event for the reports, which leave none out.
func (s *Session) count(e *domain.Event, own ownText) {
	switch e.Type {
	case adapter.PromptEvent:
		s.log.prompts++
	case adapter.CommandEvent:
		s.log.commands++
	case adapter.SkillEvent:
		s.Loads = append(s.Loads, Load{*e, len(s.Calls), own != none})
	case adapter.OfferedEvent:
		s.Offered = append(s.Offered, e.Names...)
	}
}

func holdsSkill(text string) bool {
	_, marked := adapter.FindMarker(adapter.Text(text))
	return marked
}

// parse finds the call's steps, and drops an output that shows a skill.
func (c *Call) parse(root, cwd string) {
	parse := shell.Parse
	if c.PowerShell {
		parse = shell.ParsePowerShell
	}
	for _, command := range parse(c.Script) {
		if step := newStep(c, command, root, cwd); !step.Fed || !step.Reads() {
			c.Steps = append(c.Steps, step)
		}
	}
	c.findWork()
	if holdsSkill(c.output) {
		c.output = ""
	}
	c.refusesOption = strings.Contains(c.output, OptionRefused)
}

func (c *Call) findWork() {
	if !slices.ContainsFunc(c.Steps, func(s *Step) bool { return s.Reads() || s.Edits() }) {
		c.work = slices.Clip(c.Steps)
		return
	}
	for _, s := range c.Steps {
		if !s.Reads() && !s.Edits() {
			c.work = append(c.work, s)
		}
	}
	c.work = slices.Clip(c.work)
}
