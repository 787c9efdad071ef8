package model

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	openCodeSettings = "OPENCODE_CONFIG_CONTENT"
	openCodeDatabase = "OPENCODE_DB"
	// openCodeSession is the id of a session that knack will delete: the Unix time at which its call began, and random letters.
	// OpenCode's adapter leaves out the sessions whose ids start in this way.
	openCodeSession = "ses_knack_%d_%s"
)

// invokeOpenCode returns what both versions need. adjustOpenCode adds the rest.
func invokeOpenCode(q question, model string) invocation {
	// OpenCode expands {file:PATH} and {env:NAME} in the text of its settings.
	system := strings.ReplaceAll(quote(q.schemaInWords().system), "{", `\u007b`)
	args := []string{"run", "--agent", "knack", "--title", "knack", "--format", "json"}
	return invocation{args: append(args, option("--model", model)...), env: map[string]string{
		"OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX": strconv.Itoa(q.limit),
		openCodeSettings: `{"snapshot":false,"share":"disabled",` +
			`"agent":{"knack":{"mode":"primary","permission":{"*":"deny"},"prompt":` + system + `}}}`,
	}}
}

// adjustOpenCode asks at each call which version is installed, since OpenCode updates itself.
// Each version refuses the other's flag, so a wrong answer starts no session.
func adjustOpenCode(ctx context.Context, run *invocation, ask asker) {
	if !bytes.Contains(ask(ctx, "run", "--help"), []byte("--standalone")) {
		run.args, run.env[openCodeDatabase] = append(run.args, "--pure"), ":memory:"
		return
	}
	// Without this flag the call goes to the person's background service, which ignores our environment.
	run.args = append(run.args, "--standalone")
	// Only the built-in plugins run, less those that add tools, start MCP servers and send AGENTS.md.
	run.env[openCodeSettings] = `{"plugins":["-*","opencode.*","-opencode.tool.*","-opencode.config.mcp","-opencode.config.instruction"],` +
		strings.TrimPrefix(run.env[openCodeSettings], "{")
	// Version 2 records each folder that it runs in as a project. So all calls share one, and read nothing from it.
	run.dir = os.TempDir()
	for _, feature := range []string{"PROJECT_CONFIG", "FFF", "FILEWATCHER"} {
		run.env["OPENCODE_DISABLE_"+feature] = "1"
	}
	if !needsItsDatabase(ask(ctx, "auth", "list", "--standalone", "--format", "json")) {
		run.env[openCodeDatabase] = ":memory:"
		return
	}
	id := fmt.Sprintf(openCodeSession, time.Now().Unix(), rand.Text())
	run.args = append(run.args, "--session", id)
	run.cleanUp = func(ctx context.Context) {
		ask(ctx, "session", "delete", "--standalone", id)
		for _, id := range abandonedSessions(ask(ctx, "session", "list", "--standalone", "--format", "json"), time.Now()) {
			ask(ctx, "session", "delete", "--standalone", id)
		}
	}
}

// needsItsDatabase reads what "opencode auth list" printed, which holds no secret. Version 2 keeps
// sign-ins in the same database as sessions, so with one in memory the person would be signed out.
func needsItsDatabase(list []byte) bool {
	type connection struct{ Type string }
	type provider struct{ Connections []connection }
	var providers []provider
	return json.Unmarshal(list, &providers) != nil || slices.ContainsFunc(providers, func(p provider) bool {
		return slices.ContainsFunc(p.Connections, func(c connection) bool { return c.Type != "env" })
	})
}

// abandonedSessions picks, from what "opencode session list" printed, the sessions of calls
// that were killed before they could delete them. A newer one may be that of a call in progress.
func abandonedSessions(list []byte, now time.Time) (ids []string) {
	const longestCall = time.Hour
	var sessions []struct{ ID string }
	_ = json.Unmarshal(list, &sessions) // the next call lists them again
	for _, s := range sessions {
		var began int64
		var letters string
		if _, err := fmt.Sscanf(s.ID, openCodeSession, &began, &letters); err == nil && now.Sub(time.Unix(began, 0)) > longestCall {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

func readOpenCode(output []byte) (a answer, failure string) {
	for _, line := range lines[struct {
		Type string
		Part struct {
			Text, Reason string
			Tokens       struct {
				Input, Output, Reasoning int
				Cache                    struct{ Read, Write int }
			}
		}
		Error struct {
			Name, Message string
			Data          struct{ Message string }
		}
	}](output) {
		switch tokens := line.Part.Tokens; line.Type {
		case "text":
			a.text += line.Part.Text
		case "step_finish":
			a.usage.input += tokens.Input + tokens.Cache.Read + tokens.Cache.Write
			a.usage.output += tokens.Output + tokens.Reasoning
			a.cutOff = line.Part.Reason == "length"
		case "error":
			failure = cmp.Or(line.Error.Data.Message, line.Error.Message, line.Error.Name, "it failed")
		}
	}
	return a, failure
}
