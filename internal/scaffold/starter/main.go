// Command starter is an adapter for knack, whose docs/guides/new-agent.md walks
// through it. docs/adapters.md has the ABI.
package main

import (
	_ "embed"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

func main() { adapter.Main(adapter.Adapter{Manifest: manifest, Parse: parse, Emit: emit}) }
