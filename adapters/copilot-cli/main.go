// Command copilot-cli is knack's adapter for GitHub Copilot CLI, built for WASI.
package main

import (
	"github.com/knack/knack/adapters/copilot-cli/internal/copilotcli"
	"github.com/knack/knack/sdk/adapter"
)

func main() { adapter.Main(copilotcli.Adapter()) }
