package cost

import (
	"slices"
	"time"

	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Recurring prices a project's repeated failures, and the corrections among its findings. Lessons are those that stand.
func Recurring(p *observe.Project, failures []fix.Repeat, findings []domain.Finding, lessons []domain.Lesson) []domain.Recurring {
	b := book{sessions: map[domain.Ref]*observe.Session{}, logs: map[*observe.Session]*log{}, roots: map[string]int{}}
	for _, s := range p.Sessions {
		if b.sessions[s.Ref] = s; b.roots[s.Root] == 0 {
			b.roots[s.Root] = len(b.roots) + 1
		}
	}
	all := []domain.Recurring{}
	for _, f := range failures {
		all = append(all, b.failure(f))
	}
	for _, f := range findings {
		if said := b.statements(f); observe.CountRoots(said) >= threshold.Sessions {
			all = append(all, b.correction(f, said, lessons))
		}
	}
	price(b.stretches)
	for i := range all {
		slices.SortStableFunc(all[i].Occurrences, func(a, b domain.Occurrence) int { return a.Time.Compare(b.Time) })
		total := Sum(all[i].Occurrences)
		all[i].Sessions, all[i].Seconds = total.Sessions, int(total.Spent.Round(time.Second).Seconds())
	}
	return all
}

// book collects the stretches of one project.
type book struct {
	sessions  map[domain.Ref]*observe.Session
	logs      map[*observe.Session]*log
	roots     map[string]int
	stretches []stretch
}

func (b *book) logOf(s *observe.Session) *log {
	if b.logs[s] == nil {
		b.logs[s] = newLog(s)
	}
	return b.logs[s]
}

// enter fills in the i-th occurrence of r, which began at a moment and ended at the event of an index.
func (b *book) enter(r *domain.Recurring, i int, at observe.Moment, to int, cured bool) {
	l := b.logOf(at.Session)
	r.Occurrences[i] = domain.Occurrence{Session: b.roots[l.Root], Time: at.Time, Cured: cured}
	b.stretches = append(b.stretches, stretch{l, l.index[at.Event], to, &r.Occurrences[i]})
}

func (b *book) failure(f fix.Repeat) domain.Recurring {
	r := domain.Recurring{Cause: f.Cause, Lessons: f.Lessons, Occurrences: make([]domain.Occurrence, len(f.Failures))}
	for i, failure := range f.Failures {
		c, l := failure.Call, b.logOf(failure.Call.Session)
		from := l.index[c.Event]
		to := l.nextStep(from)
		if failure.Next != nil && l.staysOn(from, l.index[failure.Next.Event]) {
			to = l.index[failure.Next.Event]
		}
		b.enter(&r, i, c.Moment, to, failure.Cured)
		if !c.Time.Before(r.Time) {
			r.Latest, r.Command, r.Time = c.Evidence(domain.Failure), c.Script, c.Time
		}
	}
	return r
}

// staysOn reports whether so little happened between two events that it can all be put down to the first.
// Otherwise the agent moved on to other work, and only happened to run the command again.
func (l *log) staysOn(from, to int) bool {
	const mostActions, mostPrompts = 12, 1
	actions, prompts := 0, 0
	for i := from + 1; i < to; i++ {
		kind := l.Events[i].Type
		actions, prompts = actions+one(isAction(kind)), prompts+one(kind == adapter.PromptEvent)
	}
	return actions <= mostActions && prompts <= mostPrompts
}

// nextStep returns the index of the first event after another that is not only a count of tokens, or else of the last event.
func (l *log) nextStep(after int) int {
	next := min(after+1, len(l.Events)-1)
	for next < len(l.Events)-1 && l.Events[next].Type == adapter.UsageEvent {
		next++
	}
	return next
}

// statements returns the prompts in which a finding's correction was typed.
func (b *book) statements(f domain.Finding) (said []observe.Moment) {
	for _, e := range f.Corrections {
		for _, prompt := range b.sessions[domain.Ref{Agent: e.Agent, ID: e.Trajectory}].Prompts {
			if prompt.Event == e.Event {
				said = append(said, prompt.Moment)
			}
		}
	}
	return said
}

func (b *book) correction(f domain.Finding, said []observe.Moment, lessons []domain.Lesson) domain.Recurring {
	r := domain.Recurring{Correction: true, Cause: f.Quote, Occurrences: make([]domain.Occurrence, len(said))}
	for i, at := range said {
		l := b.logOf(at.Session)
		from := l.index[at.Event]
		to := l.complied(from)
		if len(l.Events[from].Text) > 2*len(f.Quote) { // what follows is mostly other work
			to = from
		} else if !l.staysOn(from, to) {
			to = l.nextStep(from)
		}
		b.enter(&r, i, at, to, true)
		r.Latest, r.Time = at.Evidence(domain.Statement), at.Time
	}
	for _, l := range lessons {
		// A writer words a rule anew, so its line is known by its evidence.
		cites := l.Modelled() && slices.ContainsFunc(l.Evidence, func(e domain.Evidence) bool { return slices.Contains(f.Corrections, e) })
		if l.ID == f.Lesson.ID || cites {
			r.Lessons = append(r.Lessons, l.ID)
		}
	}
	return r
}

// complied returns the index of the event by which the agent had acted on a correction: its first edit, or its first
// command that did some work and passed, or else the end of its turn. Words said before the agent had done anything cost nothing.
func (l *log) complied(prompt int) int {
	if !slices.ContainsFunc(l.Events[:prompt], func(e domain.Event) bool { return isAction(e.Type) }) {
		return prompt
	}
	end := prompt
	for end+1 < len(l.Events) && l.Events[end].Type != adapter.EditEvent && l.Events[end+1].Type != adapter.PromptEvent {
		end++
	}
	for _, c := range l.Calls {
		if at := l.index[c.Event]; at > prompt && c.Passed && slices.ContainsFunc(c.Steps, func(s *observe.Step) bool { return !s.Reads() }) {
			return min(at, end)
		}
	}
	return end
}

func isAction(kind adapter.EventType) bool {
	return kind == adapter.CommandEvent || kind == adapter.EditEvent || kind == adapter.ToolEvent
}

// ActivityOf lists when a project's sessions ended and its commands failed.
func ActivityOf(p *observe.Project) (a domain.Activity) {
	unix := func(times ...time.Time) int64 {
		for _, t := range times {
			if !t.IsZero() {
				return t.Unix()
			}
		}
		return 0
	}
	ends := map[domain.Ref]int64{}
	for _, s := range p.Sessions {
		root := domain.Ref{Agent: s.Agent, ID: s.Root}
		ends[root] = max(ends[root], unix(s.End.Time))
		for _, i := range s.Failures {
			a.Failures = append(a.Failures, unix(s.Events[i].Time, s.Started))
		}
	}
	for _, end := range ends {
		a.Sessions = append(a.Sessions, end)
	}
	slices.Sort(a.Sessions)
	return a
}
