package observe

import (
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/sdk/adapter"
)

var (
	// readsFiles matches the names of the tools that show an agent files.
	readsFiles = lazy.MustCompile(`(?i)read|view|grep|file|editor`)
	// warnsOff matches a line that says not to run something. "Never finish without running it" is an order.
	warnsOff = MustCompile(`(?i)\b(?:not|never|don't) run\b`)
)

// markOrdered marks as guided each call that runs a command which a file had told the session's agent to run.
func (s *Session) markOrdered() {
	var orders []string
	calls := s.Calls
	for i := range s.Events {
		e := &s.Events[i]
		shown := e.Type == adapter.ToolEvent && e.Output != "" && readsFiles.MatchString(e.Name)
		if len(calls) > 0 && e.Type == adapter.CommandEvent && calls[0].Event == e.ID {
			c := calls[0]
			calls, shown = calls[1:], len(c.Work()) == 0
			for _, step := range c.Work() {
				if line := step.orderAmong(orders); line != "" && !c.Failed {
					c.Guided, c.told.texts = true, append(slices.Clip(c.told.texts), line)
				}
			}
		}
		if !shown || len(calls) == 0 {
			continue
		}
		for line := range strings.Lines(e.Output) {
			if adapter.GivesOrder(line) && !warnsOff.MatchString(line) {
				orders = append(orders, line)
			}
		}
	}
}

// orderAmong returns the first of the lines, if any, that names the step's script or has its command with the same options.
func (s *Step) orderAmong(lines []string) string {
	// Agents use plain git and gh whatever they have read, and many documents mention them.
	if len(lines) == 0 || ((s.Program() == "git" || s.Program() == "gh") && len(s.options()) == 0) {
		return ""
	}
	words := append([]string{s.Head}, s.options()...)
	if script := s.Head[strings.LastIndexByte(s.Head, ' ')+1:]; strings.Contains(script, "/") {
		words = []string{strings.TrimPrefix(script, "./")}
	} else if i := slices.IndexFunc(s.Args, Arg.IsOperand); i >= 0 && script == s.Head {
		// The head is a bare program, so its first operand says what it does.
		words = append(words, strings.TrimPrefix(s.Args[i].Value.Text, "./"))
	}
	for _, line := range lines {
		if strings.Contains(line, words[0]) && mentionsAll(strings.ReplaceAll(line, "./", " "), words) {
			return line
		}
	}
	return ""
}
