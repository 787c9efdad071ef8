package atif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knack/knack/adapters/internal/escaped"
	"github.com/knack/knack/sdk/adapter"
)

// statusOf reads the extras of a result. Each agent has its own key for a failure.
// Only is_error is trusted for a success: the others say no more than that the tool ran.
func statusOf(extra adapter.Value) adapter.Status {
	for _, key := range []string{"is_error", "tool_result_is_error"} {
		if flag := extra.Get(key); flag.Bool() {
			return adapter.Failed
		} else if flag.Exists() {
			return adapter.OK
		}
	}
	if extra.Get("error").Text() != "" || extra.Get("success").Raw() == "false" ||
		slices.Contains([]string{"error", "failed"}, strings.ToLower(extra.Get("status").String())) {
		return adapter.Failed
	}
	return adapter.Unknown
}

// exitOf returns the exit code that an object holds, if any.
func exitOf(v adapter.Value) *int {
	for _, code := range []adapter.Value{v.Get("exit_code"), v.Get("exitCode"), v.Get("returncode"), v.Get("shellExecution", "exitCode")} {
		if n := escaped.Number(adapter.Text(code.Raw())); n != nil {
			return n
		}
	}
	return nil
}

func setExit(e *adapter.Event, exit *int) {
	if exit != nil {
		if e.Exit, e.Status = exit, adapter.OK; *exit != 0 {
			e.Status = adapter.Failed
		}
	}
}

// report is what an agent's shell tool said of a command, which Harbor passes on as it came.
type report struct {
	output adapter.Text
	exit   *int
	// process is the id to poll, if the command is still running.
	process string
}

func readReport(text adapter.Text) report {
	switch {
	case escaped.HasPrefix(text, "Exit code: ", "Chunk ID: ", "Wall time: "):
		return headedReport(text)
	case escaped.HasPrefix(text, "<returncode>"): // mini-swe-agent's
		output, _ := escaped.Element(text, "output")
		return report{output: escaped.TrimSpace(cmp.Or(output, text)), exit: escaped.Number(text[len("<returncode>"):])}
	case escaped.HasPrefix(text, `{\"success\": {`, `{\"failure\": {`, `{\n  \"returncode\": `, `{\"returncode\": `):
		return objectReport(text)
	}
	// Harbor adds these to Claude Code's result, which already has what they say.
	for _, added := range []string{`\n\n[stdout]\n`, `\n\n[stderr]\n`, `\n\n[metadata] {`, `\n\n[error] tool reported failure`} {
		text, _, _ = escaped.Cut(text, added)
	}
	// Goose and pi end with the exit code.
	if output, code, found := escaped.Cut(text, `\n\nCommand exited with code `); found && strings.Trim(string(code), "0123456789") == "" {
		return report{output: output, exit: escaped.Number(code)}
	}
	return report{output: text}
}

// headedReport reads Codex's, which has lines about the command above "Output:".
func headedReport(text adapter.Text) report {
	header, rest, found := escaped.Cut(text, `\nOutput:`)
	if !found {
		return report{output: text}
	}
	var r report
	_, r.output = escaped.CutLine(rest)
	for _, line := range escaped.Lines(header) {
		if code, ok := escaped.CutPrefix(line, "Exit code: ", "Process exited with code "); ok {
			r.exit = escaped.Number(code)
		} else if id, ok := escaped.CutPrefix(line, "Process running with session ID "); ok {
			r.process = id.String()
		}
	}
	return r
}

// objectReport reads Cursor's and mini-swe-agent's. No host has validated this JSON, so its strings are escaped afresh.
func objectReport(text adapter.Text) report {
	v := adapter.Scan(text.String())
	for _, key := range []string{"success", "failure"} {
		if inner := v.Get(key); inner.IsObject() {
			v = inner
		}
	}
	r := report{exit: exitOf(v)}
	for _, key := range []string{"output", "stdout", "stderr"} {
		r.output = escaped.JoinLines(r.output, adapter.Escape(v.Get(key).String()))
	}
	if r.exit == nil && r.output == "" {
		r.output = text
	}
	return r
}
