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
	b := book{sessions: map[domain.Ref]*observe.Session{}, roots: map[string]int{}}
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
	price(b.charges)
	for i := range all {
		slices.SortStableFunc(all[i].Occurrences, func(a, b domain.Occurrence) int { return a.Time.Compare(b.Time) })
		total := Sum(all[i].Occurrences)
		all[i].Sessions, all[i].Seconds = total.Sessions, int(total.Spent.Round(time.Second).Seconds())
	}
	return all
}

// book collects the charges of one project.
type book struct {
	sessions map[domain.Ref]*observe.Session
	roots    map[string]int
	charges  []*charge
}

// enter fills in the i-th occurrence of r, which began at a moment.
func (b *book) enter(r *domain.Recurring, i int, at observe.Moment, begun start, cured bool) {
	r.Occurrences[i] = domain.Occurrence{Session: b.roots[at.Session.Root], Time: at.Time, Cured: cured}
	b.charges = append(b.charges, &charge{start: begun, session: at.Session, occurrence: &r.Occurrences[i]})
}

func (b *book) failure(f fix.Repeat) domain.Recurring {
	r := domain.Recurring{Cause: f.Cause, Lessons: f.Lessons, Occurrences: make([]domain.Occurrence, len(f.Failures))}
	for i, failure := range f.Failures {
		c, begun := failure.Call, start{from: failure.Call.Position()}
		if failure.Next != nil {
			begun.next, begun.retried = failure.Next.Position(), true
		}
		b.enter(&r, i, c.Moment, begun, failure.Cured)
		if !c.Time.Before(r.Time) {
			r.Latest, r.Command, r.Time = c.Evidence(domain.Failure), c.Script, c.Time
		}
	}
	return r
}

// end returns the index of the last event of the stretch that has a start.
func (l *log) end(s start) int {
	to, reached := s.next, s.retried
	if s.corrects {
		if len(l.events[s.from].Text) > 2*s.quoted { // what follows is mostly other work
			return s.from
		}
		to, reached = l.complied(s.from), true
	}
	if reached && l.staysOn(s.from, to) {
		return to
	}
	return l.nextStep(s.from)
}

// staysOn reports whether so little happened between two events that it can all be put down to the first.
// Otherwise the agent moved on to other work, and only happened to run the command again.
func (l *log) staysOn(from, to int) bool {
	const mostActions, mostPrompts = 12, 1
	actions, prompts := 0, 0
	for i := from + 1; i < to; i++ {
		kind := l.events[i].Type
		actions, prompts = actions+one(isAction(kind)), prompts+one(kind == adapter.PromptEvent)
	}
	return actions <= mostActions && prompts <= mostPrompts
}

// nextStep returns the index of the first event after another that is not only a count of tokens, or else of the last event.
func (l *log) nextStep(after int) int {
	next := min(after+1, len(l.events)-1)
	for next < len(l.events)-1 && l.events[next].Type == adapter.UsageEvent {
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
		b.enter(&r, i, at, start{from: at.Position(), corrects: true, quoted: len(f.Quote)}, true)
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
	if !slices.ContainsFunc(l.events[:prompt], func(e domain.Event) bool { return isAction(e.Type) }) {
		return prompt
	}
	end := prompt
	for end+1 < len(l.events) && l.events[end].Type != adapter.EditEvent && l.events[end+1].Type != adapter.PromptEvent {
		end++
	}
	for _, c := range l.Calls {
		if at := c.Position(); at > prompt && c.Passed && slices.ContainsFunc(c.Steps, func(s *observe.Step) bool { return !s.Reads() }) {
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
		for _, failure := range s.Failures {
			a.Failures = append(a.Failures, unix(failure.Time, s.Started))
		}
	}
	for _, end := range ends {
		a.Sessions = append(a.Sessions, end)
	}
	slices.Sort(a.Sessions)
	return a
}
