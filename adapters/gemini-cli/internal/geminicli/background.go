package geminicli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knack/knack/adapters/internal/background"
	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// backgroundLead starts the message that tells the model that a background command has ended.
const backgroundLead = "Background execution update:"

// followInBackground remembers a command that went to the background, since later calls tell its output and its end.
// It returns the command as it is known so far.
func (s *session) followInBackground(e adapter.Event) adapter.Event {
	const mostFollowed = 32
	rest, moved := escaped.CutPrefix(e.Output, "Command is running in background. PID: ", "Command moved to background (PID: ")
	pid := escaped.Number(rest)
	if !moved || pid == nil || e.Status != adapter.Unknown {
		return e
	}
	// A message is written again whenever it changes.
	if i := slices.IndexFunc(s.background, func(known adapter.Event) bool { return known.ID == e.ID }); i >= 0 {
		return s.background[i]
	}
	_, e.Output, _ = escaped.Cut(rest, `Initial output:\n`)
	e.Output = escaped.TrimEnd(e.Output)
	oldest := max(0, len(s.pids)-mostFollowed+1)
	s.background, s.pids = append(s.background[oldest:], e), append(s.pids[oldest:], strconv.Itoa(*pid))
	return e
}

// updateBackground changes the latest command that had the process ID with which text starts.
func (s *session) updateBackground(text adapter.Text, update func(*adapter.Event)) {
	pid := escaped.Number(text)
	for i, known := range slices.Backward(s.pids) {
		if pid != nil && known == strconv.Itoa(*pid) {
			update(&s.background[i])
			s.out.Add(s.background[i])
			return
		}
	}
}

// backgroundSeen reads a call that asked after background commands.
func (s *session) backgroundSeen(c call) {
	switch {
	case c.name == "read_background_output" && escaped.HasPrefix(c.output, "Full Log Output:", "Showing last "):
		_, output := escaped.CutLine(c.output)
		s.updateBackground(adapter.Text(c.args.Get("pid").Raw()), func(e *adapter.Event) { e.Output = background.Merge(e.Output, output) })
	case c.name == "list_background_processes":
		for entry := range strings.SplitSeq(string(c.output), "- [PID ") {
			_, code, _ := escaped.Cut(adapter.Text(entry), "` (Exit Code: ")
			if exit := escaped.Number(code); exit != nil {
				s.updateBackground(adapter.Text(entry), func(e *adapter.Event) {
					if e.Exit, e.Status = exit, adapter.OK; *exit != 0 {
						e.Status = adapter.Failed
					}
				})
			}
		}
	}
}

// backgroundEnded reads the output in the message that a command has ended. The message says "successfully"
// whatever the exit code was, so it does not give the status.
func (s *session) backgroundEnded(message adapter.Text) {
	report, _ := escaped.Element(message, "background_output")
	notice, output, _ := escaped.Cut(report, `.log]`)
	pid := notice[strings.LastIndex(string(notice), "-")+1:] // the file is background-PID.log
	s.updateBackground(pid, func(e *adapter.Event) { e.Output = background.Merge(e.Output, escaped.TrimSpace(output)) })
}
