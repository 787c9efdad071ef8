package distill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/knack/knack/core/internal/distill/recipe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/skillmd"
)

// Write returns the skill for a topic of a project, or of the person if project is empty.
func Write(name, project string, topic domain.Topic) skillmd.Doc {
	if topic.Key == domain.RulesTopic {
		return writeRules(name, topic)
	}
	if topic.IsWritten() {
		return writeWritten(name, project, topic)
	}
	var commands, pitfalls, rules, closing []domain.Lesson
	for _, l := range topic.Lessons {
		switch {
		case l.Task == recipe.Closing:
			closing = append(closing, l)
		case l.Kind == domain.Pitfall && !l.Modelled():
			pitfalls = append(pitfalls, l)
		case l.Kind == domain.Rule:
			rules = append(rules, l)
		default:
			commands = append(commands, l)
		}
	}
	title := titleOf(project, topic)
	var body strings.Builder
	fmt.Fprintf(&body, "# %s\n", skillmd.Prose(strings.ToUpper(title[:1])+title[1:]))
	section(&body, "", byCommand(commands))
	section(&body, "Write it so that lint passes", lines(pitfalls))
	section(&body, "Do as the user asks", lines(rules))
	section(&body, "Before you call it done", lines(closing))
	return skillmd.Doc{Name: name, Description: cmp.Or(topic.Description, descriptionOf(project, topic)), Body: body.String()}
}

func section(body *strings.Builder, heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	if heading != "" {
		fmt.Fprintf(body, "\n## %s\n", heading)
	}
	fmt.Fprintf(body, "\n%s\n", strings.Join(lines, "\n"))
}

// byCommand orders recipes and fixes by task and by command: the main way to run it, its fixes below that, then its other ways.
func byCommand(lessons []domain.Lesson) []string {
	const main, fix, variant = 0, 1, 2
	rank := func(l domain.Lesson) int {
		switch {
		case l.Kind == domain.Fix:
			return fix
		case l.Remedy != "" || l.Modelled():
			return variant
		}
		return main
	}
	sessions := map[string]int{}
	hasMain := map[string]bool{}
	for _, l := range lessons {
		sessions[l.Program] = max(sessions[l.Program], l.Sessions)
		hasMain[l.Program] = hasMain[l.Program] || rank(l) == main
	}
	order := func(l domain.Lesson) int {
		return slices.IndexFunc(wordings, func(w wording) bool { return string(w.task) == l.Task })
	}
	slices.SortStableFunc(lessons, func(a, b domain.Lesson) int {
		return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(sessions[b.Program], sessions[a.Program]),
			cmp.Compare(a.Program, b.Program), cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Sessions, a.Sessions))
	})
	shown := lines(lessons)
	for i, l := range lessons {
		if rank(l) == fix && hasMain[l.Program] {
			shown[i] = "  " + shown[i]
		}
	}
	return shown
}

// lines shows how well a warning is founded, so that an agent can weigh it.
func lines(lessons []domain.Lesson) []string {
	shown := make([]string, len(lessons))
	for i, l := range lessons {
		switch shown[i] = "- " + l.Line(); {
		case l.Kind == domain.Fix && !l.Last.IsZero() && l.Sessions > 1:
			shown[i] += fmt.Sprintf(" (%d sessions, last %s)", l.Sessions, l.Last.UTC().Format(time.DateOnly))
		case l.Kind != domain.Recipe && l.Sessions > 1:
			shown[i] += fmt.Sprintf(" (%d sessions)", l.Sessions)
		}
	}
	return shown
}
