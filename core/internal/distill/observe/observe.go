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

	"github.com/knack/knack/core/internal/distill/codec"
	"github.com/knack/knack/core/internal/distill/sift"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/parallel"
	"github.com/knack/knack/sdk/adapter"
)

// Project is all that was observed in one project.
type Project struct {
	Name string
	// Sessions are in the order in which they began.
	Sessions []*Session

	byHead, bySignature map[string][]*Step
	heads               []string
	edited              func() (Tally, int)
	answers             *sift.Answers
	// families holds the sessions of each root, in the order in which the roots began.
	families [][]*Session
	// starts holds when each root began, and days each day with a session, in order.
	starts, days []time.Time
}

// Session is one trajectory. It was either read from its events, or restored from its digest.
type Session struct {
	domain.Trajectory
	// Setting names the agent and the home folder. What fails in one setting may work in another.
	Setting string
	Calls   []*Call
	Prompts []Prompt
	Edits   []Edit
	// Failures are the events that are [Failed]. Each has its own time, which may be none.
	Failures []Moment
	// Loads are the skills that its agent loaded, and Offered the names of those that it could have.
	Loads   []Load
	Offered []string
	// End is the moment after its last event.
	End Moment

	// observed holds the analyses of its texts, if it was read from its events.
	observed *domain.Observations
	// family is the place of its root among the project's.
	family int
	// floor is the time of the earliest call in it or in any later session.
	floor time.Time
	// grammar is a hash of how the project has its commands read.
	grammar uint64
	// latest is the latest time in its log, even if that lies in the future.
	latest         time.Time
	hasFutureTimes bool
	telling
	log  log
	memo codec.Memo
}

// Load is the event in which an agent loaded a skill.
type Load struct {
	domain.Event
	// After is the number of calls that came before it.
	After int

	own bool
}

// IsMarked reports whether the load shows which version of one of knack's skills it was.
func (l *Load) IsMarked() bool { return l.SHA != "" && !l.own }

// Moment is an event's place among the evidence.
type Moment struct {
	Session *Session
	Event   string
	Time    time.Time
	// Guided says that the agent may only have been doing as it was told.
	Guided bool

	at int32
}

// Position returns the number of the session's events that came before the moment.
func (m Moment) Position() int { return int(m.at) }

// Observed returns what is known of the session's texts.
func (m Moment) Observed() *domain.Observations {
	if m.Session == nil {
		return nil
	}
	return m.Session.observed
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

	Script, Description   string
	Steps                 []*Step
	Escalated, PowerShell bool
	Duration              time.Duration
	Status                adapter.Status
	// At most one is set. Neither is for a call that was stopped, or that hid how some of its work ended.
	// Failed is set only for a failure that can be mined: one of the call's work, or of the shell.
	Passed, Failed bool
	// Causes are the errors that a failed call printed.
	Causes []string

	// output is read through [Call.Output]. Kept says where it is, in a session that came from its digest.
	output string
	kept   keeping
	// refusesOption says that the output has [OptionRefused].
	refusesOption, refuted bool
	work                   []*Step
	lines                  []string // once they have been asked for
	splitting              sync.Once
}

// New observes runs, in whatever order they come. Now is the present time.
func New(name string, runs []domain.Run, now time.Time) *Project {
	r, sessions := NewReader(now), make([]*Session, len(runs))
	parallel.For(len(runs), func(i int) { sessions[i] = r.Read(runs[i]) })
	return Join(name, sessions, "")
}

// Alone observes one run. With no other sessions to show which words are sub-commands, it takes all that may be for such.
// Otherwise `git commit` and `git status` would be one command.
func Alone(run domain.Run, now time.Time) *Session {
	return join("", []*Session{NewReader(now).Read(run)}, "", nil).Sessions[0]
}

// Join makes a project of the sessions of one [Reader], in whatever order they come. It adds to each session what depends on
// the others, so they can be joined only once. Digest is the project's last [Project.Digest], if there is one.
func Join(name string, sessions []*Session, digest string) *Project {
	return join(name, sessions, digest, (*Project).cutHeads)
}

func join(name string, sessions []*Session, digest string, cutHeads func(*Project, []*Invocation)) *Project {
	p := &Project{Name: name, Sessions: slices.Clone(sessions)}
	slices.SortFunc(p.Sessions, func(a, b *Session) int { return domain.CompareStart(a.Trajectory, b.Trajectory) })
	p.indexTime()
	p.learnGrammar(cutHeads)
	p.handDown()
	parallel.For(len(p.Sessions), func(i int) {
		s := p.Sessions[i]
		s.grammar = s.hashGrammar()
		for _, c := range s.Calls {
			c.Guided = c.wasTold()
		}
		s.markOrdered()
	})
	p.openAnswers(digest)
	p.edited = sync.OnceValues(p.countEdits)
	return p
}

// Families returns the sessions of each root.
func (p *Project) Families() [][]*Session { return p.families }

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

// Heads returns the heads of all steps, sorted. The caller must not change them.
func (p *Project) Heads() []string { return p.heads }

// Has reports whether the call printed the cause.
func (c *Call) Has(cause string) bool { return slices.Contains(c.Causes, cause) }

// Work returns the call's steps that do more than look at or edit files. The caller must not change them.
func (c *Call) Work() []*Step { return c.work }

// Family returns the place of the session's root in [Project.Families].
func (s *Session) Family() int { return s.family }
