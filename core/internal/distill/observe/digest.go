package observe

import (
	"maps"
	"slices"

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
)

// A digest is what a session contributes to its project's findings: its parsed and judged commands, its prompts, the files that
// it edited, and the results of the miners' analyses. It holds nothing that depends on another session, so it stays right
// as others come and go.

// HasChanged reports whether the session's stored digest, if there is one, lacks something. Call it once mining has ended.
func (s *Session) HasChanged() bool { return !s.IsRestored() || s.log.keepsMore || s.memo.HasGrown() }

// Digest returns the session's digest, or false if none may be stored. Call it once mining has ended.
func (s *Session) Digest() ([]byte, bool) {
	// What a session with a wrong clock shows depends on the day on which it is read.
	if s.Err() != nil || s.hasFutureTimes {
		return nil, false
	}
	if !s.IsRestored() {
		s.pack()
	}
	return codec.Write(func(c *codec.Coder) { s.code(c, nil) }), true
}

// Restore returns the session that a digest was made from. It returns false if the digest is damaged or no longer fits the
// trajectory. Load gives the trajectory's own events, should they be needed.
func (r *Reader) Restore(t domain.Trajectory, digest string, load func() ([]domain.Event, error)) (*Session, bool) {
	s, fits := newSession(t), false
	s.log.load = load
	whole := codec.Read(digest, func(c *codec.Coder) { fits = s.code(c, r) })
	return s, whole && fits && !s.latest.After(r.limit) && s.Count() == t.Tally
}

// code writes the session, or reads it with the help of r. It reports whether what it read fits the session's trajectory.
func (s *Session) code(c *codec.Coder, r *Reader) (fits bool) {
	cwd, root, started, copied := s.Cwd, rootOf(s.Trajectory), s.Started, s.Copied
	c.String(&cwd)
	c.String(&root)
	c.Time(&started)
	codec.Int(c, &copied)
	fits = cwd == s.Cwd && root == rootOf(s.Trajectory) && started.Equal(s.Started) && copied == s.Copied

	c.Time(&s.latest)
	s.codeMoment(c, &s.End)
	codec.List(c, &s.Calls, func(c *codec.Coder, call **Call) {
		if c.Reading() {
			*call = new(Call)
		}
		fits = s.codeCall(c, *call, r) && fits
	})
	codec.List(c, &s.Prompts, func(c *codec.Coder, p *Prompt) {
		s.codeMoment(c, &p.Moment)
		c.String(&p.Text)
		codec.Int(c, &p.After)
		codec.Int(c, &p.Index)
		c.Bools(&p.Scripted, &p.Rewound)
	})
	codec.List(c, &s.Edits, func(c *codec.Coder, e *Edit) {
		s.codeMoment(c, &e.Moment)
		c.String(&e.Path)
	})
	codec.List(c, &s.Failures, s.codeMoment)
	codec.List(c, &s.Loads, func(c *codec.Coder, l *Load) {
		CodeEvent(c, &l.Event)
		codec.Int(c, &l.After)
		c.Bool(&l.own)
	})
	c.Strings(&s.Offered)
	s.telling.code(c)
	s.log.code(c)
	s.memo.Code(c)
	return fits
}

func (s *Session) codeMoment(c *codec.Coder, m *Moment) {
	m.Session = s
	c.String(&m.Event)
	c.Time(&m.Time)
	codec.Int(c, &m.at)
}

func (s *Session) codeCall(c *codec.Coder, call *Call, r *Reader) (whole bool) {
	s.codeMoment(c, &call.Moment)
	for _, n := range [...]*int{&call.Index, &call.Edits, &call.Changes} {
		codec.Int(c, n)
	}
	codec.Int(c, &call.Duration)
	c.String(&call.Script)
	c.String(&call.Description)
	c.String((*string)(&call.Status))
	c.Strings(&call.Causes)
	kept := call.keeping()
	codec.Int(c, &kept)
	if c.Bools(&call.Escalated, &call.PowerShell, &call.Passed, &call.Failed, &call.refusesOption, &call.refuted); kept == atHand {
		c.String(&call.output)
	}
	whole = true
	codec.List(c, &call.Steps, func(c *codec.Coder, step **Step) {
		if c.Reading() {
			var stored string
			c.String(&stored)
			*step = &Step{Invocation: r.share(stored, nil), Call: call}
			whole = whole && (*step).Invocation != nil
		} else {
			c.String(&(*step).stored)
		}
		codec.Int(c, &(*step).outcome)
	})
	if c.Reading() && whole {
		call.kept = kept
		call.findWork()
	}
	return whole
}

// code leaves out what the project's grammar decides.
func (v *Invocation) code(c *codec.Coder) {
	shell.Code(c, &v.Command)
	c.Bool(&v.Outside)
	codec.Int(c, &v.effect)
}

func (l *log) code(c *codec.Coder) {
	c.String(&l.packed)
	codec.List(c, &l.own, codec.Int)
	codec.Int(c, &l.prompts)
	codec.Int(c, &l.commands)
	positions := slices.Sorted(maps.Keys(l.kept))
	if codec.List(c, &positions, codec.Int); c.Reading() && len(positions) > 0 {
		l.kept = make(map[int]domain.Event, len(positions))
	}
	for _, at := range positions {
		e := l.kept[at]
		CodeEvent(c, &e)
		l.kept[at] = e
	}
}

// CodeEvent writes or reads an event.
func CodeEvent(c *codec.Coder, e *domain.Event) {
	for _, text := range [...]*string{
		(*string)(&e.Type), &e.ID, &e.Text, &e.Follows, &e.Command, &e.Description, &e.Output, &e.Cwd,
		(*string)(&e.Status), (*string)(&e.By), &e.Path, &e.Diff, &e.Name, &e.Input, &e.Side, &e.SHA,
	} {
		c.String(text)
	}
	c.Strings(&e.Names)
	c.Time(&e.Time)
	codec.Int(c, &e.Duration)
	for _, n := range [...]*int64{&e.Tokens.Input, &e.Tokens.Cached, &e.Tokens.Output} {
		codec.Int(c, n)
	}
	exited := e.Exit != nil
	if c.Bools(&exited, &e.Escalated, &e.PowerShell); exited {
		if c.Reading() {
			e.Exit = new(int)
		}
		codec.Int(c, e.Exit)
	}
}

// Recall returns the result of analyse, from the session's digest if that has it. Code writes and reads the result.
//
// The result must depend only on the session's own events and on the key, whose first part names the analysis. Other sessions can
// change what its agent was told, so that must have no part. If heads or arguments have one, add [Session.Grammar] to the key.
func Recall[T any](s *Session, code func(*codec.Coder, *T), analyse func() T, key ...string) T {
	return codec.Recall(&s.memo, code, analyse, key...)
}
