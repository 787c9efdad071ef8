// Package distill mines lessons from a project's runs with no model, and writes
// skills from them. It does no I/O, and its results do not depend on the order
// in which runs arrived. docs/how-it-learns.md explains the method.
package distill

import (
	"slices"
	"sync"
	"time"

	"github.com/knack/knack/core/internal/distill/check"
	"github.com/knack/knack/core/internal/distill/fix"
	"github.com/knack/knack/core/internal/distill/guard"
	"github.com/knack/knack/core/internal/distill/objection"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/pitfall"
	"github.com/knack/knack/core/internal/distill/procedure"
	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/distill/rule"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Version grows whenever the same runs could give other lessons, observations or digests, so that projects are mined again.
const Version = 7

// Observed is a project, ready to be mined.
type Observed struct {
	project    *observe.Project
	objections objection.List
	fixes      *fix.Miner
}

// Observe reads the runs of the project that has the given name. Now is the present time.
func Observe(name string, runs []domain.Run, now time.Time) *Observed {
	return Prepare(observe.New(name, runs, now))
}

// Prepare readies a project for the miners.
func Prepare(p *observe.Project) *Observed {
	objections := objection.Find(p)
	return &Observed{p, objections, fix.NewMiner(p, objections)}
}

// Project returns the sessions and commands that lessons are mined from.
func (o *Observed) Project() *observe.Project { return o.project }

// Findings returns all that the miners find in the project. Documented is the text of its own instructions to agents.
func (o *Observed) Findings(documented string) []domain.Finding {
	var rules, pitfalls, recipes []domain.Finding
	var miners sync.WaitGroup
	doc := newDocument(documented)
	miners.Go(func() { rules = rule.Findings(o.project) })
	miners.Go(func() { pitfalls = pitfall.Findings(o.project) })
	miners.Go(func() {
		recipes = recipe.Findings(o.project, o.objections, func(command string) bool { return doc.shows(command, domain.Lesson{}) })
	})
	fixes, procedures := o.fixes.Findings(), procedure.Findings(o.project, o.refutes)
	miners.Wait()
	dropRepeatedRecipes(recipes, domain.LessonsOf(slices.Concat(fixes, rules, procedures)))
	findings := slices.Concat(fixes, recipes, pitfalls, rules, procedures)
	for i, f := range findings {
		if f.Guard == "" && doc.gives(f.Lesson) {
			findings[i].Guard = guard.Documented
		}
	}
	return findings
}

// Checker returns what tests lines against the project's sessions and findings.
func (o *Observed) Checker(findings []domain.Finding, documented string) *check.Checker {
	return check.New(check.Source{Project: o.project, Fixes: o.fixes, Objections: o.objections, Findings: findings, Documented: documented})
}

// refutes reports whether the person has objected to a head, or it has only failed in the latest sessions that ran it.
func (o *Observed) refutes(head string) bool {
	failing := observe.Roots{}
	for _, s := range slices.Backward(o.project.Steps(head)) {
		if s.Passed() {
			break
		}
		failing[s.Call.Session.Family()] = true
	}
	return len(failing) >= threshold.FailingSessions || o.objections.Against(observe.EndOfTime, head)
}

// Recognise reads one command, so that a fix for its failure can be found. An empty status is an unknown one.
func Recognise(command, output string, status adapter.Status) observe.Failure {
	return observe.Recognise(command, output, status)
}

// Match is a failure that already had a fix.
type Match = fix.Match

// Replay matches each failure against the allowed fixes that were known before its session began.
// A written fix takes the place of a mined one for the same failure.
func (o *Observed) Replay(written []domain.Lesson, allow func(domain.Lesson) bool) (domain.Replay, []Match) {
	return o.fixes.Replay(written, allow)
}

// ReplayHints returns the hints that sessions would have had from those same fixes.
func (o *Observed) ReplayHints(written []domain.Lesson, allow func(domain.Lesson) bool) (domain.HintReplay, []Match) {
	return o.fixes.ReplayHints(written, allow)
}

// Recurring returns the failures that several roots met, with those of the lessons that answer each.
func (o *Observed) Recurring(lessons []domain.Lesson) []fix.Repeat {
	return o.fixes.Recurring(lessons)
}

// Failed reports whether an event is a failed command, by the one definition: [observe.Failed].
func Failed(e domain.Event) bool { return observe.Failed(e) }
