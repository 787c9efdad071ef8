package distill

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/knack/knack/core/internal/distill/advice"
	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/rule"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// RulesTopic returns the topic of a new skill for dictated rules, with a name that is not taken. An empty project stands for all.
func RulesTopic(project string, ofTeam bool, taken func(name string) bool) domain.Topic {
	const longest = 60 // which leaves room for a number
	project = cmp.Or(project, "every project")
	whose, base := "user's", Slug("rules for "+cmp.Or(Slug(project), "this project"))
	if ofTeam {
		whose, base = "team's", "team-"+base
	}
	base = Slug(base[:min(len(base), longest)])
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	description := "The " + whose + " standing rules for " + strings.NewReplacer("<", "", ">", "").Replace(project) + ". Use before you change anything or run any command."
	return domain.Topic{Key: domain.RulesTopic, Name: name, Description: skillmd.Inert(description)}
}

// writeRules returns the skill that lists dictated rules.
func writeRules(name string, topic domain.Topic) skillmd.Doc {
	var body strings.Builder
	body.WriteString("# Standing rules\n")
	section(&body, "", lines(topic.Lessons))
	return skillmd.Doc{Name: name, Description: topic.Description, Body: body.String()}
}

// BearsOut returns the prompt in which the person typed a rule that an agent has proposed, if they did.
func (o *Observed) BearsOut(text string) (domain.Evidence, bool) {
	return rule.BearsOut(o.project, text)
}

// Broken returns the commands that the rules among some lessons forbid, and that agents keep running.
func (o *Observed) Broken(lessons []domain.Lesson) (broken []domain.BrokenRule) {
	for _, l := range lessons {
		if l.Kind == domain.Rule {
			broken = append(broken, rule.Broken(o.project, l)...)
		}
	}
	return broken
}

// Foreseeable returns the IDs of the fixes whose failure can be told from the command alone.
func (o *Observed) Foreseeable(lessons []domain.Lesson) (ids []string) {
	for _, l := range lessons {
		if l.Kind == domain.Fix && advice.Of(l).IsFounded(o.project, observe.EndOfTime) {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

// Foresee returns a test of whether a script, run in the folder cwd of the checkout at root, would meet a fix's failure.
func Foresee(script, root, cwd string) func(fix domain.Lesson) bool {
	steps := observe.StepsOf(script, root, cwd)
	return func(fix domain.Lesson) bool { return advice.Of(fix).Fits(steps) }
}

// ReplayAdvice counts the advice that sessions would have had from the fixes that [Observed.Replay] knows.
func (o *Observed) ReplayAdvice(written []domain.Lesson, allow func(domain.Lesson) bool) domain.AdviceReplay {
	return o.fixes.ReplayAdvice(written, allow)
}
