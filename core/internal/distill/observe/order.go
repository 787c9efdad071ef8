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

// orders are the lines of files that told an agent to run something.
type orders struct {
	lines []string
	// after holds, for each line, the number of calls that came before the agent saw it.
	after []int
}

func (s *Session) findOrders() {
	events, done := s.Events(), 0
	for i := range events {
		e := &events[i]
		shown := e.Type == adapter.ToolEvent && e.Output != "" && readsFiles.MatchString(e.Name)
		if done < len(s.Calls) && s.Calls[done].Position() == i {
			done, shown = done+1, len(s.Calls[done].Work()) == 0
		}
		if !shown || done == len(s.Calls) {
			continue
		}
		for line := range strings.Lines(e.Output) {
			if adapter.GivesOrder(line) && !warnsOff.MatchString(line) {
				s.orders.lines, s.orders.after = append(s.orders.lines, line), append(s.orders.after, done)
			}
		}
	}
}

// markOrdered marks as guided each call that runs a command which a file had told the session's agent to run.
func (s *Session) markOrdered() {
	seen, passed := 0, map[string]int{}
	for i, c := range s.Calls {
		for seen < len(s.orders.after) && s.orders.after[seen] <= i {
			seen++
		}
		for _, step := range c.Work() {
			if line := step.orderAmong(s.orders.lines[:seen], passed); line != "" && !c.Failed {
				if s.obeyed == nil {
					s.obeyed = map[int32][]string{}
				}
				c.Guided, s.obeyed[c.at] = true, append(s.obeyed[c.at], line)
			}
		}
	}
}

// orderAmong returns the first of the lines, if any, that names the step's script or has its command with the same options.
// For each command, passed counts the first lines that are known not to name it.
func (s *Step) orderAmong(lines []string, passed map[string]int) string {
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
	key := strings.Join(words, "\x00")
	n := passed[key]
	for n < len(lines) && (!strings.Contains(lines[n], words[0]) || !mentionsAll(strings.ReplaceAll(lines[n], "./", " "), words)) {
		n++
	}
	if passed[key] = n; n < len(lines) {
		return lines[n]
	}
	return ""
}
