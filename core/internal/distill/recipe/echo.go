package recipe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/distill/threshold"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
)

var (
	// echo matches the line in which a task runner shows what it runs.
	echo = lazy.MustCompile(`^[>$] ([a-z][\w-]*(?: [\w.:=/ -]{1,60})?)$`)
	// banner matches the line with which npm and its like start a task.
	banner = lazy.MustCompile(`^> \S+@\S* |^> [\w:-]+$`)
	// hookStep matches a step as lint-staged reports it, and hookName a hook as pre-commit does.
	hookStep = lazy.MustCompile(`^(?:\[(?:COMPLETED|SUCCESS)\]|✔) ([a-z][\w-]*(?: [\w.:=/ -]{1,40})?)$`)
	hookName = lazy.MustCompile(`^([A-Za-z][\w ()-]{1,30}?)\.{4,}(?:Passed|Failed)$`)
)

// echoed returns what the given share of the calls show themselves to run, in the order first seen, and the calls that show any.
func echoed(calls []*observe.Call, share int, patterns ...lazy.Regexp) (commands []string, shown []observe.Moment) {
	echoes := observe.Tally{}
	for _, c := range calls[max(0, len(calls)-threshold.RecipeEchoRuns):] {
		found := false
		for _, line := range c.Lines() {
			for _, pattern := range patterns {
				if m := pattern.FindStringSubmatch(line); m != nil {
					if found = true; echoes[m[1]] == nil {
						commands = append(commands, m[1])
					}
					echoes.Add(m[1], c.Moment)
				}
			}
		}
		if found {
			shown = append(shown, c.Moment)
		}
	}
	return slices.DeleteFunc(commands, func(command string) bool {
		return len(echoes[command]) < threshold.Sessions || !threshold.Reaches(len(echoes[command]), observe.CountRoots(shown), share)
	}), shown
}

func codes(commands []string) []string {
	shown := make([]string, len(commands))
	for i, command := range commands {
		shown[i] = skillmd.Code(command)
	}
	return shown
}

// note says what a check of the project's own runs, if its runner shows that. What a plain build runs is no help to an agent.
func (w *way) note() string {
	if !w.own || w.narrow || w.mark != "" || !w.purpose.isCheck() || (w.purpose == building && w.qualifier == "") {
		return ""
	}
	var calls []*observe.Call
	for _, u := range w.passed {
		if len(u.Call.Work()) == 1 && u.Signature == w.spelling.example.Signature {
			calls = append(calls, u.Call)
		}
	}
	commands, _ := echoed(calls, threshold.RecipeEchoed, echo)
	commands = slices.DeleteFunc(commands, func(command string) bool {
		return command == w.name[0] || command == "true" || strings.HasPrefix(command, "echo ")
	})
	if len(commands) == 0 {
		return ""
	}
	// It has steps that are not plain enough to show.
	more := slices.ContainsFunc(calls[len(calls)-1].Lines(), func(line string) bool {
		return (strings.HasPrefix(line, "> ") || strings.HasPrefix(line, "$ ")) && !echo.MatchString(line) && !banner.MatchString(line)
	})
	if more || len(commands) > threshold.RecipeEchoes {
		return " (its steps include " + list(codes(commands[max(0, len(commands)-threshold.RecipeEchoes):])) + ")"
	}
	return " (it runs " + strings.Join(codes(commands), ", then ") + ")"
}

// commitHook finds the checks that a commit runs by itself.
func commitHook(p *observe.Project) []domain.Finding {
	var commits []*observe.Call
	for _, s := range p.Steps("git commit") {
		if s.Passed() && !s.Outside && !slices.ContainsFunc(s.Call.Work(), func(other *observe.Step) bool { return other.Program() != "git" }) {
			commits = append(commits, s.Call)
		}
	}
	// Which steps a hook takes depends on the files in the commit, so none needs a majority.
	checks, shown := echoed(commits, 0, echo, hookStep, hookName)
	// A hook's housekeeping, such as mending the ends of lines, needs no warning.
	checks = slices.DeleteFunc(checks, func(check string) bool {
		words := strings.Fields(check)
		_, common := commonTool(words[0])
		return !common && !strings.Contains(check, "lint") && !purposeOf(words[:min(len(words), 3)], false).isCheck()
	})
	if len(checks) == 0 {
		return nil
	}
	checks = checks[:min(len(checks), threshold.RecipeCommands)]
	c := custom{subject: "git commit", way: "pre-commit", moments: shown, support: p.Support(shown)}
	return c.finding("A pre-commit hook runs "+list(codes(checks))+": get that to pass before you commit.", "commit hook")
}
