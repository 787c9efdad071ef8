// Package writing is the use case that turns a project's findings into the lessons of its skills.
// The built-in writer words what it is sure of. A model's reply to the dossier takes the place of
// that, and the lines of both pass the same check.
package writing

import (
	"path"
	"slices"
	"time"

	"github.com/knack/knack/core/internal/checkout"
	"github.com/knack/knack/core/internal/distill"
	"github.com/knack/knack/core/internal/distill/check"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/verify"
)

// Input is all that a project's lessons depend on.
type Input struct {
	domain.Project
	Runs []domain.Run
	Now  time.Time
	// Checkouts are the project's top folders on this machine, and Documented is what they already tell agents.
	Checkouts  []string
	Documented string
	// Notes are what writers have made of it so far.
	Notes domain.Notes
	// Rejects reports whether the person has refused a lesson, in any wording.
	Rejects func(domain.Lesson) bool
	// Event looks up an event that a lesson cites.
	Event func(domain.Evidence) (domain.Event, bool)
}

// Project is a mined project. Its Notes change as replies are taken, and the caller stores them.
type Project struct {
	Input
	Observed *distill.Observed
	// Findings hold all that the miners found, each with the guard that dropped it, if one did.
	Findings []domain.Finding

	checker *check.Checker
	// needs holds what the lessons that were checked rely on in a checkout, and whether that is gone.
	needs map[domain.Need]bool
}

// Mine counts what a project's runs show, and checks each line of the built-in writer's.
func Mine(in Input) *Project {
	p := &Project{Input: in, Observed: distill.Observe(in.Name, in.Runs, in.Now), needs: map[domain.Need]bool{}}
	if in.ID != "" { // the runs that have no project give no lessons
		p.Findings = p.Observed.Findings(in.Documented)
	}
	p.checker = p.Observed.Checker(p.Findings, in.Documented)
	for i, f := range p.Findings {
		switch {
		case f.Guard != "":
		case verify.Lesson(f.Lesson, in.Event).Refused():
			p.Findings[i].Guard = guard.Unverified
		case p.isGone(f.Lesson):
			p.Findings[i].Guard = guard.GoneFromCheckout
		}
	}
	return p
}

// Recheck tests a lesson that was made earlier. It returns the guard that withdraws it, or else the lesson as it stands now.
func (p *Project) Recheck(l domain.Lesson) (domain.Lesson, domain.Guard) {
	if p.Rejects(l) {
		return l, guard.Rejected
	}
	if verify.Written(l, p.Event).Refused() {
		return l, guard.Unverified
	}
	l, g := p.checker.Standing(l)
	if g == "" && p.isGone(l) {
		g = guard.GoneFromCheckout
	}
	return l, g
}

// isGone reports whether the checkouts show that a script, a task or a path of the lesson's no longer exists.
func (p *Project) isGone(l domain.Lesson) bool {
	if len(p.Checkouts) == 0 {
		return false
	}
	var needs []domain.Need
	for _, file := range p.checker.Paths(l) {
		needs = append(needs, domain.Need{Path: file})
	}
	for _, file := range p.checker.Inputs(l) {
		// Where its whole folder is missing, that may be one which a run makes.
		if !checkout.Lacks(p.Checkouts, domain.Need{Path: path.Dir(file)}) {
			needs = append(needs, domain.Need{Path: file})
		}
	}
	for _, command := range l.Commands {
		for _, c := range p.checker.Steps(command) {
			needs = append(needs, checkout.Needs(c.Dir, c.Words)...)
		}
	}
	gone := false
	for _, need := range needs {
		if _, known := p.needs[need]; !known {
			p.needs[need] = checkout.Lacks(p.Checkouts, need)
		}
		gone = gone || p.needs[need]
	}
	return gone
}

// Reliance returns what the checked lessons rely on in the checkouts: what is there, and what is gone.
func (p *Project) Reliance() (r domain.Reliance) {
	for need, gone := range p.needs {
		if gone {
			r.Gone = append(r.Gone, need)
		} else {
			r.There = append(r.There, need)
		}
	}
	slices.SortFunc(r.Gone, domain.CompareNeeds)
	slices.SortFunc(r.There, domain.CompareNeeds)
	return r
}

// Changed reports whether something that lessons relied on has gone from the checkouts, or has come back.
func Changed(r domain.Reliance, checkouts []string) bool {
	lacks := func(need domain.Need) bool { return checkout.Lacks(checkouts, need) }
	return slices.ContainsFunc(r.There, lacks) || slices.ContainsFunc(r.Gone, func(need domain.Need) bool { return !lacks(need) })
}
