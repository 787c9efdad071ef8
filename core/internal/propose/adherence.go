package propose

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
)

// Verdict says whether the commands after a load matched the skill's. A later one outweighs an earlier.
type Verdict int

// The verdicts.
const (
	// None is for a session that did none of the work that the skill has commands for.
	None Verdict = iota
	Strayed
	Followed
)

// Activation is one root trajectory's use of a skill that has commands.
type Activation struct {
	Skill   string
	Time    time.Time
	Verdict Verdict
	// Evidence is the command that gave the verdict, or else the load.
	Evidence domain.Evidence
}

// Activations judges each root's first load of each of knack's skills. Loaded returns what a load showed the agent.
func Activations(p *observe.Project, loaded func(domain.Event) Skill) []Activation {
	type rootOf struct{ agent, root string }
	families := map[rootOf][]*observe.Session{}
	for _, s := range p.Sessions {
		families[rootOf{s.Agent, s.Root}] = append(families[rootOf{s.Agent, s.Root}], s)
	}
	commandsOf := commandReader(p, loaded)
	type use struct {
		rootOf
		skill string
	}
	var all []Activation
	seen := map[use]bool{}
	for _, s := range p.Sessions {
		root := rootOf{s.Agent, s.Root}
		for _, e := range s.Loads {
			if !e.IsMarked() || seen[use{root, e.Name}] {
				continue
			}
			seen[use{root, e.Name}] = true
			commands := commandsOf(e.Event)
			if len(commands) == 0 {
				continue
			}
			a := Activation{Skill: e.Name, Time: e.Time, Evidence: observe.Moment{Session: s, Event: e.ID}.Evidence("")}
			if a.Time.IsZero() {
				a.Time = s.Started
			}
			for _, call := range callsAfter(s, e.After, a.Time, families[root]) {
				if v := judge(call, commands); v > a.Verdict {
					a.Verdict, a.Evidence = v, call.Evidence("")
				}
			}
			all = append(all, a)
		}
	}
	return all
}

// commandReader returns a function that gives the commands of a loaded skill. It reads each version once.
func commandReader(p *observe.Project, loaded func(domain.Event) Skill) func(domain.Event) []command {
	programs := sync.OnceValue(func() map[string]bool {
		programs := map[string]bool{}
		for _, head := range p.Heads() {
			for _, s := range p.Steps(head) {
				if isWork(s) {
					programs[s.Program()] = true
				}
			}
		}
		return programs
	})
	read := map[[3]string][]command{}
	return func(load domain.Event) []command {
		key := [3]string{load.Name, load.SHA, load.Text}
		if _, ok := read[key]; !ok {
			read[key] = loaded(load).commands(programs())
		}
		return read[key]
	}
}

// callsAfter returns a session's calls from one of them on, and those of its family from that time on.
func callsAfter(s *observe.Session, first int, at time.Time, family []*observe.Session) []*observe.Call {
	var calls []*observe.Call
	for _, member := range family {
		for _, c := range member.Calls {
			if (member == s && c.Index >= first) || (member != s && !c.Time.Before(at)) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// judge lets an agent leave out a flag or a variable as long as the command works: many are only for when it does not.
func judge(call *observe.Call, commands []command) Verdict {
	verdict := None
	for _, s := range work(call) {
		task := s.Task()
		for _, c := range commands {
			switch {
			case c.names(s) && (!call.Failed || subset(c.options, optionsOf(s))):
				return Followed
			case c.names(s), task == c.task && (task.Checks() || task == observe.Build):
				verdict = Strayed
			}
		}
	}
	return verdict
}

const (
	lowAdherence, fewestVerdicts  = 0.5, 10
	mostlyIdle, fewestActivations = 0.8, 20
)

// Retirements proposes to retire the skills that agents load and do not follow, at most once each.
func Retirements(activations []Activation) []Proposal {
	bySkill := map[string][]Activation{}
	for _, a := range slices.SortedStableFunc(slices.Values(activations), func(a, b Activation) int { return b.Time.Compare(a.Time) }) {
		bySkill[a.Skill] = append(bySkill[a.Skill], a)
	}
	var proposals []Proposal
	for _, skill := range slices.Sorted(maps.Keys(bySkill)) {
		cited := map[Verdict][]domain.Evidence{}
		for _, a := range bySkill[skill] {
			cited[a.Verdict] = append(cited[a.Verdict], a.Evidence)
		}
		loads, idle, followed := len(bySkill[skill]), len(cited[None]), len(cited[Followed])
		p := Proposal{Skill: skill}
		switch verdicts := loads - idle; {
		case verdicts >= fewestVerdicts && rate(followed, verdicts) < lowAdherence:
			p.Signal, p.Metric, p.SampleSize, p.Evidence = AdherenceLow, rate(followed, verdicts), verdicts, cited[Strayed]
			p.Confidence = beyond(p.Metric, lowAdherence, verdicts)
			p.Reason = reason("Only %d of the %d sessions that loaded it and did its work used its commands", followed, verdicts)
		case loads >= fewestActivations && rate(idle, loads) > mostlyIdle:
			p.Signal, p.Metric, p.SampleSize, p.Evidence = NeverFollowed, rate(idle, loads), loads, cited[None]
			p.Confidence = beyond(p.Metric, mostlyIdle, loads)
			p.Reason = reason("%d of the %d sessions that loaded it did none of the work that it has commands for", idle, loads)
		default:
			continue
		}
		p.Evidence = p.Evidence[:min(len(p.Evidence), maxEvidence)]
		proposals = append(proposals, p)
	}
	return proposals
}
