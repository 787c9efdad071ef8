package deliver

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/knack/knack/core/internal/app/adapterset"
	"github.com/knack/knack/core/internal/app/home"
	"github.com/knack/knack/core/internal/hook"
	"github.com/knack/knack/sdk/adapter"
)

// maxPayload is far above what any agent keeps of a command's output.
const maxPayload = 16 << 20

// Hook answers the JSON payload that an agent sends its hook after a command.
// The reply is empty unless [Hint] has a fix. It reads no further than the payload's end.
func Hook(getenv func(string) string, agent string, payload io.Reader) ([]byte, error) {
	env, dir, err := home.Locate(getenv)
	if err != nil {
		return nil, err
	}
	manifests, err := adapterset.TrustedManifests(dir)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(manifests, func(m adapter.Manifest) bool { return m.Name == agent })
	if i < 0 {
		return nil, fmt.Errorf("no built-in or trusted adapter is named %q", agent)
	}
	var data json.RawMessage
	if err := json.NewDecoder(io.LimitReader(payload, maxPayload)).Decode(&data); err != nil {
		return nil, fmt.Errorf("read the hook's payload: %w", err)
	}
	req, mapping, ok := hook.Read(manifests[i], data)
	if !ok {
		return nil, nil
	}
	fillWorktreesUnlessBusy(env, dir, req.Cwd)
	hint, err := Hint(getenv, req)
	if err != nil || hint.Text == "" {
		return nil, err
	}
	return hook.Reply(mapping, hint.Text)
}
