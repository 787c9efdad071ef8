package claudecode

import (
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

func (p *parser) finishCommand(e adapter.Event, res result) {
	e.Status, e.Output = res.status, res.output
	if e.Status == adapter.OK || e.Status == adapter.Failed {
		delete(p.state, keyHook) // the hook has run again, and a later row says if it failed
	}
	if task := backgroundTask(res); task != "" {
		e.Status, e.Output = adapter.Unknown, ""
		p.state[keyTask+task] = e.ID
		p.hold(e)
		return
	}
	switch {
	case res.details.Get("interrupted").Bool():
		e.Status = adapter.Interrupted
	case e.Status == adapter.Failed:
		if rest, ok := escaped.CutPrefix(e.Output, "Exit code "); ok {
			var code adapter.Text
			code, e.Output = escaped.CutLine(rest)
			e.Exit = escaped.Number(code)
		}
		if rest, ok := escaped.CutPrefix(e.Output, interruptNotice); ok {
			e.Status = adapter.Interrupted
			_, e.Output = escaped.CutLine(rest)
		}
	case e.Status != adapter.OK:
	case res.details.Get("returnCodeInterpretation").Exists() || res.details.Get("exitMeaning").Exists():
		e.Exit = new(1) // of grep, diff, find or test, which Claude Code does not count as an error
	case res.details.IsObject() || !mayPassWithOne(e.Command):
		e.Exit = new(0)
	}
	e.Output = bareOutput(e.Output)
	p.add(e)
	p.taskFileShown(e)
}

// lenient are the programs whose exit code 1 Claude Code does not count as an error.
var lenient = []string{"grep", "egrep", "fgrep", "rg", "find", "diff", "test", "["}

// mayPassWithOne reports whether a command that passed could have exited with 1.
// A sub-agent's rows often lack the details that would tell.
func mayPassWithOne(command adapter.Text) bool {
	return slices.ContainsFunc(programsOf(command), func(program string) bool { return slices.Contains(lenient, program) })
}

// programsOf returns the first word of each part of a command line, or for git the second.
func programsOf(command adapter.Text) (programs []string) {
	line := strings.ReplaceAll(command.String(), "2>&1", "")
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '|' || r == '&' || r == ';' || r == '\n' }) {
		program, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(part), "git "), " ")
		programs = append(programs, program)
	}
	return programs
}

// bareOutput takes away what Claude Code adds to a command's output. Of output
// that was moved to a file, the log has only the start.
func bareOutput(output adapter.Text) adapter.Text {
	if output == "(Bash completed with no output)" {
		return ""
	}
	if escaped.HasPrefix(output, "<persisted-output>") {
		inside, _ := escaped.Element(output, "persisted-output")
		if _, preview, ok := escaped.Cut(inside, "Preview ("); ok {
			_, output = escaped.CutLine(preview)
		}
	}
	// Only the end is searched, since output is long and this is rare.
	const longestNotice = 300
	from := max(0, len(output)-longestNotice)
	if i := strings.Index(string(output[from:]), "Shell cwd was reset to "); i >= 0 {
		output = escaped.TrimEnd(output[:from+i])
	}
	return output
}

// shellInput reads a command that the person ran with "!". Its output is in
// the next row, and its exit code nowhere.
func (p *parser) shellInput(r row, text adapter.Text) {
	e := r.event(adapter.CommandEvent)
	command, _ := escaped.Element(text, "bash-input")
	e.Command, e.By, e.Status, e.Cwd = escaped.TrimSpace(command), adapter.ByUser, adapter.Unknown, r.Get("cwd").String()
	p.state[keyShell] = e.ID
	p.add(e)
	p.hold(e)
}

func (p *parser) shellOutput(text adapter.Text) {
	if e, ok := p.take(adapter.CommandEvent, p.pop(keyShell)); ok {
		e.Output = bareOutput(streams(text, "bash-stdout", "bash-stderr"))
		p.add(e)
	}
}

// streams joins the two elements that hold a command's output.
func streams(text adapter.Text, stdoutTag, stderrTag string) adapter.Text {
	stdout, _ := escaped.Element(text, stdoutTag)
	stderr, _ := escaped.Element(text, stderrTag)
	return escaped.JoinLines(escaped.TrimSpace(stdout), escaped.TrimSpace(stderr))
}
