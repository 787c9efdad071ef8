package core

import (
	"context"
	"io"

	"github.com/knack/knack/core/internal/app/home"

	"github.com/knack/knack/core/internal/app/deliver"
	"github.com/knack/knack/core/internal/app/maintain"
	"github.com/knack/knack/core/internal/app/mining"
	"github.com/knack/knack/core/internal/app/sessions"
	"github.com/knack/knack/core/internal/app/transfer"

	"github.com/knack/knack/sdk/client"
)

// The functions of this file need no open home, so they never wait for another process.

// Hint returns the live fix for a command's failure, or the zero hint.
func Hint(opts Options, req client.HintRequest) (client.Hint, error) {
	return deliver.Hint(opts.getenv(), req)
}

// Rules returns a brief that has only the standing rules of a folder's project, or "".
func Rules(opts Options, dir string) (string, error) { return deliver.Rules(opts.getenv(), dir) }

// AgentShell returns the name of the agent whose shell the environment shows this to be, or "". Terminal says that a terminal is attached.
func AgentShell(opts Options, terminal bool) string {
	return deliver.AgentShell(opts.getenv(), terminal)
}

// Hook answers the JSON payload that an agent sends its hook: with the brief as a session starts, with a block
// or advice before a command, and with a [Hint] after one. The reply is empty if there is nothing to say.
func Hook(opts Options, agent string, payload io.Reader) ([]byte, error) {
	return deliver.Hook(opts.getenv(), agent, payload)
}

// Settings returns the settings of config.yaml with the defaults of those that it lacks, and where each came from.
func Settings(opts Options) ([]client.Setting, error) {
	dir, err := opts.Dir()
	if err != nil {
		return nil, err
	}
	return home.Settings(dir, opts.getenv())
}

// Setup registers knack's hook, MCP server and bundled skill with each agent that is present.
func Setup(opts Options, req client.SetupRequest) (client.Setup, error) {
	return deliver.Setup(opts.getenv(), req)
}

// UndoSetup reverses everything that [Setup] did.
func UndoSetup(opts Options, dryRun bool) (client.Setup, error) {
	return deliver.UndoSetup(opts.getenv(), dryRun)
}

// RememberProfile records the agents' folders that variables such as CLAUDE_CONFIG_DIR name, so that a daemon with
// another environment reads their logs and installs skills in them.
func RememberProfile(opts Options) error { return deliver.RememberProfile(opts.getenv()) }

// AgentProgram is an agent's command line, which can write skills.
type AgentProgram = mining.AgentProgram

// AgentPrograms returns the agents' programs that are on PATH. It runs none.
func AgentPrograms(opts Options) []AgentProgram { return mining.AgentPrograms(opts.getenv()) }

// AllowWriter records which agent's program may be sent each project's dossier to write its skills. An empty command allows none.
func AllowWriter(opts Options, command string) error {
	return mining.AllowWriter(opts.getenv(), command)
}

// SignBundle returns a bundle with a signature by an unencrypted minisign secret key, given as the text of its file.
func SignBundle(archive, secretKey []byte) ([]byte, error) {
	return transfer.SignBundle(archive, secretKey)
}

// Diagnose returns the `knack doctor` report for a home that [Open] refused with err.
func Diagnose(err error) client.Diagnosis { return maintain.Diagnose(err) }

// ReadLogs returns the redacted events of the logs at or below some absolute paths, and stores nothing.
func ReadLogs(ctx context.Context, opts Options, paths []string) (client.Reading, error) {
	return sessions.ReadLogs(ctx, opts.getenv(), paths)
}

// Sandbox runs one adapter with no home, settings or store on disk. It is the Runner of package adaptertest.
type Sandbox = sessions.Sandbox

// OpenSandbox loads the adapter in wasm, and keeps its compiled code in cacheDir.
func OpenSandbox(ctx context.Context, wasm []byte, cacheDir string) (*Sandbox, error) {
	return sessions.OpenSandbox(ctx, wasm, cacheDir)
}
