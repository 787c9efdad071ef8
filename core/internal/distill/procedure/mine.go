package procedure

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/runnable"
	"github.com/knack/knack/core/internal/skillmd"
)

// procedure is a finding: the runs of one sequence of shapes, in order.
type procedure struct {
	key     string
	runs    [][]step
	support observe.Support
}

// Findings returns the sequences of commands that recur with an argument that varies, the longest first.
// A sequence that shares its own work with a longer one is left out.
func Findings(p *observe.Project, refuted func(head string) bool) []domain.Finding {
	var findings []domain.Finding
	taken, dropped := map[string]bool{}, map[string]bool{}
	for _, found := range recurring(p) {
		steps := found.runs[0]
		if slices.ContainsFunc(steps, func(s step) bool { return taken[s.Head] }) {
			continue
		}
		w, ok := found.workflow()
		if !ok {
			continue
		}
		f := domain.Finding{
			Claim:    domain.Claim{Kind: domain.Recipe, Subject: strings.Join(w.Commands, ", "), Remedy: runnable.File},
			Sessions: found.support.Roots, Evidence: found.evidence(), Guard: found.failedGuard(p, refuted),
		}
		if head := lead(steps).Head; f.Guard != "" {
			if !dropped[head] {
				findings, dropped[head] = append(findings, f), true
			}
			continue
		}
		f.Lesson = found.lesson(w)
		findings = append(findings, f)
		for _, s := range steps {
			taken[s.Head] = weight(s) > checks
		}
	}
	return findings
}

func (p procedure) failedGuard(project *observe.Project, refuted func(head string) bool) domain.Guard {
	steps := p.runs[0]
	switch {
	case slices.ContainsFunc(steps, func(s step) bool { return refuted(s.Head) }):
		return guard.Objected
	case !p.isUsual(project):
		return guard.NotTheUsual
	case slices.ContainsFunc(steps, func(s step) bool { return weight(s) > common && s.Program() != "git" && !recipe.HasName(s.Head) }):
		return guard.NoPurpose
	}
	return ""
}

// reading is what a command is to a workflow.
type reading struct {
	step
	// fits says that a workflow can have it.
	explores, fits bool
}

func readStep(s *observe.Step) (r reading) {
	if r.explores = explores(s); !r.explores && !edits(s) {
		r.step, r.fits = newStep(s)
	}
	return r
}

// stretches returns the steps of a session that passed one after another. What a
// workflow could not do ends a stretch: an edit, a prompt, or a step that needs a shell.
func stretches(s *observe.Session, read func(*observe.Step) reading) [][]step {
	all := [][]step{nil}
	prompted := map[int]bool{}
	for _, p := range s.Prompts {
		prompted[p.After] = true
	}
	for i, c := range s.Calls {
		if (i > 0 && c.Edits != s.Calls[i-1].Edits) || prompted[i] {
			all = append(all, nil)
		}
		for _, seen := range c.Steps {
			r := read(seen)
			if r.explores || (c.Failed && !seen.Edits() && len(c.Work()) == 1) {
				continue
			}
			last := &all[len(all)-1]
			switch st := (step{seen, r.slots, r.shape}); {
			case !r.fits || !seen.Passed() || c.Refuted():
				all = append(all, nil)
			case len(*last) == 0 || !slices.Equal((*last)[len(*last)-1].slots, st.slots):
				*last = append(*last, st)
			}
		}
	}
	return all
}

// edits reports whether a step changes files as an editor would. Making a branch does not.
func edits(s *observe.Step) bool {
	return s.Edits() && (s.Program() != "git" || (!s.Has("-b") && !s.Has("-c")))
}

// recurring returns the sequences that have enough evidence, the longest first.
func recurring(p *observe.Project) []procedure {
	runs, read := map[string][][]step{}, observe.Once(readStep)
	for _, session := range p.Sessions {
		for _, stretch := range stretches(session, read) {
			for from, first := range stretch {
				shapes := []string{first.shape}
				for to := from + 1; to < min(len(stretch), from+threshold.ProcedureSteps); to++ {
					steps := stretch[from : to+1]
					// The same command again is another round, and what an agent was told to do is no evidence.
					if slices.ContainsFunc(steps[:len(steps)-1], func(s step) bool { return s.shape == stretch[to].shape && s.Program() != "git" }) ||
						first.Call.Guided || stretch[to].Call.Guided {
						break
					}
					shapes = append(shapes, stretch[to].shape)
					key := strings.Join(shapes, "\n")
					runs[key] = append(runs[key], steps)
				}
			}
		}
	}
	maps.DeleteFunc(runs, func(_ string, runs [][]step) bool { return len(runs) < threshold.Sessions })
	var found []procedure
	for _, key := range slices.Sorted(maps.Keys(runs)) {
		candidate := procedure{key: key, runs: runs[key]}
		if candidate.support = p.Support(candidate.moments(0)); candidate.support.Stands {
			found = append(found, candidate)
		}
	}
	slices.SortStableFunc(found, func(a, b procedure) int {
		return cmp.Or(cmp.Compare(len(b.runs[0]), len(a.runs[0])), cmp.Compare(b.support.Roots, a.support.Roots))
	})
	return found
}

// moments returns when each run took one of the steps.
func (p procedure) moments(step int) []observe.Moment {
	moments := make([]observe.Moment, len(p.runs))
	for i, run := range p.runs {
		moments[i] = run[step].Call.Moment
	}
	return moments
}

// isUsual reports whether at least half of the roots that had run the leading
// step by the last run did so in this way. Otherwise the steps met by chance.
func (p procedure) isUsual(project *observe.Project) bool {
	earlier := slices.DeleteFunc(slices.Clone(project.Steps(lead(p.runs[0]).Head)), func(s *observe.Step) bool {
		return !s.Passed() || explores(s) || s.Call.Guided || s.Call.Time.After(p.support.Last)
	})
	return threshold.Reaches(p.support.Roots, observe.CountRoots(observe.Moments(earlier)), threshold.ProcedureUsual)
}

// draft makes a parameter of each value that varies.
func (p procedure) draft() (d *draft, ok bool) {
	// Any agent checks and commits unaided. A procedure is the project's own work with an argument.
	// A check before or after that work is there by habit, and is no part of it.
	steps := p.runs[0]
	if weight(lead(steps)) <= checks || weight(steps[0]) == checks || weight(steps[len(steps)-1]) == checks {
		return nil, false
	}
	d = newDraft(p.runs[0])
	var slots []varying
	for i, s := range d.steps {
		for j := range s.slots {
			v := varying{step: i, slot: j}
			for _, run := range p.runs {
				v.values = append(v.values, run[i].slots[j].value)
			}
			if distinct := slices.Compact(slices.Sorted(slices.Values(v.values))); slices.ContainsFunc(distinct, ofOneMachine.MatchString) {
				return nil, false
			} else if len(distinct) > 1 || isWriting(v.values[0]) {
				slots = append(slots, v)
			}
		}
	}
	d.open(slots)
	own := slices.ContainsFunc(d.parameters, func(p parameter) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(p.steps)), func(i int) bool { return weight(d.steps[i]) > checks })
	})
	return d, own && len(d.parameters) <= threshold.ProcedureParameters
}

// workflow is false for a sequence that is not worth a file, or that the format would not take.
func (p procedure) workflow() (Workflow, bool) {
	d, ok := p.draft()
	if !ok {
		return Workflow{}, false
	}
	w, err := d.workflow(false)
	return w, err == nil && len(w.Heads) > 1
}

func (p procedure) evidence() []domain.Evidence {
	var evidence []domain.Evidence
	for i := range p.runs[0] {
		for _, e := range observe.Cite(domain.Pass, p.moments(i)) {
			if !slices.Contains(evidence, e) {
				evidence = append(evidence, e)
			}
		}
	}
	return evidence
}

func (p procedure) lesson(w Workflow) domain.Lesson {
	l, leading := p.support.Lesson(domain.Recipe, "procedure", p.key), lead(p.runs[0])
	l.Task, l.Program, l.Remedy = string(leading.Task()), leading.Head, runnable.File
	l.Commands, l.File, l.Evidence = w.Commands, domain.File{Path: runnable.File, Content: w.File}, p.evidence()
	shown := make([]string, len(w.Commands))
	for i, command := range w.Commands {
		shown[i] = skillmd.Code(command)
	}
	l.Text = "These steps go together: "
	if weight(leading) == releases {
		l.Task, l.Text = string(observe.Release), "When asked to release, run "
	}
	l.Text += strings.Join(shown, ", then ") + ". `knack skill run` runs them from " + skillmd.Code(runnable.File) + "."
	return l
}
