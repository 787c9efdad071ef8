// Package observe turns a project's runs into what the miners work on: calls
// that passed or failed, made of steps with a head and arguments.
package observe

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/shell"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/core/internal/repo/repotext"
	"github.com/knack/knack/sdk/adapter"
)

// Project is all that was observed in one project.
type Project struct {
	Name string
	// Sessions are in the order in which they began.
	Sessions []*Session

	byHead, bySignature map[string][]*Step
	edited              func() (Tally, int)
	// starts holds when each root began, and days each day with a session, in order.
	starts, days []time.Time
}

// Session is one trajectory.
type Session struct {
	domain.Run
	// Setting names the agent and the home folder. What fails in one setting may work in another.
	Setting string
	Calls   []*Call
	Prompts []Prompt
	Edits   []Edit
	// Failures are the indexes of the events that are [Failed].
	Failures []int
	// End is the moment after its last event.
	End Moment

	// logged holds the events as they were stored. In Events, those with knack's own text are blank.
	logged []domain.Event
}

// Moment is an event's place among the evidence.
type Moment struct {
	Session *Session
	Event   string
	Time    time.Time
	// Guided says that the agent may only have been doing as it was told.
	Guided bool

	told told
}

// Observed returns what is known of the session's texts.
func (m Moment) Observed() *domain.Observations {
	if m.Session == nil {
		return nil
	}
	return m.Session.Observed
}

// Prompt is a message to the agent in the name of the person.
type Prompt struct {
	Moment
	Text string
	// After is the number of calls that came before it, and Index that of the events.
	After, Index int
	// Scripted says that a program sent it to a headless run, and Rewound that the person took the turn back.
	Scripted, Rewound bool
}

// Call is one script that ran.
type Call struct {
	Moment
	// Index is its place among the session's calls, and Edits the number of the session's edits before it.
	Index, Edits int
	// Changes counts the session's changes to files before it, by edits and by commands.
	Changes int

	Script, Description, Output string
	Steps                       []*Step
	Escalated, PowerShell       bool
	Duration                    time.Duration
	Status                      adapter.Status
	// At most one is set. Neither is for a call that was stopped, or that hid how some of its work ended.
	// Failed is set only for a failure that can be mined: one of the call's work, or of the shell.
	Passed, Failed bool
	// Causes are the errors that a failed call printed.
	Causes []string

	work      []*Step
	lines     []string // once they have been asked for
	splitting sync.Once
}

// New observes runs, in whatever order they come. Now is the present time.
func New(name string, runs []domain.Run, now time.Time) *Project {
	return observe(name, runs, now, cutHeads)
}

// Alone observes one run. With no other sessions to show which words are sub-commands, it takes all that may be for such.
// Otherwise `git commit` and `git status` would be one command.
func Alone(run domain.Run, now time.Time) *Session {
	return observe("", []domain.Run{run}, now, longestHeads).Sessions[0]
}

func observe(name string, runs []domain.Run, now time.Time, heads func([]*Step) [][]int) *Project {
	p := &Project{Name: name, Sessions: make([]*Session, len(runs))}
	runs = slices.SortedFunc(slices.Values(withoutFutureTimes(runs, now)), func(a, b domain.Run) int { return domain.CompareStart(a.Trajectory, b.Trajectory) })
	planted, byID := plantedLines(runs), map[string]domain.Run{}
	for _, run := range runs {
		byID[run.ID] = run
	}
	parallel.For(len(runs), func(i int) { p.Sessions[i] = newSession(runs[i], inheritance(runs[i], byID, planted)) })
	var calls []*Call
	for _, s := range p.Sessions {
		calls = append(calls, s.Calls...)
	}
	parallel.For(len(calls), func(i int) { calls[i].judge() })
	parallel.For(len(runs), func(i int) { p.Sessions[i].findFailures() })
	p.learnGrammar(heads)
	parallel.For(len(calls), func(i int) { calls[i].Guided = calls[i].wasTold() })
	parallel.For(len(runs), func(i int) { p.Sessions[i].markOrdered() })
	p.indexTime()
	p.edited = sync.OnceValues(p.countEdits)
	return p
}

var homeFolder = lazy.MustCompile(`^(?i:(?:[a-z]:)?/(?:home|users)/[^/]+|/root)`)

func newSession(run domain.Run, inherited told) *Session {
	run.Root = cmp.Or(run.Root, run.ID)
	cwd := slashed(run.Cwd)
	s := &Session{Run: run, Setting: run.Agent + " " + homeFolder.FindString(cwd), logged: run.Events}
	root := cwd
	if checkout := slashed(run.Checkout); domain.Within(checkout, cwd) && !strings.Contains(cwd[len(checkout):], "worktrees/") {
		root = checkout
	} else if below := slashed(run.WorkedIn); domain.Within(cwd, below) {
		root = below
	}
	now := Moment{Session: s, Time: run.Started, told: inherited}
	var folders []string
	for i, e := range run.Events {
		now.Event, now.Time = e.ID, cmp.Or(e.Time, now.Time)
		own := ownTextOf(&run.Events[i])
		switch {
		case own != none:
			if &s.Events[0] == &s.logged[0] {
				s.Events = slices.Clone(s.logged)
			}
			s.Events[i] = blanked(e)
		case e.Type == adapter.EditEvent:
			s.Edits = append(s.Edits, Edit{now, relative(root, slashed(e.Path)), e.Diff})
		case e.Type == adapter.PromptEvent && !holdsSkill(e.Text):
			_, typed := repotext.CutExported(e.Text)
			s.Prompts = append(s.Prompts, Prompt{Moment: now, Text: typed, After: len(s.Calls), Index: i})
		case e.Type == adapter.CommandEvent && e.Status != adapter.Denied:
			s.Calls, folders = append(s.Calls, &Call{
				Moment: now, Index: len(s.Calls), Edits: len(s.Edits),
				Script: e.Command, Description: e.Description, Output: e.Output, Duration: e.Duration, Status: e.Status,
				Escalated: e.Escalated, PowerShell: e.PowerShell,
			}), append(folders, e.Cwd)
		}
		now.told = now.told.after(e, own)
	}
	s.End = now
	s.markPrompts()
	parallel.For(len(s.Calls), func(i int) { s.Calls[i].parse(root, cmp.Or(slashed(folders[i]), cwd)) })
	editingCalls := 0
	for _, c := range s.Calls {
		// A script that edits and then tests has made its change by the time of the test.
		if slices.ContainsFunc(c.Steps, (*Step).Edits) {
			editingCalls++
		}
		c.Changes = c.Edits + editingCalls
	}
	return s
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
	c.work = slices.Clip(slices.DeleteFunc(slices.Clone(c.Steps), func(s *Step) bool { return s.Reads() || s.Edits() }))
	if holdsSkill(c.Output) {
		c.Output = ""
	}
}

func slashed(p string) string {
	if p == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(p, `\`, "/"))
}

// relative returns a path below root without root, and any other as it is.
func relative(root, p string) string {
	if root == "/" || !domain.Within(root, p) {
		return p
	}
	return cmp.Or(strings.TrimPrefix(p[len(root):], "/"), ".")
}

// Steps returns all steps with the given head, in order.
func (p *Project) Steps(head string) []*Step { return p.byHead[head] }

// Like returns all steps with the signature of one, in order.
func (p *Project) Like(s *Step) []*Step { return p.bySignature[s.Signature] }

// Heads returns the heads of all steps, sorted.
func (p *Project) Heads() []string {
	heads := make([]string, 0, len(p.byHead))
	for head := range p.byHead {
		heads = append(heads, head)
	}
	slices.Sort(heads)
	return heads
}

// Has reports whether the call printed the cause.
func (c *Call) Has(cause string) bool { return slices.Contains(c.Causes, cause) }

// Work returns the call's steps that do more than look at or edit files. The caller must not change them.
func (c *Call) Work() []*Step { return c.work }
