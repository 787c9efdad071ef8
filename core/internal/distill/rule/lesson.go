package rule

import (
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

// Convention is the Task of a rule that goes with no one kind of command.
const Convention = "convention"

// occasions say when the manner of each thing applies.
var occasions = map[string]string{
	"commit": "When you commit", "pr": "When you open a pull request", "branch": "When you start a change", "issue": "When you file an issue",
}

// lesson words a wish that passed every guard. A stated rule has no subject, a reminder's is its chore,
// and a manner's is the thing that is asked for.
func (w wish) lesson(evidence []domain.Evidence) domain.Lesson {
	l := w.support.Lesson(domain.Rule, w.key...)
	l.Quote, l.Task, l.Evidence = w.Quote, taskOf(w.Quote), evidence
	l.Text = "“" + skillmd.Prose(w.Quote) + "”"
	switch {
	case w.Remedy != "":
		l.Text, l.Task, l.Remedy = occasions[w.Subject]+": "+l.Text, string(observe.Commit), w.Remedy
	case w.Subject != "":
		l.Text = "With a change that calls for it, and without being asked: " + l.Text
	}
	return l
}

var opening = lazy.MustCompile(`(?i)^(?:(?:ok(?:ay)?|no[,:!]|nope|yes|yeah|oh|hmm|and|also|but|so|btw|again)[,:!\s-]+)+`)

// quoteOf returns a sentence without what leads up to it, and without a row of exclamation marks.
func quoteOf(sentence string) string {
	sentence = noteDownAfter.ReplaceAllString(sentence, "")
	if obliges.MatchString(normal(noteDown.ReplaceAllString(sentence, ""))) {
		sentence = noteDown.ReplaceAllString(sentence, "")
	}
	if strings.HasSuffix(sentence, "!!") {
		sentence = strings.TrimRight(sentence, "!")
	}
	return opening.ReplaceAllString(sentence, "")
}

var (
	aboutChecks  = lazy.MustCompile(`(?i)\b(?:tests?|lint\w*)\b`)
	aboutCommits = lazy.MustCompile(`(?i)\b(?:commit\w*|push\w*|branch\w*|rebase|merge|prs?|pull requests?|changelog|release)\b`)
)

// taskOf puts a rule in the skill that will be open when it matters.
func taskOf(quote string) string {
	switch {
	case aboutChecks.MatchString(quote):
		return string(observe.Test)
	case aboutCommits.MatchString(quote):
		return string(observe.Commit)
	}
	return Convention
}
