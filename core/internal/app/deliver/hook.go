package deliver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/knack/knack/core/internal/fault"
	"github.com/knack/knack/core/internal/place"
	"github.com/knack/knack/core/internal/redact"
	"github.com/knack/knack/sdk/client"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/hook"
	"github.com/knack/knack/sdk/adapter"
)

// maxPayload is far above what any agent keeps of a command's output.
const maxPayload = 16 << 20

// Hook answers the JSON payload that an agent sends its hook: with the brief as a session starts, with a block or advice
// before a command, and with a [Hint] after one. The reply is empty if there is nothing to say. It reads no further than the payload's end.
func Hook(getenv func(string) string, agent string, payload io.Reader) ([]byte, error) {
	env, dir, err := home.Locate(getenv)
	if err != nil {
		return nil, err
	}
	manifest, err := adapterset.TrustedManifest(dir, agent)
	if err != nil {
		return nil, err
	}
	var data json.RawMessage
	if err := json.NewDecoder(io.LimitReader(payload, maxPayload)).Decode(&data); err != nil {
		return nil, fmt.Errorf("read the hook's payload: %w", err)
	}
	req, mapping, ok := hook.Read(manifest, data)
	if !ok {
		return nil, nil
	}
	if err := fault.CheckPath(req.Cwd); err != nil {
		return nil, err
	}
	shape, text := mapping.Reply, ""
	switch c := (hookCall{req, env, dir}); mapping.Moment {
	case adapter.SessionStart:
		fillWorktreesUnlessBusy(env, dir, req.Cwd)
		text, err = c.brief(manifest.Instructions, mapping.Unlogged)
	case adapter.BeforeCommand:
		shape, text, err = c.guard(mapping)
	case adapter.AfterCommand:
		fillWorktreesUnlessBusy(env, dir, req.Cwd)
		var hint client.Hint
		hint, err = Hint(getenv, req)
		text = hint.Text
	}
	if err != nil {
		return nil, err
	}
	return hook.Reply(shape, text)
}

// hookCall is one call of a hook. Dir is knack's home.
type hookCall struct {
	client.HintRequest
	env place.Env
	dir string
}

// mask returns a function that applies the person's mask patterns, which may be newer than the hints' file.
func (c hookCall) mask() (func(string) string, error) {
	current, err := masksOnDisk(c.dir, c.env.Getenv)
	if err != nil {
		return nil, err
	}
	return redact.Only(current.Patterns()...).InSkill, nil
}

// AgentShell returns the name of the agent whose shell the environment shows this to be, or "". Terminal says that a terminal is attached.
func AgentShell(getenv func(string) string, terminal bool) string {
	var manifests []adapter.Manifest
	if _, dir, err := home.Locate(getenv); err == nil { // the command itself reports a fault
		manifests, _ = adapterset.TrustedManifests(dir)
	}
	for _, m := range manifests {
		if slices.ContainsFunc(m.ShellMarks, func(mark adapter.ShellMark) bool {
			return getenv(mark.Variable) != "" && (!mark.UnlessTerminal || !terminal)
		}) {
			return cmp.Or(m.Title, m.Name)
		}
	}
	if getenv("AI_AGENT") != "" && !terminal { // a convention that several agents follow
		return "an agent"
	}
	return ""
}
