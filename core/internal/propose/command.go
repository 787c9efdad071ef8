package propose

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/distill/observe"
	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/sdk/adapter"
)

// Skill is a version of a skill. One that is known only from a log, or that a person wrote, has no lessons.
type Skill struct {
	Text    string
	Lessons []domain.Lesson
}

// command is one that a skill tells agents to run.
type command struct {
	// name holds the program and its sub-commands, and options the flags and variables.
	name, options []string
	task          observe.Task
}

var (
	codeSpan   = regexp.MustCompile("`([^`]+)`")
	shellFence = regexp.MustCompile("^```+ *(?:sh|bash|zsh|shell|console)$")
	parameter  = regexp.MustCompile(`<[\w .-]+>`)
)

// commands returns those of a skill's commands that get work done. Outside its lessons
// and its shell blocks, code is a command only if it starts with "./" or with one of programs.
func (s Skill) commands(programs map[string]bool) []command {
	var sure, doubtful []string
	for _, l := range s.Lessons {
		sure = append(sure, l.Commands...)
	}
	fence := ""
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(s.Text)) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```") && fence == "":
			fence = line
		case strings.HasPrefix(line, "```"):
			fence = ""
		case shellFence.MatchString(fence) && (!strings.HasSuffix(fence, "console") || strings.HasPrefix(line, "$ ")):
			sure = append(sure, strings.TrimPrefix(line, "$ "))
		case fence != "":
			doubtful = append(doubtful, line)
		case !slices.ContainsFunc(s.Lessons, func(l domain.Lesson) bool { return strings.Contains(line, l.Text) }):
			for _, span := range codeSpan.FindAllStringSubmatch(line, -1) {
				doubtful = append(doubtful, span[1])
			}
		}
	}
	var commands []command
	for _, step := range stepsOf(sure) {
		commands = append(commands, commandOf(step))
	}
	for _, step := range stepsOf(doubtful) {
		if programs[step.Program()] || strings.HasPrefix(step.Words[0].Text, "./") {
			commands = append(commands, commandOf(step))
		}
	}
	return commands
}

// stepsOf reads scripts as if two sessions had run them, since a head keeps only the words that recur.
func stepsOf(scripts []string) []*observe.Step {
	var run domain.Run
	for _, script := range scripts {
		run.Events = append(run.Events, domain.Event{Type: adapter.CommandEvent, Command: parameter.ReplaceAllLiteralString(script, "$$")})
	}
	again := run
	again.ID = "again"
	var steps []*observe.Step
	for _, call := range observe.New("", []domain.Run{run, again}, observe.EndOfTime).Sessions[0].Calls {
		steps = append(steps, work(call)...)
	}
	return steps
}

// work returns the steps of a call that are not what any agent does anywhere.
func work(c *observe.Call) []*observe.Step {
	return slices.DeleteFunc(slices.Clone(c.Work()), func(s *observe.Step) bool { return !isWork(s) })
}

func isWork(s *observe.Step) bool {
	return !s.Reads() && !s.Edits() && !s.Asks() && !observe.Utilities[s.Program()]
}

func commandOf(s *observe.Step) command {
	c := command{options: optionsOf(s), task: observe.TaskOf(s.Head)}
	for _, a := range s.Args {
		if a.InHead && !observe.Launches(a.Value.Text) && !a.Value.Expands {
			c.name = append(c.name, path.Base(a.Value.Text))
		}
	}
	if len(c.name) == 0 {
		c.name = []string{s.Program()}
	}
	return c
}

func optionsOf(s *observe.Step) []string {
	var options []string
	for _, v := range s.Env {
		options = append(options, v.Name)
	}
	for _, a := range s.Args {
		if a.Flag != "" && !a.Incidental() {
			options = append(options, a.Flag)
		}
	}
	return options
}

// names reports whether a step runs the command, in whatever way.
func (c command) names(s *observe.Step) bool {
	var words []string
	for _, w := range s.Words {
		words = append(words, path.Base(w.Text))
	}
	return subset(c.name, words)
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(whole, word) })
}

// Names returns the program and the sub-commands of each step of some scripts that gets work done.
func Names(scripts []string) (names [][]string) {
	for _, step := range stepsOf(scripts) {
		names = append(names, commandOf(step).name)
	}
	return names
}
