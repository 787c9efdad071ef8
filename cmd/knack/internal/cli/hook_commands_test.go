package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knack/knack/internal/logtest"
)

// writePayload writes a hook's payload to $WORK/payload.json.
func writePayload(ts *testscript.TestScript, args []string) {
	payload := map[string]any{"hook_event_name": args[0], "session_id": args[1], "cwd": args[2]}
	if len(args) > 3 {
		payload["tool_name"], payload["tool_input"] = "Bash", map[string]string{"command": args[3]}
		if args[0] == "BeforeTool" {
			payload["tool_name"] = "run_shell_command"
		}
	}
	data, err := json.Marshal(payload)
	ts.Check(err)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "payload.json"), data, 0o600))
}

// hookReply is what knack's hook answers Claude Code.
type hookReply struct {
	HookSpecificOutput struct{ AdditionalContext, PermissionDecisionReason string }
}

func readHookReply(ts *testscript.TestScript, file string) (reply hookReply) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &reply))
	return reply
}

func writeClaudeCode(ts *testscript.TestScript, id, script string) (path string) {
	written, dir := ts.Value(sessionsKey{}).(map[string]logtest.Session), filepath.Join(ts.Getenv("HOME"), ".claude")
	written[id] = logtest.Session{ID: id, Cwd: ts.Getenv("SHOP"), Day: len(written), Script: script}
	ts.Check(written[id].WriteClaudeCode(dir))
	return filepath.Join(dir, "projects", "made-up", id+".jsonl")
}

// writeBriefed writes a log that starts with a hook's brief.
func writeBriefed(ts *testscript.TestScript, args []string) {
	path := writeClaudeCode(ts, args[0], ts.ReadFile(filepath.Join(ts.Getenv("TESTDATA"), "scripts", "sessions", args[2]+".txt")))
	row, err := json.Marshal(map[string]any{
		"type": "attachment", "uuid": args[0] + "-brief", "sessionId": args[0], "cwd": ts.Getenv("SHOP"), "isSidechain": false,
		"attachment": map[string]any{"type": "hook_additional_context", "content": []string{readHookReply(ts, args[1]).HookSpecificOutput.AdditionalContext}},
	})
	ts.Check(err)
	ts.Check(os.WriteFile(path, fmt.Appendf(row, "\n%s", ts.ReadFile(path)), 0o600))
}

// writeBlocked writes a log in which a hook's reply stopped a command, and the agent took that for a failure.
func writeBlocked(ts *testscript.TestScript, args []string) {
	reason := readHookReply(ts, args[1]).HookSpecificOutput.PermissionDecisionReason
	const standIn = "REASON"
	path := writeClaudeCode(ts, args[0], "> Add the library.\n! "+args[2]+"\n"+standIn)
	quoted, err := json.Marshal(reason)
	ts.Check(err)
	ts.Check(os.WriteFile(path, []byte(strings.Replace(ts.ReadFile(path), standIn, strings.Trim(string(quoted), `"`), 1)), 0o600))
}
